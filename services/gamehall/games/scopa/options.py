"""Checks a match's options, and packs them into its first state."""

import hashlib

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import Invalid
from gamehall.games.scopa import script
from gamehall.games.scopa.cards import DECK, read_cards
from gamehall.games.scopa.variants import TEAMS, Variant, variant_named

MAX_TARGET = 500
MAX_DECKS = 32
MIN_TOKEN, MAX_TOKEN = 16, 128


def target_score(variant: Variant, asked: int) -> int:
    if asked > MAX_TARGET:
        raise Invalid("OUT_OF_RANGE", f"target_score may be at most {MAX_TARGET}", field="target_score")
    return asked or variant.target


def player_counts(options: pb.Options) -> list[int]:
    counts = [TEAMS * size for size in variant_named(options.variant).team_sizes]
    highest_seat = max([options.leader, *(each.seat for each in options.scripts)])
    if highest_seat >= counts[-1]:
        raise Invalid("NO_SUCH_SEAT", f"the options name seat {highest_seat}; seats go from 0 to {counts[-1] - 1}")
    first_state(options, counts[-1])
    return [count for count in counts if count > highest_seat]


def first_state(options: pb.Options, players: int) -> pb.State:
    variant = variant_named(options.variant)
    return pb.State(
        variant=variant.key,
        target_score=target_score(variant, options.target_score),
        players=[pb.Player(seat=seat) for seat in range(players)],
        totals=[0] * TEAMS,
        decks=_decks(options),
        scripts=script.pack(options.scripts, players),
        socket_token_hash=_token_hash(options.socket_token),
    )


def _decks(options: pb.Options) -> list[bytes]:
    if len(options.decks) > MAX_DECKS:
        raise Invalid("TOO_LARGE", f"a match may be given {MAX_DECKS} decks", field="decks")
    decks = [read_cards(deck.cards, f"decks[{index}].cards") for index, deck in enumerate(options.decks)]
    for index, deck in enumerate(decks):
        if len(deck) != len(DECK):
            raise Invalid("INVALID_DECK", f"decks[{index}] has {len(deck)} cards, not {len(DECK)}", field="decks")
    return decks


def _token_hash(token: str) -> bytes:
    if not token:
        return b""
    if not MIN_TOKEN <= len(token.strip()) <= MAX_TOKEN:
        message = f"socket_token takes {MIN_TOKEN} to {MAX_TOKEN} random characters"
        raise Invalid("INVALID_SOCKET_TOKEN", message, field="socket_token")
    return hashlib.sha256(token.strip().encode()).digest()
