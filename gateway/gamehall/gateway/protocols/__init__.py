"""The games' own JSON protocols.

Each package here is named after its game, and has `routes(hub)`. They are served below /<game>.
"""

import importlib
import pkgutil

from aiohttp import web

from gamehall.gateway.hub import Hub


def routes_by_game(hub: Hub) -> dict[str, list[web.RouteDef]]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name in hub.games]
    return {name: importlib.import_module(f"{__name__}.{name}").routes(hub) for name in names}
