"""Capturing, declaring and the opening table. These rules look only at cards' values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.games.scopa.cards import ACE, KING, MATTA, VALUE, capture_value
from gamehall.games.scopa.variants import Variant

LOW_SUM = 9

Positions = tuple[int, ...]


def takes(variant: Variant, table: bytes, card: int, matta_value: int = 0) -> list[bytes]:
    """What a card can capture. If it can, it must."""
    values = [capture_value(each, matta_value) for each in table]
    found = take_positions(variant, values, capture_value(card, matta_value))
    return [bytes([table[position] for position in take]) for take in found]


def take_positions(variant: Variant, table: Sequence[int], value: int) -> list[Positions]:
    """The takes from a table of these values, by size and then by position."""
    if variant.equal_card_first and value in table:
        return [(position,) for position, each in enumerate(table) if each == value]
    found = list(_sums(table, value))
    if variant.fifteens:
        found += _sums(table, 15 - value)
    if variant.ace_sweeps and value == ACE and table and ACE not in table:
        found.append(tuple(range(len(table))))
    return sorted(set(found), key=lambda take: (len(take), take))


def _sums(table: Sequence[int], total: int, start: int = 0) -> Iterator[Positions]:
    for position in range(start, len(table)):
        if table[position] == total:
            yield (position,)
        elif table[position] < total:
            for rest in _sums(table, total - table[position], position + 1):
                yield (position, *rest)


def needs_redeal(variant: Variant, table: bytes) -> bool:
    values = [VALUE[card] for card in table]
    return values.count(KING) >= 3 or (variant.ace_sweeps and values.count(ACE) >= 2)


def opening_sweeps(variant: Variant, table: bytes) -> int:
    """The sweeps that the dealer scores by taking the opening table."""
    return {15: 1, 30: 2}.get(sum(VALUE[card] for card in table), 0) if variant.fifteens else 0


class Declared(NamedTuple):
    points: dict[pb.DeclarationKind.ValueType, int]
    matta_value: int = 0
    """What the matta stands for, if the declaration needs it to be wild."""


def declare(variant: Variant, hand: bytes) -> Declared:
    """What a hand scores as it is dealt."""
    best = Declared(_declarations(variant, [VALUE[card] for card in hand]))
    if variant.matta and MATTA in hand:
        others = [VALUE[card] for card in hand if card != MATTA]
        for value in (ACE, others[0]):
            points = _declarations(variant, [*others, value])
            if sum(points.values()) > sum(best.points.values()):
                best = Declared(points, value)
    return best


def _declarations(variant: Variant, values: list[int]) -> dict[pb.DeclarationKind.ValueType, int]:
    different = len(set(values))
    candidates = (
        (pb.DECLARATION_KIND_LOW_SUM, sum(values) <= LOW_SUM, variant.low_sum_points),
        (pb.DECLARATION_KIND_PAIR, different == 2, variant.pair_points),
        (pb.DECLARATION_KIND_TRIPLE, different == 1, variant.triple_points),
    )
    held = [(kind, points) for kind, holds, points in candidates if holds and points]
    return dict(held if variant.declarations_add_up else held[-1:])
