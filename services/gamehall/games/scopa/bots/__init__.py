"""The three levels of bot. Each picks one of the plays in its seat's view."""

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import RandomStream
from gamehall.games.scopa.bots import greedy, search

__all__ = ["choose", "greedy", "scripted"]


def choose(view: pb.View, level: str, random: RandomStream) -> pb.LegalPlay:
    if play := scripted(view):
        return play
    match level:
        case "random":
            return random.choice(view.plays)
        case "greedy":
            return greedy.choose(view)
    return search.choose(view, random)


def scripted(view: pb.View) -> pb.LegalPlay | None:
    return next((play for play in view.plays if play.scripted), None)
