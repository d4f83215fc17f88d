"""Checks a saved BLOCKCHAIN round, in the feed's JSON or the native API's, with no server."""

import re
from collections.abc import Iterator
from typing import Any

from gamehall.api.threecards.v1 import cards_pb2 as cards
from gamehall.api.threecards.v1 import records_pb2 as records
from gamehall.engine import Illegal, Invalid, quoted
from gamehall.games.threecards import fairness, hands, rounds

Json = dict[str, Any]

_SIDES = ("LEFT", "RIGHT")
_SHOWN_BY_STEP = {rounds.step_name(plan.code): plan.shows for plan in rounds.STEPS}
_HEX_32_BYTES = re.compile(r"[0-9a-f]{64}")
_PREFIX = re.compile(r"^(CARD_CODE|SEAT_CODE|STEP_CODE|WINNER|PATTERN|WIN_TYPE)_(UNSPECIFIED$)?")


def verify_rounds(document: object) -> list[str]:
    """A line for each round that is over. The document is a round, a frame, a page or a list of them.

    Each is also held to the commitments and cards that the document shows were published earlier.
    """
    try:
        found = list(_rounds_in(document))
        provable = [record for record in found if record.get("fairness")]
        revealed = [record for record in provable if record["fairness"].get("serverSeed")]
        if not found:
            raise Invalid("NOT_A_ROUND", "this holds neither a Three Cards round nor an exported match")
        if not provable:
            raise Invalid("NOT_PROVABLE", "only a THREECARDS_BLOCKCHAIN round has seeds to check")
        for record in provable:
            if _text(record.get("winner")) and not record["fairness"].get("serverSeed"):
                raise _failed(record, "it has a winner, but no server seed")
        if not revealed:
            raise Invalid("NOT_REVEALED", "the server seed is revealed when the round ends; save a later record")
        _check_promises(provable)
        lines = list(dict.fromkeys(map(_verify, revealed)))
        seeds = {_identity(record): record["fairness"]["serverSeed"] for record in revealed}
        for record in provable:
            if not record["fairness"].get("serverSeed") and (seed := seeds.get(_identity(record))):
                _verify(record | {"fairness": record["fairness"] | {"serverSeed": seed}}, running=True)
        return lines
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Invalid("NOT_A_ROUND", "a round's fields are missing or of the wrong type") from None


def _rounds_in(document: Any) -> Iterator[Json]:
    if isinstance(document, list):
        for each in document:
            yield from _rounds_in(each)
    elif isinstance(document, dict):
        if "seats" in document:
            yield document
        else:
            for key in ("round", "rounds", "recent", "view", "events", "event", "game", "feed"):
                yield from _rounds_in(document.get(key))


def _check_promises(provable: list[Json]) -> None:
    promised: dict[tuple[str, int, str], str] = {}
    for record in provable:
        proof, (table, nonce) = record["fairness"], _identity(record)
        for number, what, value in (
            (nonce, "commitment", _text(proof["commitment"])),
            (nonce, "client seed", proof["clientSeed"]),
            (nonce + 1, "commitment", _text(proof.get("nextCommitment"))),
        ):
            if value and promised.setdefault((table, number, what), value) != value:
                raise Illegal("NOT_VERIFIED", f"round {number} fails: its {what} is not the one published earlier")


def _verify(record: Json, *, running: bool = False) -> str:
    proof = record["fairness"]
    seed_hex = _text(proof["serverSeed"]).lower()
    if not _HEX_32_BYTES.fullmatch(seed_hex):
        raise _failed(record, "its server seed is not 32 bytes in hex")
    seed = bytes.fromhex(seed_hex)
    if fairness.commitment(seed) != _text(proof["commitment"]).lower():
        raise _failed(record, "its server seed does not match its commitment")
    if not isinstance(proof["clientSeed"], str):
        raise TypeError
    deal = fairness.deal(seed, proof["clientSeed"], _nonce(record))
    names = [hands.card_name(card) for card in deal]
    steps = record.get("process", [])
    cancelled = record.get("cancel") is True or any(_text(step["code"]) == "ROUND_CANCELED" for step in steps)
    finished = not (cancelled or running)

    seats = _seats(record)
    for side, name in enumerate(_SIDES):
        _compare(record, f"{name}'s hand", _hand(seats[name])["list"], names[side::2], whole=finished)
    for step in steps:
        code = _text(step["code"])
        shown = [card for action in step.get("actions", []) for card in action["cards"]["list"]]
        if shows := _SHOWN_BY_STEP.get(code):
            _compare(record, code, shown, [names[index] for index in shows], whole=True)
        elif any(_text(card["code"]) for card in shown):
            raise _failed(record, f"{quoted(code)} shows a card")

    result = hands.showdown(hands.strength(deal[0::2]), hands.strength(deal[1::2]))
    winner = _text(records.Winner.Name(result.winner))
    claimed = _text(record.get("winner"))
    if claimed != winner and (claimed or finished):
        raise _failed(record, f"its winner is {quoted(claimed)}, but the cards give {winner}")
    for name, strength in zip(_SIDES, (result.left, result.right), strict=True):
        pattern = _text(cards.Pattern.Name(strength.pattern))
        if _text(_hand(seats[name]).get("pattern")) not in ("", pattern):
            raise _failed(record, f"{name}'s hand is a {pattern}, which is not what it says")
    outcome = "cancelled" if cancelled else f"winner {winner}"
    return f"round {_nonce(record)} is verified: LEFT {' '.join(names[0::2])}, RIGHT {' '.join(names[1::2])}, {outcome}"


def _compare(record: Json, where: str, listed: list[Json], dealt: list[str], *, whole: bool) -> None:
    if len(listed) > len(dealt) or (whole and len(listed) < len(dealt)):
        raise _failed(record, f"{where} has {len(listed)} cards, not {len(dealt)}")
    for card, name in zip(listed, dealt, strict=False):
        if (code := _text(card["code"])) != name and (code or whole):
            raise _failed(record, f"{where} has {quoted(code)} where the seeds deal {name}")


def _seats(record: Json) -> Json:
    seats = record["seats"]
    return seats if isinstance(seats, dict) else {_text(seat["code"]): seat for seat in seats}


def _hand(seat: Json) -> Any:
    return seat["cards"]["HAND"] if "cards" in seat else seat["hand"]


def _identity(record: Json) -> tuple[str, int]:
    return record.get("tableCode", ""), _nonce(record)


def _nonce(record: Json) -> int:
    return int(str(record["fairness"]["nonce"]))


def _text(value: Any) -> str:
    """A name as the feed gives it."""
    return _PREFIX.sub("", ("" if value is None else value).strip().upper())


def _failed(record: Json, cause: str) -> Illegal:
    return Illegal("NOT_VERIFIED", f"round {_nonce(record)} fails: {cause}")
