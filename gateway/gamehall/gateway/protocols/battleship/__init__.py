"""Battleship's own protocol: four HTTP routes, and a socket of {type, msg} frames."""

from gamehall.gateway.protocols.battleship.rooms import error_response, routes

__all__ = ["error_response", "routes"]
