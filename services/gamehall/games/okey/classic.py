"""Classic Okey's winning hands: 14 tiles all in runs and sets, or seven pairs."""

from collections.abc import Sequence

from gamehall.games.okey.melds import PAIR, Meld
from gamehall.games.okey.solver import CLASSIC, best_melds, best_pairs
from gamehall.games.okey.tiles import Faces

HAND = 14


def melded(melds: Sequence[Meld]) -> int:
    return sum(len(meld.tiles) for meld in melds)


def winning_melds(hand: Sequence[int], faces: Faces) -> list[Meld]:
    """The 14 tiles as melds, or none. Pairs come first, since they score more."""
    if melded(pairs := best_pairs(hand, faces)) == HAND:
        return pairs
    melds = best_melds(hand, faces, CLASSIC)
    return melds if melded(melds) == HAND else []


def finishing_tiles(hand: Sequence[int], faces: Faces) -> list[int]:
    """The discards that leave a winning hand, the one that scores most first."""
    if max(melded(best_pairs(hand, faces)), melded(best_melds(hand, faces, CLASSIC, keep_one=True))) < HAND:
        return []
    doublings = {}
    for tile in sorted(hand):
        if melds := winning_melds([each for each in hand if each != tile], faces):
            doublings[tile] = (tile in faces.okeys) + (melds[0].kind == PAIR)
    return sorted(doublings, key=lambda tile: -doublings[tile])
