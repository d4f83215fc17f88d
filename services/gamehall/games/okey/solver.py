"""The best arrangement of a hand, found exactly by branch and bound.

A hand is two bit masks of faces (held at least once, held twice) and a count of okeys. The highest
face is either left over or in a meld, which splits the search. Three facts keep it small:

- A run of six or more is two shorter runs, so runs have 3 to 5 tiles.
- An okey need never stand for a face that is still in the hand: the two could change places, with
  the same total. So a meld is a pattern of faces, and okeys fill whatever is missing.
- Faces that can no longer be in any meld are struck out, which merges states and tightens the bound.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gamehall.games.okey.melds import PAIR, RUN, SET, Meld
from gamehall.games.okey.tiles import HIGHEST, Faces


class Goal(NamedTuple):
    """What a melded tile is worth to the search."""

    per_point: int
    per_tile: int
    classic: bool = False
    """A 1 may follow the 13."""


MOST_POINTS = Goal(1, 0)
MOST_TILES = Goal(1, 512)
"""Points only break ties."""
CLASSIC = Goal(0, 1, classic=True)


class _Pattern(NamedTuple):
    faces: int
    size: int
    worth: int
    low: int
    """A run's lowest face, or 0 for a set."""
    spare_front: int
    """A run's lowest face as a bit, if an okey there would do better at the other end."""


_IMPOSSIBLE = -(1 << 30)
_YELLOWS = sum(1 << 4 * number for number in range(HIGHEST + 2))
_ONES = 0xF << 4
_WRAP = 4 * HIGHEST
# Plane k has the faces whose number has bit k, once for each of the two masks.
_PLANE_0, _PLANE_1, _PLANE_2, _PLANE_3 = (
    sum(0xF << 4 * number for number in range(1, HIGHEST + 1) if number >> k & 1) * (1 + (1 << 60)) for k in range(4)
)


def best_melds(
    hand: Sequence[int], faces: Faces, goal: Goal = MOST_POINTS, *, keep_one: bool = False, using: int | None = None
) -> list[Meld]:
    """Disjoint runs and sets that are best for the goal.

    `keep_one` leaves a tile for the discard. `using` is a tile that must be melded; if it cannot
    be, the result is empty.
    """
    once = twice = okeys = 0
    for tile in hand:
        if tile in faces.okeys:
            okeys += 1
        else:
            twice |= once & (bit := 1 << faces.face[tile])
            once |= bit
    needed = 0 if using is None or using in faces.okeys else 1 << faces.face[using]
    melds = _deal_out(_search(once, twice, okeys, goal, keep_one, needed), hand, faces, using)
    if melds and using is not None and not any(using in meld.tiles for meld in melds):
        # Only an okey can have been left out, and it takes any tile's place.
        tiles = melds[0].tiles
        spot = next(tile for tile in tiles if tile not in faces.okeys)
        melds[0] = melds[0]._replace(tiles=tuple(using if tile == spot else tile for tile in tiles))
    return melds


def best_pairs(hand: Sequence[int], faces: Faces, *, keep_one: bool = False, using: int | None = None) -> list[Meld]:
    """The most pairs: twins first, then an okey with each of the highest tiles left."""
    by_worth = sorted(hand, key=lambda tile: (tile != using, -faces.face[tile], tile))
    okeys = [tile for tile in by_worth if tile in faces.okeys]
    single: dict[int, int] = {}
    pairs = []
    for tile in by_worth:
        if tile not in okeys and single.setdefault(faces.face[tile], tile) != tile:
            pairs.append((single.pop(faces.face[tile]), tile))
    pairs += zip(single.values(), okeys, strict=False)
    if len(okeys) == 2 and not single:
        pairs.append((okeys[0], okeys[1]))
    if keep_one and 2 * len(pairs) == len(hand):
        pairs = sorted(pairs, key=lambda pair: using not in pair)[:-1]
    return [Meld(PAIR, pair, faces.color[pair[0]], faces.number[pair[0]]) for pair in pairs]


def _search(once: int, twice: int, okeys: int, goal: Goal, keep_one: bool, needed: int) -> list[_Pattern]:
    per_point, per_tile, classic = goal
    runs, sets = _runs(goal), _sets(goal)
    ceilings: dict[tuple[int, int, int], int] = {}
    path: list[_Pattern] = []
    best_path: list[_Pattern] = []
    best = 0

    def ceiling(once: int, twice: int, okeys: int, owed: bool, needed: int, gained: int) -> int:
        """Search on, and give a bound on what this hand adds. `owed`: no tile is left over yet."""
        nonlocal best, best_path
        if okeys < 2 and (dead := once & ~_usable(once, okeys, classic)):
            if dead & needed:
                return _IMPOSSIBLE
            once, twice, owed = once ^ dead, twice & ~dead, False
        if not once:
            if owed and not okeys:
                return _IMPOSSIBLE
            if gained > best:
                best, best_path = gained, path.copy()
            return 0
        top, both = once.bit_length() - 1, once | twice << 60
        key = (both, okeys + 4 * owed, needed)
        limit = ceilings.get(key)
        if limit is None:
            points = (both & _PLANE_0).bit_count() + 2 * (both & _PLANE_1).bit_count()
            points += 4 * (both & _PLANE_2).bit_count() + 8 * (both & _PLANE_3).bit_count()
            points += okeys * min(HIGHEST, (top >> 2) + okeys)
            limit = per_point * points + per_tile * (both.bit_count() + okeys - owed)
        if gained + limit <= best:
            return limit
        found = _IMPOSSIBLE
        for patterns in (sets[top][once >> (top & ~3) & 0xF], runs[top]):
            for pattern in patterns:
                used, size, worth, _, spare_front = pattern
                left = okeys - size + (used & once).bit_count()
                if left < 0 or spare_front & ~once:
                    continue
                path.append(pattern)
                worth += ceiling(once & ~used | twice & used, twice & ~used, left, owed, needed & ~used, gained + worth)
                path.pop()
                if worth > found:
                    found = worth
                    if found >= limit and gained + limit <= best:
                        return limit
        if needed != (bit := 1 << top):
            found = max(found, ceiling(once ^ bit, twice & ~bit, okeys, False, needed, gained))
        ceilings[key] = found = min(found, limit)
        return found

    ceiling(once, twice, okeys, keep_one, needed, 0)
    return best_path


def _usable(held: int, okeys: int, classic: bool) -> int:
    """A mask with every face that could be in a meld, given no okey or one."""
    line = held | (held & _ONES) << _WRAP if classic else held
    yellow, blue, red, black = held & _YELLOWS, held >> 1 & _YELLOWS, held >> 2 & _YELLOWS, held >> 3 & _YELLOWS
    if okeys:
        in_run = line & (line << 4 | line >> 4 | line << 8 | line >> 8)
        in_set = yellow & blue | red & black | (yellow | blue) & (red | black)
    else:
        start = line & line >> 4 & line >> 8
        in_run = start | start << 4 | start << 8
        in_set = yellow & blue & (red | black) | red & black & (yellow | blue)
    return in_run | in_run >> _WRAP & _ONES | in_set * 0xF


@cache
def _runs(goal: Goal) -> list[list[_Pattern]]:
    """For each face, the runs that have only okeys above it, or in classic a final 1."""
    last = HIGHEST + goal.classic
    table: list[list[_Pattern]] = [[] for _ in range(4 * (HIGHEST + 1))]
    for face in range(4, len(table)):
        number, color = divmod(face, 4)
        for high in range(number, last + 1):
            if min(high, HIGHEST) - number > 2:
                continue
            for low in range(max(high - 4, 1), min(high - 2, number) + 1):
                numbers = range(low, high + 1)
                bits = sum(1 << 4 * ((each - 1) % HIGHEST + 1) + color for each in numbers)
                worth = goal.per_point * sum(numbers) + goal.per_tile * len(numbers)
                front = 4 * low + color
                table[face].append(_Pattern(bits, len(numbers), worth, front, 1 << front if high < last else 0))
    return table


@cache
def _sets(goal: Goal) -> list[list[list[_Pattern]]]:
    """For each face and the colors held of its number, the sets that have it."""
    table: list[list[list[_Pattern]]] = [[[] for _ in range(16)] for _ in range(4 * (HIGHEST + 1))]
    for face in range(4, len(table)):
        number, color = divmod(face, 4)
        worth = goal.per_point * number + goal.per_tile
        for held in range(1 << color, 2 << color):
            for colors in range(held, (1 << color) - 1, -1):
                for size in (3, 4):
                    okeys = size - colors.bit_count()
                    if not colors & ~held and (okeys == 0 or (0 < okeys <= 2 and colors == held)):
                        table[face][held].append(_Pattern(colors << 4 * number, size, size * worth, 0, 0))
    return table


def _deal_out(patterns: Sequence[_Pattern], hand: Sequence[int], faces: Faces, using: int | None) -> list[Meld]:
    """Fill the patterns with tiles, in the order that the search did."""
    okeys: list[int] = []
    copies: dict[int, list[int]] = {}
    for tile in sorted(hand, key=lambda tile: (tile == using, -tile)):
        (okeys if tile in faces.okeys else copies.setdefault(faces.face[tile], [])).append(tile)
    melds = []
    for used, size, _, low, _ in patterns:
        if low:
            wanted = [face if face < _WRAP + 4 else face - _WRAP for face in range(low, low + 4 * size, 4)]
            melds.append(Meld(RUN, tuple((copies.get(f) or okeys).pop() for f in wanted), low % 4 + 1, low // 4))
        else:
            number = used.bit_length() - 1 >> 2
            tiles = [copies[face].pop() for face in range(4 * number, 4 * number + 4) if used >> face & 1]
            tiles += [okeys.pop() for _ in range(size - len(tiles))]
            melds.append(Meld(SET, tuple(tiles), 0, number))
    return melds
