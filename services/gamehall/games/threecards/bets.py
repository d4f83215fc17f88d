"""The pay table."""

from typing import NamedTuple, TypeAlias

from gamehall.api.threecards.v1 import cards_pb2 as cards
from gamehall.api.threecards.v1 import records_pb2 as records
from gamehall.api.threecards.v1 import threecards_pb2 as pb
from gamehall.games.threecards.hands import Showdown, Strength

Spot: TypeAlias = pb.Spot.ValueType


class Odds(NamedTuple):
    title: str
    pays_per_100: int


PAY_TABLE = {
    pb.SPOT_GOLD: Odds("Gold", 95),
    pb.SPOT_SILVER: Odds("Silver", 95),
    pb.SPOT_PAIR_9_PLUS: Odds("Pair of 9s or better", 200),
    pb.SPOT_STRAIGHT: Odds("Straight", 700),
    pb.SPOT_FLUSH: Odds("Flush", 800),
    pb.SPOT_STRAIGHT_FLUSH: Odds("Straight flush", 10_000),
    pb.SPOT_LEOPARD: Odds("Leopard", 12_000),
}

_SIDES = {pb.SPOT_GOLD: records.WINNER_LEFT, pb.SPOT_SILVER: records.WINNER_RIGHT}
_PATTERNS = {
    pb.SPOT_STRAIGHT: cards.PATTERN_STRAIGHT,
    pb.SPOT_FLUSH: cards.PATTERN_FLUSH,
    pb.SPOT_STRAIGHT_FLUSH: cards.PATTERN_STRAIGHT_FLUSH,
    pb.SPOT_LEOPARD: cards.PATTERN_LEOPARD,
}
_PAIR_OF_NINES = Strength(cards.PATTERN_PAIR, (9,))


def wins(spot: Spot, result: Showdown) -> bool:
    if spot in _SIDES:
        return result.winner == _SIDES[spot]
    best = result.best
    if spot == pb.SPOT_PAIR_9_PLUS:
        return best >= _PAIR_OF_NINES and best.pattern != cards.PATTERN_LEOPARD_KILLER
    return best.pattern == _PATTERNS[spot]


def returned(spot: Spot, stake: int, result: Showdown) -> int:
    """What comes back to the player, stake included. Winnings are rounded down to a whole chip."""
    if wins(spot, result):
        return stake + stake * PAY_TABLE[spot].pays_per_100 // 100
    return stake if spot in _SIDES and result.winner == records.WINNER_TIE else 0


def limit(spot: Spot, options: pb.Options) -> int:
    return options.max_bet if spot in _SIDES else options.max_side_bet
