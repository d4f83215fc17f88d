"""A group commit as one statement: one round trip, and no lock that waits on this process."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import asyncpg
import orjson
from msgspec.structs import astuple

from gamehall.store.base import StoreError, Write, only_moves
from gamehall.store.postgres.connections import Pool

# `landed` is the compare-and-set. Every other change hangs on it, so a match's rows land together.
# In a FROM clause, unnest would first copy each array into a store of its own.
_MOVES = """
    WITH writes AS (
        SELECT unnest($1::text[]) AS match_id, unnest($2::text::bigint[]) AS position,
            unnest($3::text::bigint[]) AS at_ms, unnest($4::bytea[]) AS move_key, unnest($5::bytea[]) AS entry,
            unnest($6::bytea[]) AS progress, unnest($7::text::bigint[]) AS wake_ms,
            unnest($8::text::boolean[]) AS turn_owed
    ), moved AS (
        UPDATE heads AS head
        SET position = w.position, progress = w.progress, wake_ms = w.wake_ms, alarm_ms = least(alarm_ms, w.wake_ms),
            turn_owed = coalesce(w.turn_owed, head.turn_owed)
        FROM writes AS w
        WHERE head.match_id = w.match_id AND head.position = w.position - 1
            AND (SELECT true FROM log WHERE move_key = w.move_key AND match_id = w.match_id) IS NULL
        RETURNING w.position, w.at_ms, w.match_id, w.move_key, w.entry
    )
"""
_ONLY_MOVES = ", landed AS NOT MATERIALIZED (TABLE moved)"
_EVERYTHING_ELSE = """
    , opened AS (
        INSERT INTO heads SELECT match_id, 1, wake_ms, wake_ms, progress, turn_owed IS TRUE FROM writes
        WHERE position = 1 ON CONFLICT DO NOTHING RETURNING match_id
    ), landed AS (
        TABLE moved UNION ALL
        SELECT position, at_ms, match_id, move_key, entry FROM writes
        WHERE (match_id IN (TABLE opened)) IS TRUE
    ), recorded AS (
        INSERT INTO records (match_id, record) SELECT * FROM unnest($11::text[], $12::bytea[]) AS each (match_id)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
        ON CONFLICT (match_id) DO UPDATE SET record = excluded.record
    ), put_away AS (
        SELECT * FROM unnest($13::text[], $14::text[], $15::bytea[]) AS each (match_id, player_id, data)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
    ), kept AS (
        INSERT INTO belongings SELECT * FROM put_away WHERE data <> ''
        ON CONFLICT (match_id, player_id) DO UPDATE SET data = excluded.data
    ), discarded AS (
        DELETE FROM belongings WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM belongings WHERE match_id = each.match_id AND player_id = each.player_id)
            FROM put_away AS each WHERE data = ''))
    ), lists AS (
        SELECT * FROM unnest(
            $16::text[], $17::bigint[], $18::boolean[], $19::boolean[], $20::text[], $21::boolean[], $22::boolean[],
            $23::boolean[], $24::integer[], $25::boolean[]
        ) AS each (
            match_id, created_ms, open, running, owner_id, unfinished, open_table, bots_alone, status, just_ended)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
    ), players AS (
        SELECT * FROM unnest($26::text[], $27::text[], $28::bigint[], $29::text[], $30::boolean[])
            AS each (match_id, player_id, created_ms, lease, only_room)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
    ), listed AS (
        INSERT INTO listings AS old
        SELECT match_id, created_ms, open, running, owner_id, unfinished, open_table, bots_alone, status FROM lists
        ON CONFLICT (match_id) DO UPDATE
        SET open = excluded.open, running = excluded.running, owner_id = excluded.owner_id,
            unfinished = excluded.unfinished, open_table = excluded.open_table, bots_alone = excluded.bots_alone,
            created_ms = excluded.created_ms, status = excluded.status
        WHERE old IS DISTINCT FROM excluded
    ), unseated AS (
        DELETE FROM seats WHERE match_id = ANY (ARRAY(SELECT match_id FROM lists))
            AND (match_id, player_id) NOT IN (SELECT match_id, player_id FROM players)
    ), seated AS (
        INSERT INTO seats AS old TABLE players
        ON CONFLICT (match_id, player_id) DO UPDATE SET lease = excluded.lease, only_room = excluded.only_room
        WHERE old IS DISTINCT FROM excluded
    ), endings AS (
        SELECT match_id, count(*) OVER () - row_number() OVER () AS from_last FROM lists WHERE just_ended
    ), happenings AS (
        SELECT match_id, kind, at_ms, row_number() OVER (ORDER BY place DESC) - 1 AS from_last
        FROM unnest($31::text[], $32::integer[], $33::bigint[]) WITH ORDINALITY AS each (match_id, kind, at_ms, place)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
    ), counted AS (
        UPDATE counters
        SET results = results + (SELECT count(*) FROM endings), activity = activity + (SELECT count(*) FROM happenings)
        WHERE one AND (EXISTS (TABLE endings) OR EXISTS (TABLE happenings)) RETURNING results, activity
    ), numbered AS (
        INSERT INTO results SELECT results - from_last, match_id FROM counted, endings
    ), told AS (
        INSERT INTO activity SELECT activity - from_last, kind, at_ms, match_id FROM counted, happenings
    ), traced AS (
        INSERT INTO traces SELECT * FROM unnest($34::text[], $35::text[]) AS each (match_id)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE ON CONFLICT DO NOTHING
    ), new_labels AS (
        SELECT * FROM unnest($36::text[], $37::text[], $38::bigint[]) AS each (match_id, label, created_ms)
        WHERE (match_id IN (SELECT match_id FROM landed)) IS TRUE
    ), unlabelled AS (
        DELETE FROM labels WHERE match_id = ANY (ARRAY(SELECT match_id FROM new_labels))
            AND (match_id, label) NOT IN (SELECT match_id, label FROM new_labels)
    ), labelled AS (
        INSERT INTO labels TABLE new_labels ON CONFLICT DO NOTHING
    )
"""
# For one write alone. It takes `rated` before any rating, as whoever saves ratings does.
_AMENDMENT = """
    , rewritten AS (
        UPDATE log SET entry = each.entry, move_key = CASE WHEN keeps_key THEN log.move_key END
        FROM unnest($39::bigint[], $40::bytea[], $41::boolean[]) AS each (position, entry, keeps_key)
        WHERE match_id = (SELECT match_id FROM landed) AND log.position = each.position
    ), corrected AS (
        UPDATE rated SET corrections = corrections + 1 WHERE $42 AND EXISTS (TABLE landed)
        RETURNING (SELECT match_id FROM landed)
    ), refunded AS (
        UPDATE ratings AS old SET rating = old.rating - each.rating, wins = old.wins - each.wins,
            draws = old.draws - each.draws, losses = old.losses - each.losses
        FROM unnest($43::text[], $44::text[], $45::float8[], $46::bigint[], $47::bigint[], $48::bigint[])
            AS each (player_id, name, rating, wins, draws, losses)
        WHERE old.player_id = each.player_id AND EXISTS (TABLE corrected)
    ), undone AS (
        DELETE FROM rating_changes WHERE match_id = (TABLE corrected) AND player_id = ANY ($43)
    ), moved_over AS (
        UPDATE rating_changes SET player_id = new_id FROM unnest($49::text[], $50::text[]) AS each (old_id, new_id)
        WHERE match_id = (TABLE corrected) AND player_id = old_id
    )
"""
_LOG_AND_ANSWER = """
    , logged AS (INSERT INTO log TABLE landed)
    SELECT
        ARRAY(SELECT match_id FROM writes WHERE match_id NOT IN (SELECT match_id FROM landed)),
        (SELECT count(pg_notify($9, notice)) FROM unnest($10::text[]) AS notice)
"""
COMMIT_MOVES = _MOVES + _ONLY_MOVES + _LOG_AND_ANSWER
COMMIT_ANYTHING = _MOVES + _EVERYTHING_ELSE + _LOG_AND_ANSWER
COMMIT_AMENDMENT = _MOVES + _EVERYTHING_ELSE + _AMENDMENT + _LOG_AND_ANSWER
_MATCH_ID = itemgetter(0)


async def commit(
    pool: Pool, writes: Sequence[Write], channel: str, notices_about: Callable[[Sequence[Write]], list[str]]
) -> list[bool]:
    lost = await _losers(pool, writes, channel, notices_about)
    return [write.match_id not in lost for write in writes] if lost else [True] * len(writes)


async def _losers(
    pool: Pool, writes: Sequence[Write], channel: str, notices_about: Callable[[Sequence[Write]], list[str]]
) -> set[str]:
    if not writes:
        return set()
    # In order of id, so that two replicas' batches lock their matches in the same order.
    columns = zip(*sorted(map(astuple, writes), key=_MATCH_ID), strict=True)
    ids, positions, times, keys, entries, progress, wakes, _, _, _, turns, _, _, amendments = columns
    if len(set(ids)) != len(writes):
        # The statement could not say which of the two had landed.
        raise ValueError("a batch has two writes to one match")
    if len(writes) > 1 and any(amendments):
        batches = [[each for each in writes if not each.amendment], *([each] for each in writes if each.amendment)]
        return {match_id for batch in batches for match_id in await _losers(pool, batch, channel, notices_about)}
    sql = COMMIT_MOVES
    parameters: list[object] = [
        ids,
        _literal(positions),
        _literal(times),
        keys,
        entries,
        progress,
        _literal(wakes),
        _literal(turns),
    ]
    parameters += [channel, notices_about(writes)]
    if not only_moves(writes):
        sql = COMMIT_ANYTHING
        parameters += _other_columns(writes)
    if amendment := writes[0].amendment:
        sql = COMMIT_AMENDMENT
        parameters += [*columns_of(amendment.rewrites, 3), amendment.corrects_ratings]
        parameters += [*columns_of(amendment.refunds, 6), list(amendment.new_ids), list(amendment.new_ids.values())]
    try:
        ((lost, _),) = await pool.fetch(sql, *parameters)
    except StoreError as error:
        # Only openings and claims to a room can do this. Nothing landed, so all are judged again.
        if isinstance(error.__cause__, asyncpg.DeadlockDetectedError):
            return set(ids)
        if not isinstance(error.__cause__, asyncpg.UniqueViolationError) or not any(map(_claims_a_room, writes)):
            raise
        if len(writes) == 1:
            return set(ids)
        # The error does not say whose it is. The others go first, since one of them may give a room up.
        claims = [[each] for each in writes if _claims_a_room(each)]
        batches = [[each for each in writes if not _claims_a_room(each)], *claims]
        return {match_id for batch in batches for match_id in await _losers(pool, batch, channel, notices_about)}
    return set(lost)


def _claims_a_room(write: Write) -> bool:
    return write.listing is not None and any(each.only_room for each in write.listing.players)


def _literal(numbers: Sequence[int | None]) -> str:
    """An array as text. Given a sequence, asyncpg asks of each number whether it is a sequence too."""
    return f"{{{orjson.dumps(numbers)[1:-1].decode()}}}"


def _other_columns(writes: Sequence[Write]) -> list[Sequence[object]]:
    records = [(write.match_id, write.record) for write in writes if write.record is not None]
    belongings = [(write.match_id, *each) for write in writes if write.belongings for each in write.belongings.items()]
    listings = [(write.match_id, write.listing) for write in writes if write.listing]
    lists = [(match_id, *each.columns, each.just_ended) for match_id, each in listings]
    players = [
        (match_id, player_id, each.created_ms, lease, only_room)
        for match_id, each in listings
        for player_id, lease, only_room in each.players
    ]
    happenings = [(write.match_id, kind, write.at_ms) for write in writes for kind in write.happenings]
    traces = [(write.match_id, player_id) for write in writes for player_id in write.traces]
    labels = [(match_id, label, each.created_ms) for match_id, each in listings for label in each.labels or ()]
    tables: list[tuple[Sequence[Sequence[object]], int]]
    tables = [(records, 2), (belongings, 3), (lists, 10), (players, 5), (happenings, 3), (traces, 2), (labels, 3)]
    return [column for rows, width in tables for column in columns_of(rows, width)]


def columns_of(rows: Sequence[Sequence[object]], width: int) -> list[Sequence[object]]:
    return list(zip(*rows, strict=True)) if rows else [()] * width
