"""Turn clocks, and working out when a match next needs attention."""

from operator import index

from gamehall.api.v1 import match_pb2 as pb
from gamehall.host.match.state import MatchState
from gamehall.host.match.step import Step

# An empty bank still leaves a moment, or default moves would rush through the whole game.
_LEAST_TURN_MS = 1000
# Shorter turns are for programs, which need no time to look.
_EXTRA_FROM_TURN_MS = 5000
_LEAST_GIVEN_BACK_MS = 1000
_LARGEST_BANK_MS = 2**32 - 1


def wind(state: MatchState, seat: int) -> None:
    """Give a seat, which may be a new one, a fresh clock."""
    if state.table.per_turn_ms or state.table.bank_ms:
        state.banks_ms = _with(state.banks_ms, seat, state.table.bank_ms)
        state.deadlines_ms = _with(state.deadlines_ms, seat, 0)


def _with(by_seat: tuple[int, ...], seat: int, ms: int) -> tuple[int, ...]:
    return (*by_seat[:seat], ms, *by_seat[seat + 1 :])


def stop_and_start(step: Step) -> None:
    state, now = step.state, step.now
    table, banks, deadlines = state.table, list(state.banks_ms), list(state.deadlines_ms)
    for seat, deadline in enumerate(deadlines):
        runs = seat in state.awaited and seat not in table.unmanned
        if deadline and (seat in step.movers or not runs):
            if banks[seat] or table.increment_ms:
                left = deadline - now
                banks[seat] = min(min(banks[seat], left) + table.increment_ms, _LARGEST_BANK_MS) if left > 0 else 0
            deadlines[seat] = deadline = 0
        if runs and not deadline:
            turn_ms = table.per_turn_ms + banks[seat]
            if not table.per_turn_ms:
                turn_ms = max(turn_ms, min(_LEAST_TURN_MS, table.bank_ms))
            elif step.promised is None:
                turn_ms += _extra_ms(step, seat)
            deadlines[seat] = now + turn_ms
    state.banks_ms, state.deadlines_ms = tuple(banks), tuple(deadlines)


def give_back_to(step: Step, seat: int, lost_ms: int) -> None:
    """One player was kept from us, perhaps since before their turn began."""
    state = step.state
    deadline = state.deadlines_ms[seat] if state.deadlines_ms else 0
    if deadline and (lost_ms >= _LEAST_GIVEN_BACK_MS or deadline <= step.now):
        whole_turn_ms = max(state.table.per_turn_ms + state.banks_ms[seat] + _extra_ms(step, seat), _LEAST_TURN_MS)
        later = min(deadline + lost_ms, step.now + whole_turn_ms)
        if later > deadline:
            state.deadlines_ms = _with(state.deadlines_ms, seat, later)
            step.announce(time_given_back=pb.TimeGivenBack(lost_ms=later - deadline))


def _extra_ms(step: Step, seat: int) -> int:
    """What the game adds to this seat's turn."""
    per_turn_ms = step.state.table.per_turn_ms
    if per_turn_ms < _EXTRA_FROM_TURN_MS:
        return 0
    return min(max(index(step.engine.extra_time(step.game(), seat)), 0), 2 * per_turn_ms)


def note_activity(step: Step) -> None:
    if step.state.record.idle_expiry_seconds:
        step.state.active_ms = step.now


def run_out_at(state: MatchState) -> list[int]:
    """By seat, when its clock runs out, or 0."""
    spared = state.table.spared
    return [deadline and max(deadline, spared.get(seat, 0)) for seat, deadline in enumerate(state.deadlines_ms)]


def expiry(state: MatchState) -> int:
    table = state.table
    expires_ms = table.idle_ms and state.active_ms + table.idle_ms
    if expires_ms and table.expiry_forfeits:
        return max(expires_ms, max(run_out_at(state), default=0) + 1)
    return expires_ms


def next_due(state: MatchState) -> int:
    table = state.table
    if table.over:
        return 0
    clocks = run_out_at(state) if table.spared else state.deadlines_ms
    due, expires_ms = state.game_deadline_ms, table.idle_ms and expiry(state)
    for when in (*clocks, expires_ms, table.closes_ms, table.held_until_ms):
        if when and (when < due or not due):
            due = when
    return due
