"""Scopa's own protocol: a socket that answers each {command, data} with one {infos, moves, cards}."""

from gamehall.gateway.protocols.scopa.session import routes

__all__ = ["routes"]
