"""The course of a match: dealing, playing a card, and ending a deal."""

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import GameData
from gamehall.games.scopa import rules, scoring, script, views
from gamehall.games.scopa.cards import DECK
from gamehall.games.scopa.variants import TEAMS, VARIANTS
from gamehall.games.scopa.views import HANDS, MAIN_DECK, PILES, TABLE, face_up

Data = GameData[pb.State]


def begin(data: Data, leader: int) -> None:
    _deal(data, leader)
    _call_next_player(data)


def play(data: Data, card: int, take: bytes) -> None:
    """The seat to play makes this legal play."""
    state = data.state
    seat, hands, played = state.turn, state.hands, bytes([card])
    sweep = views.is_sweep(state, take)
    script.advance(state)
    hands[seat] = hands[seat].replace(played, b"")
    state.table += played
    state.recent_plays.append(played + take)
    state.turn = (seat + 1) % len(hands)

    event = pb.Event(step=pb.STEP_PLAY, seat=seat)
    move = event.moves.add(source=HANDS[seat], dest=TABLE, cards=face_up(state, played), visible=True)
    if take:
        move.move_on.CopyFrom(face_up(state, take[:1])[0])
        _capture(state, event, take + played, sweeping=played if sweep else b"")
    data.tell(event)

    if not any(hands):
        if state.stock:
            _deal_hands(data, pb.Event(step=pb.STEP_REFILL))
        else:
            _end_deal(data)
    if not state.HasField("winner"):
        _call_next_player(data)


def is_first_turn(state: pb.State) -> bool:
    """No card of this deal has been played."""
    return state.stock + sum(map(len, state.hands)) + VARIANTS[state.variant].table_size == len(DECK)


def win(data: Data, winner: pb.Winner) -> None:
    winner.seats[:] = views.seats_of(data.state, winner.team)
    data.state.winner.CopyFrom(winner)
    data.tell(pb.Event(step=pb.STEP_WINNER, infos=[pb.Info(winner=winner)]))


def _call_next_player(data: Data) -> None:
    last = data.log[-1]
    for event in (last.public, *last.private.values()):
        assert isinstance(event, pb.Event)
        event.infos.add(waiting=data.state.turn)


def _capture(state: pb.State, event: pb.Event, cards: bytes, sweeping: bytes = b"") -> None:
    """The event's seat takes these cards from the table. Each of `sweeping` marks a point."""
    seat = event.seat
    team = seat % TEAMS
    state.table = state.table.translate(None, cards)
    state.piles[team] += cards
    state.side_cards[team] += sweeping
    state.last_taker = seat
    event.moves.add(source=TABLE, dest=PILES[team], cards=face_up(state, cards), visible=True)
    for _ in sweeping:
        event.infos.add(scopa=seat)
    event.cards.append(views.pile_group(state, team))


def _deal(data: Data, leader: int) -> None:
    state = data.state
    variant = VARIANTS[state.variant]
    redeals = 0
    while rules.needs_redeal(variant, (order := _shuffle(data))[: variant.table_size]):
        redeals += 1
    state.deal += 1
    state.leader = state.turn = leader
    state.deck, state.stock, state.matta_value = order[::-1], len(DECK), 0
    state.piles[:] = state.side_cards[:] = [b""] * TEAMS
    state.ClearField("last_taker")

    event = pb.Event(step=pb.STEP_DEAL, infos=[pb.Info(first_player=leader)])
    if redeals:
        event.infos.add(redeals=redeals)
    if state.deal > 1:
        event.cards.extend([views.deck_group(state), *(views.pile_group(state, team) for team in range(TEAMS))])
    state.table = _draw(state, variant.table_size)
    if state.table:
        event.moves.add(source=MAIN_DECK, dest=TABLE, cards=face_up(state, state.table), visible=True)
    event.cards.append(views.table_group(state))
    _deal_hands(data, event)

    if sweeps := rules.opening_sweeps(variant, state.table):
        event = pb.Event(step=pb.STEP_OPENING_TAKE, seat=(leader - 1) % len(state.players))
        _capture(state, event, state.table, sweeping=state.table[-sweeps:])
        data.tell(event)


def _shuffle(data: Data) -> bytes:
    if data.state.decks:
        return data.state.decks.pop(0)
    order = bytearray(DECK)
    data.random().shuffle(order)
    return bytes(order)


def _draw(state: pb.State, count: int) -> bytes:
    state.stock -= count
    return state.deck[state.stock : state.stock + count][::-1]


def _deal_hands(data: Data, event: pb.Event) -> None:
    state = data.state
    variant, seats = VARIANTS[state.variant], range(len(state.players))
    state.hands[:] = [_draw(state, variant.hand_size) for _ in seats]
    del state.declarations[:], state.recent_plays[:]
    first_hand = len(event.moves)
    for seat in seats:
        declared = rules.declare(variant, state.hands[seat])
        state.matta_value = declared.matta_value or state.matta_value
        for kind, points in declared.points.items():
            event.infos.add(declaration=state.declarations.add(seat=seat, kind=kind, points=points))
            state.side_cards[seat % TEAMS] += bytes([views.DECLARED_POINT] * points)
        if declared.points:
            event.cards.append(views.pile_group(state, seat % TEAMS))
        event.cards.append(views.hand_group(state, seat))
        event.moves.add(
            source=MAIN_DECK,
            dest=HANDS[seat],
            cards=views.hand_as_seen(state, seat, None),
            visible=bool(declared.points),
            visible_to=None if declared.points else seat,
        )
    event.cards.append(views.deck_group(state))

    private = {seat: pb.Event() for seat in seats}
    for seat, own in private.items():
        own.CopyFrom(event)
        cards = own.moves[first_hand + seat].cards
        del cards[:]
        cards.extend(views.hand_as_seen(state, seat, seat))
    data.tell(event, private)


def _end_deal(data: Data) -> None:
    state = data.state
    variant = VARIANTS[state.variant]
    if state.table:
        event = pb.Event(step=pb.STEP_LEFTOVERS, seat=state.last_taker)
        _capture(state, event, state.table)
        data.tell(event)

    result = scoring.score_deal(variant, state.piles, [len(points) for points in state.side_cards], state.totals)
    state.last_deal.CopyFrom(result)
    state.totals[:] = [summary.total for summary in result.summaries]
    data.tell(pb.Event(step=pb.STEP_SUMMARY, infos=[pb.Info(summary=result)]))
    if winner := scoring.winner(variant, result.summaries, state.target_score):
        win(data, winner)
    else:
        _deal(data, (state.leader + 1) % len(state.players))
