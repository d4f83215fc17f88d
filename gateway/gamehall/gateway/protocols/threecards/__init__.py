"""Three Cards for operators: the list of tables, their history, and a socket that carries the feed."""

from gamehall.gateway.protocols.threecards.tables import routes

__all__ = ["routes"]
