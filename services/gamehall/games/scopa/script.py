"""Plays that a backend fixed beforehand, as State.scripts keeps them."""

from collections.abc import Sequence

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import Invalid
from gamehall.games.scopa.cards import read_card, read_cards

MAX_PLAYS = 400
_END = b"\xff"


def pack(scripts: Sequence[pb.Script], players: int) -> list[bytes]:
    packed: dict[int, bytes] = {}
    for index, script in enumerate(scripts):
        if script.seat in packed:
            raise Invalid("DUPLICATE_SCRIPT", f"seat {script.seat} has two scripts", field="scripts")
        if len(script.plays) > MAX_PLAYS:
            raise Invalid("TOO_LARGE", f"a script may have {MAX_PLAYS} plays", field="scripts")
        plays = (_pack_play(play, f"scripts[{index}].plays[{turn}]") for turn, play in enumerate(script.plays))
        packed[script.seat] = b"".join(plays)
    return [packed.get(seat, b"") for seat in range(players)] if packed else []


def _pack_play(play: pb.ScriptedPlay, field: str) -> bytes:
    card = bytes([read_card(play.card, f"{field}.card")])
    return card + read_cards(play.take, f"{field}.take", card) + _END


def calls_for(state: pb.State, card: int, take: bytes, index: int) -> bool:
    """Whether the script of the seat to play asks for this card with this take, its `index`th."""
    play = state.scripts[state.turn].partition(_END)[0] if state.scripts else b""
    if not play or play[0] != card:
        return False
    return set(play[1:]) == set(take) if play[1:] else index == 0


def advance(state: pb.State) -> None:
    if state.scripts:
        state.scripts[state.turn] = state.scripts[state.turn].partition(_END)[2]
