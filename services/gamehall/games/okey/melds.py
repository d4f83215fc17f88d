"""Runs, sets and pairs: reading them, and adding to them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.games.okey.tiles import COLORS, HIGHEST, Faces, face_of

RUN, SET, PAIR = pb.MELD_KIND_RUN, pb.MELD_KIND_SET, pb.MELD_KIND_PAIR
FRONT, END, SWAP = pb.PLACE_FRONT, pb.PLACE_END, pb.PLACE_SWAP
Place: TypeAlias = pb.Place.ValueType


class Meld(NamedTuple):
    kind: pb.MeldKind.ValueType
    tiles: tuple[int, ...]
    color: int
    """0 for a set."""
    number: int
    """A run's lowest."""
    owner: int = 0

    @property
    def points(self) -> int:
        size = len(self.tiles)
        return size * self.number + (size * (size - 1) // 2 if self.kind == RUN else 0)

    def shown(self, faces: Faces, meld_id: int = 0) -> pb.Meld:
        return pb.Meld(
            id=meld_id,
            owner=self.owner,
            kind=self.kind,
            tiles=faces.shown(self.tiles),
            points=self.points,
            number=self.number,
            color=pb.Color.ValueType(self.color),
        )


def read_meld(tiles: Sequence[int], faces: Faces, *, classic: bool = False) -> Meld | None:
    """The run or set that these tiles form. A valid listed order fixes what the okeys stand for."""
    return read_as_listed(tiles, faces, classic=classic) or _best_run(tiles, faces, classic)


def read_as_listed(tiles: Sequence[int], faces: Faces, *, classic: bool = False) -> Meld | None:
    if len(tiles) < 3 or len(set(tiles)) < len(tiles):
        return None
    run, group = _run_as_listed(tiles, faces, classic), _set(tiles, faces)
    return group if group and not (run and run.points >= group.points) else run


def read_pair(tiles: Sequence[int], faces: Faces) -> Meld | None:
    if len(tiles) != 2 or tiles[0] == tiles[1]:
        return None
    plain = [tile for tile in tiles if tile not in faces.okeys] or tiles
    if faces.face[plain[0]] != faces.face[plain[-1]]:
        return None
    return Meld(PAIR, tuple(tiles), faces.color[plain[0]], faces.number[plain[0]])


def _set(tiles: Sequence[int], faces: Faces) -> Meld | None:
    plain = [tile for tile in tiles if tile not in faces.okeys]
    number = faces.number[plain[0]]
    colors = {faces.color[tile] for tile in plain if faces.number[tile] == number}
    return Meld(SET, tuple(tiles), 0, number) if len(tiles) <= len(COLORS) and len(colors) == len(plain) else None


def _run_as_listed(tiles: Sequence[int], faces: Faces, classic: bool) -> Meld | None:
    plain = [(place, tile) for place, tile in enumerate(tiles) if tile not in faces.okeys]
    place, first = plain[0]
    color, low = faces.color[first], (faces.number[first] - place - 1) % HIGHEST + 1
    # Only in classic may a 1 follow the 13, and nothing follows that 1.
    if low + len(tiles) - 1 > HIGHEST + classic:
        return None
    for place, tile in plain:
        if faces.color[tile] != color or faces.number[tile] != (low + place - 1) % HIGHEST + 1:
            return None
    return Meld(RUN, tuple(tiles), color, low)


def _best_run(tiles: Sequence[int], faces: Faces, classic: bool) -> Meld | None:
    """The highest run that the tiles make in any order."""
    plain = {tile for tile in tiles if tile not in faces.okeys}
    if len(tiles) < 3 or len(set(tiles)) < len(tiles) or len({faces.color[tile] for tile in plain}) > 1:
        return None
    for low in range(HIGHEST + classic - len(tiles) + 1, 0, -1):
        left, okeys, run = list(plain), [tile for tile in tiles if tile not in plain], list[int]()
        for number in range(low, low + len(tiles)):
            source = [tile for tile in left if faces.number[tile] == (number - 1) % HIGHEST + 1] or okeys
            if not source:
                break
            run.append(source[0])
            (okeys if source is okeys else left).remove(source[0])
        else:
            return Meld(RUN, tuple(run), faces.color[min(plain)], low)
    return None


def wanted_faces(meld: Meld, faces: Faces) -> dict[int, Place]:
    """The faces that a meld on the table takes, and where."""
    kind, tiles, color, number, _ = meld
    wild = [place for place, tile in enumerate(tiles) if tile in faces.okeys]
    if kind == PAIR:
        return {face_of(color, number): SWAP} if len(wild) == 1 else {}
    if kind == SET:
        present = {faces.color[tile] for tile in tiles if tile not in faces.okeys}
        missing = [face_of(each, number) for each in COLORS if each not in present]
        if len(tiles) < len(COLORS):
            return dict.fromkeys(missing, END)
        # An okey in a set stands for a known color only once the other three are there.
        return {missing[0]: SWAP} if len(missing) == 1 else {}
    wanted = {face_of(color, number + place): SWAP for place in wild}
    if number > 1:
        wanted[face_of(color, number - 1)] = FRONT
    if number + len(tiles) <= HIGHEST:
        wanted[face_of(color, number + len(tiles))] = END
    return wanted


def places_for(tile: int, meld: Meld, faces: Faces) -> list[Place]:
    """Where a tile fits. Only an okey can have a choice."""
    wanted = wanted_faces(meld, faces)
    if tile in faces.okeys:
        return [place for place in (END, FRONT) if place in wanted.values()]
    return [wanted[face]] if (face := faces.face[tile]) in wanted else []


def with_tile(meld: Meld, tile: int, place: Place, faces: Faces) -> tuple[Meld, int | None]:
    """The meld with a tile that fits, and the okey that it frees."""
    tiles = meld.tiles
    if place == FRONT:
        return meld._replace(tiles=(tile, *tiles), number=meld.number - 1), None
    if place == END:
        return meld._replace(tiles=(*tiles, tile)), None
    okey = tiles[faces.number[tile] - meld.number] if meld.kind == RUN else next(t for t in tiles if t in faces.okeys)
    return meld._replace(tiles=tuple(tile if each == okey else each for each in tiles)), okey
