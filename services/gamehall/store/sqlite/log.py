"""The matches' logs in a SQLite file: appending to them, reading them and pruning them.

SQLite writes whole pages, so a log sorted by match would cost a page for every command. Rows are
kept in order of arrival instead, and each points to the one before it in its match. Every 32nd is
indexed, and a read walks back from the next of those, or from the match's head.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import takewhile

from gamehall.store.base import ROWS_PER_PRUNE, Amendment, Listing, Rewrite, Row, Write, only_moves
from gamehall.store.sqlite.connection import json_list

# A whole batch is one statement, because the thread must wait for the GIL after each.
# A write that does not follow its match's head finds no `previous`, and breaks NOT NULL.
WRITES_VIEW = """
    CREATE TEMP VIEW writes (match_id, position, at_ms, move_key, entry, progress, wake_ms, turn_owed)
        AS SELECT 1, 2, 3, 4, 5, 6, 7, 8;
    CREATE TEMP TRIGGER write INSTEAD OF INSERT ON writes BEGIN
        INSERT INTO log VALUES (
            NULL, (SELECT last_row FROM heads WHERE match_id = new.match_id AND position = new.position - 1),
            new.match_id, new.position, new.at_ms, new.move_key, new.entry);
        UPDATE heads
        SET position = new.position, last_row = last_insert_rowid(), wake_ms = nullif(new.wake_ms, -1),
            progress = new.progress
        WHERE match_id = new.match_id;
        INSERT INTO turns SELECT new.match_id, 1, 0 WHERE new.turn_owed
        ON CONFLICT (match_id) DO UPDATE SET owed = 1 WHERE NOT owed;
    END;
    CREATE TEMP TRIGGER sooner AFTER UPDATE OF wake_ms ON heads
    WHEN new.wake_ms < coalesce(new.alarm_ms, new.wake_ms + 1) BEGIN
        UPDATE heads SET alarm_ms = wake_ms WHERE rowid = new.rowid;
    END;
"""
_PAGE = """
    WITH RECURSIVE span (low, high, last_row) AS (
        SELECT max(:start, first_position), max(:start, first_position) + :limit - 1, last_row
        FROM heads WHERE match_id = :match_id
    ), chain AS (
        SELECT * FROM log WHERE id = coalesce(
            (SELECT id FROM log INDEXED BY log_milestones
                WHERE match_id = :match_id AND position % 32 = 0 AND position >= (SELECT high FROM span)
                ORDER BY position LIMIT 1),
            (SELECT last_row FROM span))
        UNION ALL
        SELECT log.* FROM chain JOIN log ON log.id = chain.previous WHERE chain.position > (SELECT low FROM span)
    )
    SELECT {columns} FROM chain, span WHERE position BETWEEN low AND high ORDER BY position
"""
_ENTRIES, _TIMES = _PAGE.format(columns="position, entry"), _PAGE.format(columns="id, position, at_ms")
_HAPPEN = """
    INSERT INTO happenings
    SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]') FROM json_each(?)
"""
_ROWS_PER_STATEMENT = 128
_ROWS_PER_DELETE = 32


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def read(db: sqlite3.Connection, match_id: str, start: int, limit: int) -> list[Row]:
    return [Row(*row) for row in db.execute(_ENTRIES, {"match_id": match_id, "start": start, "limit": limit})]


def prune(db: sqlite3.Connection, match_id: str, before_ms: int) -> bool:
    """False if more is left to delete."""
    with transaction(db):
        for _ in range(ROWS_PER_PRUNE // _ROWS_PER_DELETE):
            rows = db.execute(_TIMES, {"match_id": match_id, "start": 1, "limit": _ROWS_PER_DELETE}).fetchall()
            # The page's last row stays for now: it may be the log's last.
            old = list(takewhile(lambda row: row[2] < before_ms, rows[:-1]))
            if not old:
                return True
            db.execute(f"DELETE FROM log WHERE id IN ({','.join('?' * len(old))})", [row[0] for row in old])
            db.execute("UPDATE heads SET first_position = ? WHERE match_id = ?", (old[-1][1] + 1, match_id))
    return False


def commit(db: sqlite3.Connection, writes: Sequence[Write]) -> list[bool]:
    try:
        if 0 < len(writes) <= _ROWS_PER_STATEMENT and only_moves(writes):
            _append(db, writes)
        else:
            with transaction(db):
                _insert(db, writes)
        return [True] * len(writes)
    except sqlite3.IntegrityError:
        with transaction(db):
            return [_insert_alone(db, write) for write in writes]


def _insert_alone(db: sqlite3.Connection, write: Write) -> bool:
    db.execute("SAVEPOINT one")
    try:
        _insert(db, [write])
        landed = True
    except sqlite3.IntegrityError:
        db.execute("ROLLBACK TO one")
        landed = False
    db.execute("RELEASE one")
    return landed


def _insert(db: sqlite3.Connection, writes: Sequence[Write]) -> None:
    for write in writes:
        if write.position == 1:
            db.execute("INSERT INTO heads VALUES (?, 0, 1, 0, NULL, NULL, x'')", (write.match_id,))
        if write.record is not None:
            sql = "INSERT INTO records VALUES (?, ?) ON CONFLICT (match_id) DO UPDATE SET record = excluded.record"
            db.execute(sql, (write.match_id, write.record))
        for player_id, data in (write.belongings or {}).items():
            if data:
                db.execute("REPLACE INTO belongings VALUES (?, ?, ?)", (write.match_id, player_id, data))
            else:
                db.execute("DELETE FROM belongings WHERE match_id = ? AND player_id = ?", (write.match_id, player_id))
        if write.listing:
            _list(db, write.match_id, write.listing)
        if write.turn_owed is False:
            db.execute("DELETE FROM turns WHERE match_id = ?", (write.match_id,))
        if write.traces:
            db.execute(
                "REPLACE INTO traces SELECT ?, value FROM json_each(?)", (write.match_id, json_list(write.traces))
            )
        if write.amendment:
            _amend(db, write.match_id, write.amendment)
    if happenings := [(kind, each.at_ms, each.match_id) for each in writes for kind in each.happenings]:
        db.execute(_HAPPEN, (json_list(happenings),))
    for start in range(0, len(writes), _ROWS_PER_STATEMENT):
        _append(db, writes[start : start + _ROWS_PER_STATEMENT])


def _append(db: sqlite3.Connection, writes: Sequence[Write]) -> None:
    values: list[object] = []
    for each in writes:
        # sqlite3 binds a bytearray or an int at once, but looks for an adapter for bytes or None.
        key, wake_ms = each.move_key and bytearray(each.move_key), -1 if each.wake_ms is None else each.wake_ms
        entry, progress, turn_owed = bytearray(each.entry), bytearray(each.progress), 1 if each.turn_owed else 0
        values += (each.match_id, each.position, each.at_ms, key, entry, progress, wake_ms, turn_owed)
    db.execute(_append_statement(len(writes)), values)


@cache
def _append_statement(rows: int) -> str:
    return f"INSERT INTO writes VALUES {','.join(['(?,?,?,?,?,?,?,?)'] * rows)}"


def _list(db: sqlite3.Connection, match_id: str, listing: Listing) -> None:
    row = (match_id, *listing.columns)
    # Most listings change only a seat, and should not touch the lists' indexes.
    if db.execute("SELECT * FROM listings WHERE match_id = ?", (match_id,)).fetchall() != [row]:
        db.execute("REPLACE INTO listings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    seats = {(match_id, each.player_id, listing.created_ms, each.lease, each.only_room) for each in listing.players}
    stored = set(db.execute("SELECT * FROM seats WHERE match_id = ?", (match_id,)))
    db.executemany("DELETE FROM seats WHERE match_id = ? AND player_id = ?", [seat[:2] for seat in stored - seats])
    db.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?)", seats - stored)
    if listing.just_ended:
        db.execute("UPDATE counters SET results = results + 1")
        db.execute("INSERT INTO results SELECT results, ? FROM counters", (match_id,))
    if listing.labels is not None:
        db.execute("DELETE FROM labels WHERE match_id = ?", (match_id,))
        sql = "INSERT INTO labels SELECT ?, value, ? FROM json_each(?)"
        db.execute(sql, (match_id, listing.created_ms, json_list(listing.labels)))


def _amend(db: sqlite3.Connection, match_id: str, amendment: Amendment) -> None:
    if amendment.rewrites:
        _rewrite(db, match_id, amendment.rewrites)
    if amendment.corrects_ratings:
        db.execute("UPDATE rated SET corrections = corrections + 1")
    for player_id, _, *amounts in amendment.refunds:
        sql = "UPDATE ratings SET rating = rating - ?, wins = wins - ?, draws = draws - ?, losses = losses - ?"
        db.execute(f"{sql} WHERE player_id = ?", (*amounts, player_id))
        db.execute("DELETE FROM rating_changes WHERE match_id = ? AND player_id = ?", (match_id, player_id))
    for old, new in amendment.new_ids.items():
        db.execute("UPDATE rating_changes SET player_id = ? WHERE match_id = ? AND player_id = ?", (new, match_id, old))


def _rewrite(db: sqlite3.Connection, match_id: str, rewrites: Sequence[Rewrite]) -> None:
    first, last = min(rewrites).position, max(rewrites).position
    span = db.execute(_TIMES, {"match_id": match_id, "start": first, "limit": last - first + 1})
    ids = {position: row_id for row_id, position, _ in span}
    # A row that has been pruned meanwhile needs nothing.
    rows = [(ids[position], entry, keeps_key) for position, entry, keeps_key in rewrites if position in ids]
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[start : start + _ROWS_PER_STATEMENT]
        db.execute(
            f"""WITH changes (id, entry, keeps_key) AS (VALUES {",".join(["(?,?,?)"] * len(some))})
            UPDATE log SET (entry, move_key) = (
                SELECT entry, CASE WHEN keeps_key THEN log.move_key END FROM changes WHERE id = log.id)
            WHERE id IN (SELECT id FROM changes)""",
            [value for row in some for value in row],
        )
