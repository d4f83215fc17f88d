"""The deck, and how two hands compare."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from gamehall.api.threecards.v1 import cards_pb2 as cards
from gamehall.api.threecards.v1 import records_pb2 as records
from gamehall.engine import Invalid

Card: TypeAlias = cards.CardCode.ValueType
Pattern: TypeAlias = cards.Pattern.ValueType

FACE_DOWN = cards.CARD_CODE_UNSPECIFIED
DECK: Sequence[Card] = sorted(code for code in cards.CardCode.values() if code != FACE_DOWN)
ACE_HIGH = 14


class Strength(NamedTuple):
    """The greater is the better hand, but for the leopard killer."""

    pattern: Pattern
    ranks: tuple[int, ...]
    """In the order in which they are compared."""


class Showdown(NamedTuple):
    left: Strength
    right: Strength
    winner: records.Winner.ValueType

    @property
    def best(self) -> Strength:
        return self.right if self.winner == records.WINNER_RIGHT else self.left


_KILLER = Strength(cards.PATTERN_HIGH, (5, 3, 2))


def points(card: Card) -> int:
    return card % 16


def suit(card: Card) -> int:
    return card // 16


def rank(card: Card) -> int:
    return ACE_HIGH if points(card) == 1 else points(card)


def card_name(card: Card) -> str:
    return cards.CardCode.Name(card).removeprefix("CARD_CODE_")


def strength(hand: Sequence[Card]) -> Strength:
    high, middle, low = sorted(map(rank, hand), reverse=True)
    if high == low:
        return Strength(cards.PATTERN_LEOPARD, (high,))
    if middle in (high, low):
        return Strength(cards.PATTERN_PAIR, (middle, low if middle == high else high))
    if (high, middle, low) == (ACE_HIGH, 3, 2):
        high, middle, low = 3, 2, 1
    is_flush = len(set(map(suit, hand))) == 1
    if high - low == 2:
        return Strength(cards.PATTERN_STRAIGHT_FLUSH if is_flush else cards.PATTERN_STRAIGHT, (high,))
    return Strength(cards.PATTERN_FLUSH if is_flush else cards.PATTERN_HIGH, (high, middle, low))


def showdown(left: Strength, right: Strength) -> Showdown:
    left, right = _facing(left, right), _facing(right, left)
    if left == right:
        return Showdown(left, right, records.WINNER_TIE)
    return Showdown(left, right, records.WINNER_LEFT if left > right else records.WINNER_RIGHT)


def _facing(hand: Strength, other: Strength) -> Strength:
    """An unsuited 2-3-5, the lowest hand of all, beats a leopard."""
    if hand == _KILLER and other.pattern == cards.PATTERN_LEOPARD:
        return Strength(cards.PATTERN_LEOPARD_KILLER, hand.ranks)
    return hand


def require_known(given: Sequence[Card]) -> None:
    for card in given:
        if card not in DECK:
            raise Invalid("UNKNOWN_CARD", f"{card} is not a card code")


def require_distinct(deal: Sequence[Card]) -> None:
    for index, card in enumerate(deal):
        if card != FACE_DOWN and card in deal[:index]:
            raise Invalid("DUPLICATE_CARD", f"{card_name(card)} would appear twice in one round")
