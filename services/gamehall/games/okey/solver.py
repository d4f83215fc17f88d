"""The best arrangement of a hand, found exactly by branch and bound.

A hand is two bit masks of faces (held at least once, held twice) and a count of okeys. The highest
face is either left over or in a meld, which splits the search. Three facts keep it small:

- A run of six or more is two shorter runs, so runs have 3 to 5 tiles.
- An okey need never stand for a face that is still in the hand: the two could change places, with
  the same total. So a meld is a pattern of faces, and okeys fill whatever is missing.
- Faces that can no longer be in any meld are struck out, which merges states and tightens the bound.
"""

from collections.abc import Iterator, Sequence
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


_IMPOSSIBLE = -(1 << 30)
_YELLOWS = sum(1 << 4 * number for number in range(HIGHEST + 2))
_ONES = 0xF << 4
_WRAP = 4 * HIGHEST
# Plane k has the faces whose number has bit k, once for each of the two masks.
_PLANE_0, _PLANE_1, _PLANE_2, _PLANE_3 = (
    sum(0xF << 4 * number for number in range(1, HIGHEST + 1) if number >> k & 1) * (1 + (1 << 60)) for k in range(4)
)
_FACES = range(4 * (HIGHEST + 1))
# For a hand's highest face: those that a meld with it can have, and the most that okeys can be worth.
_NEIGHBOURS = [(0xF << (top & ~3) | 0x11111 << top >> 16 | (0x10 << top % 4) * (top >= 44)) & ~0xF for top in _FACES]
_OKEYS_AT_MOST = [[sum(min(HIGHEST, top // 4 + 1 + n) for n in range(okeys)) for top in _FACES] for okeys in range(3)]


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
    choices = _choices(goal)
    ceilings: dict[int, int] = {}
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
        # No face has the number 0, which leaves four bits free.
        key = both | okeys | owed << 2 | (needed > 0) << 3
        limit = ceilings.get(key)
        if limit is None:
            points = (both & _PLANE_0).bit_count() + 2 * (both & _PLANE_1).bit_count()
            points += 4 * (both & _PLANE_2).bit_count() + 8 * (both & _PLANE_3).bit_count()
            limit = per_point * (points + _OKEYS_AT_MOST[okeys][top]) + per_tile * (both.bit_count() + okeys - owed)
        if gained + limit <= best:
            return limit
        found = _IMPOSSIBLE
        for used, left, worth, pattern in choices[once & _NEIGHBOURS[top] | okeys]:
            path.append(pattern)
            worth += ceiling(once & ~used | twice & used, twice & ~used, left, owed, needed & ~used, gained + worth)
            path.pop()
            if worth > found:
                found = worth
                if gained + limit <= best:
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


class _Choices(dict[int, list[tuple[int, int, int, _Pattern]]]):
    """From a face, its held neighbours and the okeys, to each meld's (faces, okeys left, worth, pattern).

    The table fills as it is used. Melds that spare the okeys come first, which finds a good bound early.
    """

    def __init__(self, goal: Goal) -> None:
        self._goal = goal

    def __missing__(self, key: int) -> list[tuple[int, int, int, _Pattern]]:
        held, okeys = key & ~0xF, key & 0xF
        found = [
            (pattern.faces, left, pattern.worth, pattern)
            for pattern in (*_sets(held, self._goal), *_runs(held, self._goal))
            if (left := okeys - pattern.size + (pattern.faces & held).bit_count()) >= 0
        ]
        self[key] = sorted(found, key=lambda choice: (-choice[1], choice[3].size))
        return self[key]


_choices = cache(_Choices)


def _runs(held: int, goal: Goal) -> Iterator[_Pattern]:
    """Runs through the highest face. Above it come only okeys, or in classic a final 1."""
    number, color = divmod(held.bit_length() - 1, 4)
    last = HIGHEST + goal.classic
    for high in range(number, min(number + 3, last) + 1):
        for low in range(max(high - 4, 1), min(high - 2, number) + 1):
            # An okey in front would do better at the other end, if there is room.
            if high == last or held >> 4 * low + color & 1:
                numbers = range(low, high + 1)
                bits = sum(1 << 4 * ((each - 1) % HIGHEST + 1) + color for each in numbers)
                worth = goal.per_point * sum(numbers) + goal.per_tile * len(numbers)
                yield _Pattern(bits, len(numbers), worth, 4 * low + color)


def _sets(held: int, goal: Goal) -> Iterator[_Pattern]:
    """Sets with the highest face. Okeys join only when every held color is in."""
    number, color = divmod(held.bit_length() - 1, 4)
    present = held >> 4 * number
    for colors in range(1 << color, present + 1):
        for size in (3, 4):
            if not colors & ~present and (colors.bit_count() == size or (colors == present != 0xF)):
                yield _Pattern(colors << 4 * number, size, size * (goal.per_point * number + goal.per_tile), 0)


def _deal_out(patterns: Sequence[_Pattern], hand: Sequence[int], faces: Faces, using: int | None) -> list[Meld]:
    """Fill the patterns with tiles, in the order that the search did."""
    okeys: list[int] = []
    copies: dict[int, list[int]] = {}
    for tile in sorted(hand, key=lambda tile: (tile == using, -tile)):
        (okeys if tile in faces.okeys else copies.setdefault(faces.face[tile], [])).append(tile)
    melds = []
    for used, size, _, low in patterns:
        if low:
            wanted = [face if face < _WRAP + 4 else face - _WRAP for face in range(low, low + 4 * size, 4)]
            melds.append(Meld(RUN, tuple((copies.get(f) or okeys).pop() for f in wanted), low % 4 + 1, low // 4))
        else:
            number = used.bit_length() - 1 >> 2
            tiles = [copies[face].pop() for face in range(4 * number, 4 * number + 4) if used >> face & 1]
            tiles += [okeys.pop() for _ in range(size - len(tiles))]
            melds.append(Meld(SET, tuple(tiles), 0, number))
    return melds
