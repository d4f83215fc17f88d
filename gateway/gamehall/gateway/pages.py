"""What is served at / besides the APIs: an operator's files, or else our own front page."""

from pathlib import Path

from aiohttp import web

from gamehall.api.runtime import StartupError
from gamehall.gateway.hub import Hub
from gamehall.gateway.responses import json_response


def routes(hub: Hub) -> list[web.AbstractRouteDef]:
    if hub.settings.static:
        return _files(hub.settings.static)

    async def front_page(request: web.Request) -> web.Response:
        return json_response({"name": "gamehall", "games": list(hub.games), "openapi": "/api/v1/openapi.json"})

    return [web.get("/", front_page)]


def _files(folder: Path) -> list[web.AbstractRouteDef]:
    if not folder.is_dir():
        raise StartupError(f"--static {folder} is not a folder")
    root = folder.resolve()

    async def file(request: web.Request) -> web.FileResponse:
        name = request.match_info["name"]
        try:
            for candidate in (root / name, root / name / "index.html", root / f"{name}.html"):
                path = candidate.resolve()
                inside = path.is_relative_to(root) and not any(p.startswith(".") for p in path.relative_to(root).parts)
                if inside and path.is_file():
                    return web.FileResponse(path)
        except (OSError, ValueError):
            pass
        raise web.HTTPNotFound

    return [web.get("/{name:.*}", file)]
