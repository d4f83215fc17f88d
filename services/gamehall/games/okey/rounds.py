"""Dealing a round, ending it, and the pause before the next."""

from gamehall.api.okey.v1 import okey_pb2 as pb
from gamehall.engine import Illegal
from gamehall.games.okey import classic, rack, scoring, views
from gamehall.games.okey.state import IN_ROUND, Data, drop_draft, is_classic, team_of
from gamehall.games.okey.tiles import FALSE_OKEYS, TILES

HAND = 21
MAX_SHEET = 99
"""Classic rounds without a winner score nothing, so play needs some other end."""


def count_down(data: Data, seconds: int) -> None:
    state = data.state
    state.countdown = seconds
    if seconds:
        state.phase, state.countdown_ms = pb.PHASE_COUNTDOWN, data.now + 1000
        data.tell(pb.Event(countdown=seconds))
    else:
        state.countdown_ms = 0
        deal(data)


def deal(data: Data) -> None:
    state = data.state
    deck = list(state.options.deck)
    if not deck:
        data.random().shuffle(deck := list(range(TILES)))
    state.options.ClearField("deck")
    state.indicator = next(tile for tile in deck if tile not in FALSE_OKEYS)
    deck.remove(state.indicator)
    if not (state.sheet and state.sheet[-1].outcome == pb.OUTCOME_ALL_PAIRS):
        state.round += 1
    state.turn = next_seat(state, (state.round - 2) % len(state.sides))
    for seat, side in enumerate(state.sides):
        size = (classic.HAND if is_classic(state) else HAND) + (seat == state.turn)
        hand, deck = deck[:size], deck[size:]
        carried = side.carried + side.round_score
        side.CopyFrom(
            pb.State.Side(rack=rack.filled(hand), carried=carried, timeouts=side.timeouts, dropped=side.dropped)
        )
    state.stock, state.phase = bytes(deck), pb.PHASE_DISCARD
    state.turn_number += 1
    state.ClearField("table")
    state.ClearField("last_discarder")
    if is_classic(state):
        _show_indicator(state)
    views.tell_view(data, pb.Event(action=pb.ACTION_TYPE_CODE_START_GAME), "dealt")
    if _someone_has_no_points(state):
        end_round(data, pb.RoundResult(outcome=pb.OUTCOME_INDICATOR))


def next_seat(state: pb.State, seat: int) -> int:
    count = len(state.sides)
    return next(each % count for each in range(seat + 1, seat + 1 + count) if not state.sides[each % count].dropped)


def clear_turn(state: pb.State) -> None:
    state.ClearField("taken")
    state.returned = False
    state.turn_number += 1


def end_round(data: Data, result: pb.RoundResult) -> None:
    state = data.state
    clear_turn(state)
    result.round, result.multiplier = state.round, scoring.multiplier(result)
    for seat, side in enumerate(state.sides):
        if result.outcome == pb.OUTCOME_ALL_PAIRS:
            side.round_score = side.penalties = 0
        elif result.outcome != pb.OUTCOME_FORFEIT:
            side.round_score += scoring.hand_score(state, seat, result)
        result.scores.append(side.round_score)
        result.penalties.append(side.penalties)
    state.sheet.append(result)
    state.phase = pb.PHASE_OVER if _is_last(state, result) else pb.PHASE_BETWEEN_ROUNDS
    action = pb.ACTION_TYPE_CODE_FINISH_GAME_WITH_OKEY if result.with_okey else pb.ACTION_TYPE_CODE_FINISH_GAME
    event = pb.Event(action=action, seat=result.winner if result.HasField("winner") else None)
    views.tell_view(data, event, "round_ended")


def unready_seats(state: pb.State) -> list[int]:
    return [seat for seat, side in enumerate(state.sides) if not (side.ready or side.dropped)]


def vote(data: Data, seat: int) -> None:
    state = data.state
    if state.phase != pb.PHASE_BETWEEN_ROUNDS:
        raise Illegal("ROUND_NOT_OVER", "the next deal is voted for once the round is over")
    if seat not in unready_seats(state):
        raise Illegal("ALREADY_READY", "you have already voted for the next deal")
    state.sides[seat].ready = True
    views.tell_update(data, pb.Event(action=pb.ACTION_TYPE_CODE_START_NEW_GAME, seat=seat))
    if not unready_seats(state):
        deal(data)


def drop(data: Data, seat: int) -> None:
    """The seat is passed over from now on, and its hand is scored as it stands."""
    state = data.state
    if state.sides[seat].dropped or state.phase == pb.PHASE_OVER:
        return
    state.sides[seat].dropped = True
    in_round = state.phase in IN_ROUND
    teams = {team_of(state, each) for each in range(len(state.sides))}
    if sum(not any(state.sides[each].dropped for each in team) for team in teams) < 2:
        _forfeit(data)
    elif in_round and state.turn == seat:
        drop_draft(state)
        clear_turn(state)
        state.ClearField("last_discarder")
        state.turn, state.phase = next_seat(state, seat), pb.PHASE_DRAW
        views.tell_update(data, pb.Event(seat=seat), table=True)
        if not state.stock:
            end_round(data, pb.RoundResult(outcome=pb.OUTCOME_STOCK_EMPTY))
    else:
        views.tell_update(data, pb.Event(seat=seat))
        if state.phase == pb.PHASE_BETWEEN_ROUNDS and not unready_seats(state):
            deal(data)


def _forfeit(data: Data) -> None:
    state = data.state
    drop_draft(state)
    if state.phase not in IN_ROUND:
        # The round that is forfeited is the one that was about to be dealt.
        for side in state.sides:
            side.carried, side.round_score, side.penalties = side.carried + side.round_score, 0, 0
    state.countdown = state.countdown_ms = 0
    end_round(data, pb.RoundResult(outcome=pb.OUTCOME_FORFEIT))


def _show_indicator(state: pb.State) -> None:
    """Whoever is dealt the indicator's twin takes a point from each opponent."""
    for seat, holder in enumerate(state.sides):
        if state.indicator ^ 1 in holder.rack and not holder.dropped:
            holder.showed_indicator = True
            for other, side in enumerate(state.sides):
                if other not in team_of(state, seat):
                    side.round_score += scoring.CLASSIC_INDICATOR


def _someone_has_no_points(state: pb.State) -> bool:
    return is_classic(state) and any(side.carried + side.round_score <= 0 for side in state.sides)


def _is_last(state: pb.State, result: pb.RoundResult) -> bool:
    if result.outcome == pb.OUTCOME_FORFEIT or _someone_has_no_points(state) or len(state.sheet) >= MAX_SHEET:
        return True
    return state.round == state.options.rounds and result.outcome != pb.OUTCOME_ALL_PAIRS
