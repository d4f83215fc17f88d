"""The 106 tiles, and what each one is under a given indicator."""

from collections.abc import Collection, Iterable
from functools import cache

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.engine import Illegal, Invalid

TILES = 106
FALSE_OKEYS = (104, 105)
HIGHEST = 13
COLORS = (1, 2, 3, 4)

_COLOR_NAMES = ("", "yellow", "blue", "red", "black")


class Faces:
    """The indicator makes the next number in its color wild, and gives that face to the false okeys."""

    def __init__(self, indicator: int) -> None:
        self.color = [tile // 26 + 1 for tile in range(FALSE_OKEYS[0])]
        self.number = [tile % 26 // 2 + 1 for tile in range(FALSE_OKEYS[0])]
        color, number = self.color[indicator], self.number[indicator] % HIGHEST + 1
        first_okey = 26 * (color - 1) + 2 * (number - 1)
        self.okeys = (first_okey, first_okey + 1)
        self.color += [color, color]
        self.number += [number, number]
        self.face = [face_of(*each) for each in zip(self.color, self.number, strict=True)]
        self.messages = [
            pb.Tile(
                id=tile,
                color=pb.Color.ValueType(self.color[tile]),
                number=self.number[tile],
                okey=tile in self.okeys,
                false_okey=tile in FALSE_OKEYS,
            )
            for tile in range(TILES)
        ]

    def shown(self, tiles: Iterable[int]) -> list[pb.Tile]:
        messages = self.messages
        return [messages[tile] for tile in tiles]

    def name(self, tile: int) -> str:
        kind = "okey" if tile in self.okeys else "false okey" if tile in FALSE_OKEYS else ""
        return kind or f"{_COLOR_NAMES[self.color[tile]]} {self.number[tile]}"


def face_of(color: int, number: int) -> int:
    """One number for a color and a number, ordered by number. The solver uses it as a bit."""
    return 4 * number + color - 1


def faces_under(indicator: int) -> Faces:
    return _faces(indicator - indicator % 2)


_faces = cache(Faces)


def check_ids(tiles: Iterable[int]) -> None:
    seen = set[int]()
    for tile in tiles:
        if tile >= TILES:
            raise Invalid("NO_SUCH_TILE", f"there is no tile {tile}; ids go from 0 to {TILES - 1}", tile=tile)
        if tile in seen:
            raise Invalid("DUPLICATE_TILE", f"tile {tile} is named twice", tile=tile)
        seen.add(tile)


def check_held(tiles: Collection[int], hand: Collection[int]) -> None:
    check_ids(tiles)
    for tile in tiles:
        if tile not in hand:
            raise Illegal("TILE_NOT_HELD", f"you do not hold tile {tile}", tile=tile)


def held_tile(move: pb.Discard | pb.LayOff | pb.MoveTile, hand: Collection[int]) -> int:
    if not move.HasField("tile_id"):
        raise Invalid("MISSING_FIELD", "tile_id is required", field="tile_id")
    check_held([move.tile_id], hand)
    return move.tile_id
