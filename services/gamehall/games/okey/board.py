"""What a player of 101 may lay, given their hand and the table. The engine and the bot share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.engine import Illegal, Invalid
from gamehall.games.okey import melds as rules
from gamehall.games.okey.melds import END, FRONT, PAIR, SWAP, Meld, Place
from gamehall.games.okey.tiles import Faces, check_held

POINTS_TO_OPEN = 101
PAIRS_TO_OPEN = 5
LAY_OFFS_PER_MELD = 2
"""For a pairs opener, in one turn."""

MELDS, PAIRS = pb.OPENING_MELDS, pb.OPENING_PAIRS


@dataclass(slots=True)
class Board:
    faces: Faces
    seat: int
    hand: list[int]
    table: list[Meld]
    """A meld's id is its index plus 1."""
    opening: pb.Opening.ValueType = pb.OPENING_UNSPECIFIED
    opening_value: int = 0
    opened_earlier: bool = False
    points_to_open: int = POINTS_TO_OPEN
    pairs_to_open: int = PAIRS_TO_OPEN
    someone_opened_pairs: bool = False
    laid_off: list[int] = field(default_factory=list)
    taken: int | None = None

    def copy(self) -> "Board":
        return replace(self, hand=self.hand.copy(), table=self.table.copy(), laid_off=self.laid_off.copy())

    @property
    def opened(self) -> bool:
        return self.opened_earlier or self.opening_value >= self.threshold(pairs=self.opening == PAIRS)

    @property
    def owed(self) -> int | None:
        """The taken discard, while it is still to be laid."""
        return self.taken if self.taken in self.hand else None

    def threshold(self, *, pairs: bool) -> int:
        return self.pairs_to_open if pairs else self.points_to_open

    def may_lay(self, *, pairs: bool) -> bool:
        if pairs:
            return self.opening != MELDS or (self.opened and self.someone_opened_pairs)
        return self.opening != PAIRS

    def would_open(self, melds: Sequence[Meld], *, pairs: bool) -> bool:
        """Whether these melds may be laid, and leave the player opened."""
        if not melds or not self.may_lay(pairs=pairs):
            return False
        return self.opened or self.opening_value + _value(melds) >= self.threshold(pairs=pairs)

    def read(self, lay: pb.Lay) -> list[Meld]:
        check_held([tile for group in lay.groups for tile in group.tile_ids], self.hand)
        read = rules.read_pair if lay.pairs else rules.read_meld
        found = [read(list(group.tile_ids), self.faces) for group in lay.groups]
        if not (any(found) if lay.skip_invalid else all(found)):
            names = ", ".join(map(self.faces.name, lay.groups[found.index(None)].tile_ids)) or "an empty group"
            raise Invalid("INVALID_MELD", f"this is not {'a pair' if lay.pairs else 'a run or a set'}: {names}")
        return [meld for meld in found if meld]

    def lay(self, melds: Sequence[Meld], *, pairs: bool) -> None:
        if not self.may_lay(pairs=pairs):
            if not self.opened:
                raise Illegal("MIXED_OPENING", "an opening is either runs and sets, or pairs")
            if pairs:
                raise Illegal("PAIRS_NOT_OPEN", "you may lay pairs only once someone has opened with pairs")
            raise Illegal("OPENED_WITH_PAIRS", "a player who opened with pairs starts no runs or sets")
        if not melds:
            raise Illegal("NOTHING_TO_LAY", f"there is no {'pair' if pairs else 'run or set'} to lay")
        self._give_up([tile for meld in melds for tile in meld.tiles])
        self.table += [meld._replace(owner=self.seat) for meld in melds]
        kind = PAIRS if pairs else MELDS
        self.opening = self.opening or kind
        if self.opening == kind and not self.opened_earlier:
            self.opening_value += _value(melds)

    def lay_off(self, tile: int, meld_id: int, asked: Place = pb.PLACE_UNSPECIFIED) -> None:
        self._require_opened()
        meld, name = self.meld(meld_id), self.faces.name(tile)
        places = rules.places_for(tile, meld, self.faces)
        if not places:
            raise Illegal("DOES_NOT_FIT", f"the {name} does not fit meld {meld_id}")
        place = places[0]
        if tile in self.faces.okeys and meld.kind == rules.RUN and asked in (FRONT, END):
            if asked not in places:
                raise Illegal("DOES_NOT_FIT", f"meld {meld_id} has no room at its {'end' if asked == END else 'front'}")
            place = asked
        if place != SWAP and self._is_capped(meld_id):
            message = f"a player who opened with pairs adds at most {LAY_OFFS_PER_MELD} tiles to a meld in one turn"
            raise Illegal("LAY_OFF_LIMIT", message)
        grown, okey = rules.with_tile(meld, tile, place, self.faces)
        if okey is None:
            self._give_up([tile])
            self.laid_off.append(meld_id)
        else:
            self.hand[self.hand.index(tile)] = okey
        self.table[meld_id - 1] = grown

    def lay_off_all(self) -> None:
        """Every tile but an okey that extends a meld, lowest meld first, until none does."""
        self._require_opened()
        if not self._next_extension():
            raise Illegal("NOTHING_TO_LAY", "no tile can be laid off")
        while extension := self._next_extension():
            self.lay_off(*extension)

    def lay_offs(self) -> list[tuple[int, int, Place]]:
        """Each (tile, meld id, place) that would be accepted, by meld."""
        if not self.opened:
            return []
        faces, found = self.faces, list[tuple[int, int, Place]]()
        hand = sorted(self.hand, key=lambda tile: (tile != self.taken, tile))
        for meld_id, meld in enumerate(self.table, start=1):
            wanted = rules.wanted_faces(meld, faces)
            may_extend = len(hand) > 1 and not self._is_capped(meld_id)
            for tile in hand:
                if tile in faces.okeys or faces.face[tile] in wanted:
                    places = rules.places_for(tile, meld, faces)
                    found += [(tile, meld_id, place) for place in places if may_extend or place == SWAP]
        return found

    def meld(self, meld_id: int) -> Meld:
        if not 1 <= meld_id <= len(self.table):
            raise Illegal("NO_SUCH_MELD", f"there is no meld {meld_id} on the table")
        return self.table[meld_id - 1]

    def penalty_tiles(self) -> list[int]:
        """Okeys, and tiles that fit the table. The last tile is free, whatever it is."""
        faces = self.faces
        wanted = {face for meld in self.table for face in rules.wanted_faces(meld, faces)}
        costly = sorted(tile for tile in self.hand if tile in faces.okeys or faces.face[tile] in wanted)
        return costly if len(self.hand) > 1 else []

    def unfinished(self) -> Illegal | None:
        """Why the turn cannot end as it stands."""
        if self.opening and not self.opened:
            pairs = self.opening == PAIRS
            needed, unit = self.threshold(pairs=pairs), "pairs" if pairs else "points"
            message = f"your opening has {self.opening_value} of {needed} {unit}; lay more, or undo"
            return Illegal("OPENING_SHORT", message, laid=self.opening_value, needed=needed)
        if (tile := self.owed) is not None:
            return Illegal("TAKEN_TILE_UNLAID", f"lay the {self.faces.name(tile)} that you took, or return it")
        return None

    def _require_opened(self) -> None:
        if not self.opened:
            raise Illegal("NOT_OPENED", "you must open before you lay off")

    def _is_capped(self, meld_id: int) -> bool:
        return self.opening == PAIRS and self.laid_off.count(meld_id) >= LAY_OFFS_PER_MELD

    def _next_extension(self) -> tuple[int, int, Place] | None:
        return next((fit for fit in self.lay_offs() if fit[0] not in self.faces.okeys and fit[2] != SWAP), None)

    def _give_up(self, tiles: Sequence[int]) -> None:
        if len(tiles) >= len(self.hand):
            raise Illegal("EMPTY_HAND", "you must keep a tile for the discard")
        self.hand = [tile for tile in self.hand if tile not in tiles]


def _value(melds: Sequence[Meld]) -> int:
    return sum(1 if meld.kind == PAIR else meld.points for meld in melds)
