"""Okey's own protocol: rooms over HTTP, and a socket of numbered actions."""

from gamehall.gateway.protocols.okey.rooms import error_response, routes

__all__ = ["error_response", "routes"]
