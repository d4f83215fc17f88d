"""Finds games through the entry-point group `gamehall.games`."""

from importlib.metadata import entry_points

from gamehall.api.refusal import Refusal, Status, quoted
from gamehall.engine.contract import AnyEngine

GROUP = "gamehall.games"


def game_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def load_engine(name: str) -> AnyEngine:
    for entry in entry_points(group=GROUP, name=name.strip().lower()):
        engine: AnyEngine = entry.load()()
        return engine
    raise Refusal(
        Status.NOT_FOUND, "UNKNOWN_GAME", f"there is no game {quoted(name)}; installed: {', '.join(game_names())}"
    )
