"""What the host needs of a store. A store holds one game's matches, and treats them as bytes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

import msgspec

from gamehall.common.refusal import Unavailable
from gamehall.store.activity import ActivityLog
from gamehall.store.custody import Custody

PROBE_BYTES = 1 << 20
RESTORE_JUMPS = range(2**22, 2**25)
"""How far numbers jump at a restore: past any that the lost history gave out, and never twice to one place."""
LEASE_MEMORY_MS = 86_400_000
TABLES_PER_PRUNE = 16
ROWS_PER_PRUNE = 2048
MATCHES_PER_RELIST = 200


class StoreError(Unavailable):
    """The store did not answer. If it was committing, the outcome is unknown."""

    def __init__(self, cause: str) -> None:
        super().__init__("STORE_UNAVAILABLE", f"the store is unavailable ({cause}); try again")


class Sitter(NamedTuple):
    """A player who has a seat, or is invited to one."""

    player_id: str
    lease: str | None = None
    """The lease that holds their latest connection."""
    only_room: bool = False
    """A write that would give a player this in two matches loses a conflict."""


class Listing(NamedTuple):
    """What the lists know of a match."""

    created_ms: int
    open: bool
    running: bool
    players: Sequence[Sitter]
    just_ended: bool = False
    """This write ends the match, which joins the results."""
    owner_id: str = ""
    unfinished: bool = True
    open_table: bool = False
    bots_alone: bool = False
    """A player opened it, it is unfinished, and every seat is a bot's."""
    status: int = 0
    labels: Sequence[str] | None = None
    """All that it can be found by; None if they have not changed."""

    @property
    def columns(self) -> tuple[int, bool, bool, str, bool, bool, bool, int]:
        """Its row in either store, after the match's id."""
        shelves = (self.created_ms, self.open, self.running)
        return (*shelves, self.owner_id, self.unfinished, self.open_table, self.bots_alone, self.status)


class Rewrite(NamedTuple):
    position: int
    entry: bytes
    keeps_key: bool = True


class Amendment(NamedTuple):
    """What an operator's command changes of the past."""

    rewrites: Sequence[Rewrite] = ()
    refunds: Sequence["Rating"] = ()
    """To subtract from these players' ratings and tallies. The match's rating changes are then deleted."""
    new_ids: Mapping[str, str] = {}
    """By old player id, the new one for the match's rating changes."""

    @property
    def corrects_ratings(self) -> bool:
        return bool(self.refunds or self.new_ids)


class Write(msgspec.Struct, frozen=True, gc=False):
    """One command: a new row of the log, and the changes to the snapshot that follow from it."""

    match_id: str
    position: int
    """From 1. The write lands only if the match's head is at the position before."""
    at_ms: int
    move_key: bytes | None
    """The write lands only if the match has no row with this key."""
    entry: bytes
    progress: bytes
    """The part of the snapshot that every command changes."""
    wake_ms: int | None
    record: bytes | None = None
    """The part that seldom changes; None if it has not. Position 1 always has it."""
    listing: Listing | None = None
    """None when the lists need no change."""
    belongings: Mapping[str, bytes] | None = None
    """By player, what to keep beside the snapshot from now on. Empty bytes delete it."""
    turn_owed: bool | None = None
    """True owes a TURN entry. False, which needs a listing, calls off one that is owed."""
    happenings: Sequence[int] = ()
    """The kinds of the activity entries to add now."""
    traces: Collection[str] = ()
    """Players whom the match names, although they have no seat."""
    amendment: Amendment | None = None


def only_moves(writes: Sequence[Write]) -> bool:
    """Whether these change nothing but logs and heads."""
    return not any(
        each.record is not None or each.listing or each.belongings or each.happenings or each.traces or each.amendment
        for each in writes
    )


class Snapshot(NamedTuple):
    position: int
    """The head's position; among results, the result's number."""
    record: bytes
    """Empty for a match that has been deleted."""
    progress: bytes
    """Empty for a match that has had no command since format 1, whose record holds everything."""


class Outage(NamedTuple):
    """A time in which no replica could take a move."""

    from_ms: int
    until_ms: int
    restored: bool = False
    """The store went back to a backup, which was taken at about `from_ms`."""


class Row(NamedTuple):
    position: int
    data: bytes


class Shelf(Enum):
    OPEN = "open"
    RUNNING = "running"
    PLAYER = "player"
    CONNECTED = "connected"
    OWNED = "owned"
    """The player's own unfinished matches."""


class Rating(NamedTuple):
    player_id: str
    name: str
    rating: float
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses


class RatingChange(NamedTuple):
    match_id: str
    player_id: str
    before: float
    after: float


class Rated(NamedTuple):
    """How far the ratings have come."""

    through: int = 0
    """The number of the last result that they include."""
    corrections: int = 0
    """How often an operator has changed them."""


class Store(ABC):
    """Every method may raise StoreError."""

    shared = False
    """Other processes write here too, so what is in memory may be behind."""
    activity: ActivityLog
    custody: Custody

    def listen(self, changed: Callable[[str, int], None]) -> None:  # noqa: B027
        """Report the match and position of other processes' writes. Reports may be lost."""

    @abstractmethod
    async def commit(self, writes: Sequence[Write]) -> Sequence[bool]:
        """Store writes to different matches durably. False marks each that lost a conflict."""

    @abstractmethod
    async def probe(self) -> None:
        """Raise StoreError unless there is room for PROBE_BYTES more. It leaves nothing behind."""

    @abstractmethod
    async def load(self, match_id: str) -> Snapshot | None: ...

    @abstractmethod
    async def load_many(self, match_ids: Collection[str]) -> dict[str, Snapshot]: ...

    @abstractmethod
    async def match_ids(self, after_id: str, limit: int) -> list[str]:
        """Of every match that has not been deleted, in order."""

    @abstractmethod
    async def belongings(self, match_id: str, player_ids: Sequence[str]) -> dict[str, bytes]:
        """Those of these players that have any."""

    @abstractmethod
    async def positions(self, match_ids: Sequence[str]) -> dict[str, int]:
        """Where the heads of these matches are."""

    @abstractmethod
    async def read(self, match_id: str, start: int, limit: int) -> list[Row]:
        """Log rows in order, from the first one kept at or after `start`."""

    @abstractmethod
    async def find_move(self, match_id: str, move_key: bytes) -> Row | None: ...

    @abstractmethod
    async def prune_tables(self, before_ms: int, start: str) -> str | None:
        """For a few open tables, closed ones too, from the id `start` on: delete their log's rows up to the
        first at or after this time. The last row always stays. Gives the id to go on from, or None at the end.

        A call deletes a bounded number of rows, so one table may take several. A damaged table is passed over.
        """

    @abstractmethod
    async def list_matches(
        self, shelf: Shelf, player_id: str, before: tuple[int, str], limit: int, per_owner: int = 0
    ) -> list[Snapshot]:
        """Newest first, those whose (created_ms, match_id) is less than `before`.

        With `per_owner`, the open and running shelves hold only each owner's newest so many, and all that have none.
        """

    @abstractmethod
    async def count_owned(self, owner_id: str) -> int:
        """Their unfinished matches."""

    @abstractmethod
    async def count_bots_alone(self) -> int: ...

    @abstractmethod
    async def only_room(self, player_id: str) -> str | None:
        """The match in which this player is an `only_room` sitter."""

    @abstractmethod
    async def relist_old_matches(self, listing_of: Callable[[Snapshot], Listing]) -> bool:
        """Fill in, for a few matches listed in format 1, what the lists have learned since. False once none is left."""

    @abstractmethod
    async def claim_due(self, due_ms: int, retry_ms: int, limit: int) -> list[str]:
        """Matches whose wake time is at most `due_ms`. It moves to `retry_ms`, so one caller gets each."""

    @abstractmethod
    async def beat(self, now_ms: int, longest_gap_ms: int | None) -> None:
        """Note that the service can take moves. If no replica has said so for longer than the gap, record
        that time as an outage, once however many replicas ask. With None, this caller knows that there was none.

        The first beat on a store that was restored from a backup records that, whatever the gap. So a
        service must beat before its first commit, and a process that only reads must never beat.
        """

    @abstractmethod
    async def outages(self, after_ms: int) -> list[Outage]:
        """Those that ended after this time, oldest first."""

    @abstractmethod
    async def renew_leases(self, leases: Sequence[str], expires_ms: int) -> None:
        """Create or extend leases."""

    @abstractmethod
    async def leases(self, after_ms: int) -> dict[str, int]:
        """When each lease expires, of those that do so after this time."""

    @abstractmethod
    async def lapsed_connections(self, now_ms: int, limit: int) -> list[tuple[str, str]]:
        """The match and lease of connections whose lease has expired."""

    @abstractmethod
    async def results(self, after: int, limit: int) -> list[Snapshot]:
        """Ended matches, numbered from 1 in the order that they ended. The numbers jump only at a restore."""

    @abstractmethod
    async def result_ids(self, after: int, limit: int) -> dict[int, str]:
        """Their match ids, by number."""

    @abstractmethod
    async def count_results(self) -> int: ...

    @abstractmethod
    async def results_kept_at_restores(self) -> list[int]:
        """For each restore, oldest first, the number of the backup's last result, or 0."""

    @abstractmethod
    async def ratings(self, player_ids: Sequence[str]) -> list[Rating]: ...

    @abstractmethod
    async def top_ratings(self, limit: int, min_games: int = 0) -> list[Rating]:
        """Highest first, then by player id."""

    @abstractmethod
    async def count_rated_above(self, rating: float, min_games: int) -> int: ...

    @abstractmethod
    async def rating_changes(self, match_ids: Sequence[str]) -> list[RatingChange]: ...

    @abstractmethod
    async def rated(self) -> Rated: ...

    @abstractmethod
    async def save_ratings(
        self, after: Rated, through: int, ratings: Sequence[Rating], changes: Sequence[RatingChange]
    ) -> bool:
        """Store ratings and move `rated` on, only if it still equals `after`."""

    @abstractmethod
    async def close(self) -> None: ...
