"""The state as messages. Hidden cards are left out here, and nowhere else."""

from collections.abc import Iterable, Iterator

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.games.scopa import rules, script
from gamehall.games.scopa.cards import DECK, MATTA, SUIT, VALUE
from gamehall.games.scopa.variants import TEAMS, VARIANTS

MAIN_DECK, TABLE = "main_deck", "table_cards"
HANDS = tuple(f"hand_{seat}" for seat in range(4))
PILES = tuple(f"cards_{team}" for team in range(TEAMS))
DECLARED_POINT = 255
"""Among a pile's side cards, a point that no card stands for."""

# Messages are copied into their parents, so these are shared safely.
_FACE_UP = [[pb.Card(suit=SUIT[card], value=VALUE[card], id=str(place)) for place in DECK] for card in DECK]
_FACE_DOWN = [pb.Card(id=str(place)) for place in DECK]
_NO_CARD = pb.Card()


def face_up(state: pb.State, cards: bytes) -> list[pb.Card]:
    place = state.deck.index
    shown = [_NO_CARD if card == DECLARED_POINT else _FACE_UP[card][place(card)] for card in cards]
    if MATTA in cards and (value := state.matta_value):
        shown[cards.index(MATTA)] = pb.Card(suit=SUIT[MATTA], value=VALUE[MATTA], id=str(place(MATTA)), new_value=value)
    return shown


def is_declared(state: pb.State, seat: int) -> bool:
    return any(declaration.seat == seat for declaration in state.declarations)


def hand_as_seen(state: pb.State, seat: int, viewer: int | None) -> list[pb.Card]:
    if seat == viewer or is_declared(state, seat):
        return face_up(state, state.hands[seat])
    return [_FACE_DOWN[state.deck.index(card)] for card in state.hands[seat]]


def seats_of(state: pb.State, team: int) -> range:
    return range(team, len(state.players), TEAMS)


def deck_group(state: pb.State) -> pb.CardsGroup:
    return pb.CardsGroup(type=pb.GROUP_TYPE_DECK, id=MAIN_DECK, length=state.stock, covered=True)


def table_group(state: pb.State, cards: Iterable[pb.Card] = ()) -> pb.CardsGroup:
    return pb.CardsGroup(type=pb.GROUP_TYPE_TABLE, id=TABLE, length=len(state.table), cards=cards)


def hand_group(state: pb.State, seat: int, cards: Iterable[pb.Card] = ()) -> pb.CardsGroup:
    return pb.CardsGroup(
        type=pb.GROUP_TYPE_HAND,
        id=HANDS[seat],
        length=len(state.hands[seat]),
        owners=[seat],
        covered=not is_declared(state, seat),
        cards=cards,
    )


def pile_group(state: pb.State, team: int, cards: Iterable[pb.Card] = ()) -> pb.CardsGroup:
    return pb.CardsGroup(
        type=pb.GROUP_TYPE_DECK,
        id=PILES[team],
        length=len(state.piles[team]),
        owners=seats_of(state, team),
        covered=True,
        side_cards=face_up(state, state.side_cards[team]),
        cards=cards,
    )


def is_sweep(state: pb.State, take: bytes) -> bool:
    """Whether the play about to be made scores by clearing the table. A deal's last card does not."""
    return 0 < len(take) == len(state.table) and (state.stock > 0 or sum(map(len, state.hands)) > 1)


def legal_plays(state: pb.State, seat: int | None) -> list[pb.LegalPlay]:
    if seat != state.turn or state.HasField("winner"):
        return []
    plays = []
    hand = state.hands[state.turn]
    for card, shown in zip(hand, face_up(state, hand), strict=True):
        takes = rules.takes(VARIANTS[state.variant], state.table, card, state.matta_value)
        for index, take in enumerate(takes or [b""]):
            play = pb.LegalPlay(
                move=pb.HumanPlay(card=shown.id, take=index if take else None),
                card=shown,
                take=face_up(state, take),
                sweep=is_sweep(state, take),
                scripted=script.calls_for(state, card, take, index),
            )
            plays.append(play)
    return plays


def _recent_plays(state: pb.State) -> Iterator[pb.PastPlay]:
    for turn, cards in enumerate(state.recent_plays, start=state.turn - len(state.recent_plays)):
        card, *take = face_up(state, cards)
        yield pb.PastPlay(seat=turn % len(state.hands), card=card, take=take)


def view(state: pb.State, viewer: int | None) -> pb.View:
    over = state.HasField("winner")
    teams = [
        pb.Team(
            players=[state.players[seat] for seat in seats_of(state, team)],
            pile=pile_group(state, team, face_up(state, state.piles[team])),
            total=state.totals[team],
        )
        for team in range(TEAMS)
    ]
    return pb.View(
        variant=state.variant,
        target_score=state.target_score,
        deal=state.deal,
        leader=state.leader,
        turn=None if over else state.turn,
        deck=deck_group(state),
        table=table_group(state, face_up(state, state.table)),
        hands=[hand_group(state, seat, hand_as_seen(state, seat, viewer)) for seat in range(len(state.hands))],
        teams=teams,
        plays=legal_plays(state, viewer),
        declarations=state.declarations,
        last_taker=state.last_taker if state.HasField("last_taker") else None,
        last_deal=state.last_deal if state.HasField("last_deal") else None,
        winner=state.winner if over else None,
        socket_token_hash=state.socket_token_hash.hex(),
        recent_plays=_recent_plays(state),
    )
