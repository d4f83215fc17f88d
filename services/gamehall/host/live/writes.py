"""A match's way into the store and out of it."""

from collections.abc import Sequence

from google.protobuf.message import DecodeError

from gamehall.api.v1.stored_pb2 import Entry
from gamehall.host.match import format_1
from gamehall.host.match.referee import Ruling
from gamehall.host.match.state import MatchState
from gamehall.host.match.table import Table
from gamehall.host.records.happenings import happenings, traces
from gamehall.host.records.listing import listing_of
from gamehall.store.base import Amendment, Snapshot, Store, Write
from gamehall.store.damage import DamageLog

_ROWS_TO_FIND_MOVERS = 2000
_damage = DamageLog("the store")


def write_for(
    match_id: str,
    position: int,
    key: bytes | None,
    ruling: Ruling,
    before: MatchState,
    stored: Table | None,
    amendment: Amendment | None = None,
) -> Write:
    """`stored` is the table that the store has already."""
    state = ruling.state
    table, record, listing = state.table, None, None
    kinds: Sequence[int] = ()
    turn_owed: bool | None = (
        state.awaited != before.awaited
        or state.active_ms != before.active_ms
        or state.deadlines_ms != before.deadlines_ms
    ) or None
    if table is not stored:
        record = table.record.SerializeToString()
        # A player's first move is noted in the record, but shows in no list.
        if not (ruling.is_move and stored and table.record.match == stored.record.match):
            with_labels = position == 1 or amendment is not None
            listing = listing_of(table, just_ended=ruling.ends_match, with_labels=with_labels)
            kinds = happenings(before.table if position > 1 else None, table)
            turn_owed = turn_owed if table.running else False
    progress, wake_ms = state.encode_progress(), state.wake_ms() or None
    return Write(
        match_id,
        position,
        ruling.at_ms,
        key,
        ruling.row,
        progress,
        wake_ms,
        record,
        listing,
        ruling.belongings,
        turn_owed,
        kinds,
        traces(before.table, ruling) if listing or ruling.belongings or not ruling.is_move else (),
        amendment,
    )


def move_key(player_id: str, move_id: str, earlier_refusals: int = 0) -> bytes | None:
    """Ids are per player, so that nobody can probe or use up another's.

    The id comes first because ids often count up, and a commit then touches few pages of the index.
    """
    if not move_id:
        return None
    return (f"{earlier_refusals}\0{move_id}\n{player_id}" if earlier_refusals else f"{move_id}\n{player_id}").encode()


async def read_state(store: Store, match_id: str, snapshot: Snapshot) -> MatchState:
    try:
        state = MatchState.decode(snapshot.record, snapshot.progress)
    except DecodeError:
        raise _damage.found(f"the snapshot of match {match_id} cannot be read") from None
    if not snapshot.progress and state.table.running and not state.table.open_table:
        rows = await store.read(match_id, 1, _ROWS_TO_FIND_MOVERS)
        format_1.note_movers(state.record, (Entry.FromString(row.data) for row in rows))
        state.table = Table(state.record)
    return state
