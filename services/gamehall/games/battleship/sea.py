"""Cells, ships and fields. A field is 100 characters, row by row."""

import unicodedata
from collections.abc import Iterable

from gamehall.engine import Invalid, RandomStream, quoted

SIDE = 10
CELLS = SIDE * SIDE
WATER, HIT, MISS = "0", "1", "2"
SHIPS = {"A": 5, "B": 4, "C": 3, "D": 3, "E": 2}
FLEET_CELLS = sum(SHIPS.values())
EMPTY = WATER * CELLS

COORDS = [f"{row}{column}" for row in "ABCDEFGHIJ" for column in range(1, SIDE + 1)]
_CELL_AT = {coords: cell for cell, coords in enumerate(COORDS)}


def _berths(size: int) -> list[tuple[int, ...]]:
    across = (range(cell, cell + size) for cell in range(CELLS) if cell % SIDE + size <= SIDE)
    down = (range(cell, cell + size * SIDE, SIDE) for cell in range(CELLS) if cell // SIDE + size <= SIDE)
    return [tuple(cells) for cells in (*across, *down)]


BERTHS = {size: _berths(size) for size in sorted(set(SHIPS.values()))}
"""By size, every line of cells on which a ship fits."""


def _tidy(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).upper()


def cell_at(coords: str) -> int:
    cell = _CELL_AT.get(coords)
    if cell is None:
        # "C 4" is plainly C4, but "A1 0" could be two things.
        typed = unicodedata.normalize("NFKC", coords).strip().upper()
        cell = _CELL_AT.get(typed[:1] + typed[1:].lstrip())
    if cell is None:
        raise Invalid("INVALID_COORDS", f"{quoted(coords)} is no cell: give A to J and 1 to 10, such as C4")
    return cell


def read_fleet(typed: str) -> str:
    """Check a placement, which may have lower-case letters and line breaks."""
    fleet = _tidy(typed)
    if len(fleet) != CELLS:
        raise Invalid("FIELD_SIZE", "Field must be 10x10")
    if not set(fleet) <= {WATER, *SHIPS}:
        raise Invalid("FIELD_CHARACTERS", "Field contains illegal characters")
    invalid = [ship for ship, size in SHIPS.items() if cells_of(fleet, ship) not in BERTHS[size]]
    if invalid:
        raise Invalid("INVALID_SHIPS", f"Ship(s) {', '.join(invalid)} is / are invalid")
    return fleet


def cells_of(fleet: str, ship: str) -> tuple[int, ...]:
    cells, cell = [], fleet.find(ship)
    while cell >= 0:
        cells.append(cell)
        cell = fleet.find(ship, cell + 1)
    return tuple(cells)


def is_sunk(fleet: str, ship: str, shots: bytes) -> bool:
    return all(cell in shots for cell in cells_of(fleet, ship))


def sinkings(fleet: str, shots: bytes) -> list[int]:
    """The cells whose shot sank a ship, in the order fired."""
    afloat, sank = dict(SHIPS), []
    for cell in shots:
        if (ship := fleet[cell]) != WATER:
            afloat[ship] -= 1
            if not afloat[ship]:
                sank.append(cell)
    return sank


def marked(fleet: str, shots: Iterable[int], *, show_ships: bool) -> str:
    """The field with its hits and misses."""
    cells = list(fleet if show_ships else EMPTY)
    for cell in shots:
        cells[cell] = MISS if fleet[cell] == WATER else HIT
    return "".join(cells)


def fleet_on(berths: Iterable[tuple[int, ...]]) -> str:
    """The field with ships A to E on these berths."""
    cells = list(EMPTY)
    for ship, berth in zip(SHIPS, berths, strict=True):
        for cell in berth:
            cells[cell] = ship
    return "".join(cells)


def random_fleet(random: RandomStream) -> str:
    """Every legal fleet is equally likely, since an overlap starts the whole fleet again."""
    while True:
        berths = [random.choice(BERTHS[size]) for size in SHIPS.values()]
        if len({cell for berth in berths for cell in berth}) == FLEET_CELLS:
            return fleet_on(berths)


def redrawn_fleet(fleet: str, shots: bytes, random: RandomStream) -> str:
    """Another fleet that would have answered these shots alike: ships afloat shift if they can."""
    berths = [cells_of(fleet, ship) for ship in SHIPS]
    shot = set(shots)
    for index, berth in enumerate(berths):
        hits = shot.intersection(berth)
        if len(hits) < len(berth):
            others = {cell for other in berths if other is not berth for cell in other}
            berths[index] = random.choice(
                [b for b in BERTHS[len(berth)] if others.isdisjoint(b) and shot.intersection(b) == hits]
            )
    return fleet_on(berths)
