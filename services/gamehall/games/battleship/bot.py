"""Aims at the cell that the most placements of the remaining ships would cover.

A sinking does not name its ship, so the bot weighs every set of wrecks that explains the sinkings.
"""

from collections import Counter
from collections.abc import Sequence

from gamehall.engine import RandomStream
from gamehall.games.battleship.sea import BERTHS, CELLS, HIT, SHIPS

# A placement through a wounded cell outweighs any number that pass through none.
_WOUND_WEIGHT = 200.0

_MASKED = {size: [(sum(1 << cell for cell in berth), berth) for berth in berths] for size, berths in BERTHS.items()}

Explanation = tuple[int, tuple[int, ...]]
"""The wrecks' cells as a bit mask, and the sizes of the ships still afloat."""


def explanations(field: str, shots: Sequence[int], sinkings: Sequence[int]) -> set[Explanation]:
    found: set[Explanation] = {(0, tuple(SHIPS.values()))}
    hits = 0
    for cell in shots:
        if field[cell] == HIT:
            hits |= 1 << cell
        if cell in sinkings:
            found = {
                (wrecks | mask, afloat[:index] + afloat[index + 1 :])
                for wrecks, afloat in found
                for index, size in enumerate(afloat)
                for mask, _ in _MASKED[size]
                if mask >> cell & 1 and not mask & (wrecks | ~hits)
            }
    return found


def _density(explanation: Explanation, hits: int, misses: int) -> list[float] | None:
    """Each cell's share of the placements, or None if some wound fits no ship afloat."""
    wrecks, afloat = explanation
    wounds, blocked, explained = hits & ~wrecks, misses | wrecks, 0
    density = [0.0] * CELLS
    for size, ships in Counter(afloat).items():
        for mask, berth in _MASKED[size]:
            covered = (mask & wounds).bit_count()
            # A ship hit in every cell would have been reported as sunk.
            if not mask & blocked and covered < size:
                explained |= mask
                weight = ships * _WOUND_WEIGHT**covered
                for cell in berth:
                    if not hits >> cell & 1:
                        density[cell] += weight
    total = sum(density)
    return [weight / total for weight in density] if total and not wounds & ~explained else None


def best_target(field: str, shots: Sequence[int], sinkings: Sequence[int], random: RandomStream) -> int:
    hits = sum(1 << cell for cell in shots if field[cell] == HIT)
    misses = sum(1 << cell for cell in shots) & ~hits
    chances = dict.fromkeys(sorted(set(range(CELLS)) - set(shots)), 0.0)
    for explanation in sorted(explanations(field, shots, sinkings)):
        if density := _density(explanation, hits, misses):
            for cell in chances:
                chances[cell] += density[cell]
    best = max(chances.values())
    return random.choice([cell for cell, chance in chances.items() if chance >= best - 1e-12])
