"""The 40-card Italian deck. A card is a number from 0 to 39, and a group of cards is `bytes`."""

from collections.abc import Iterable

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import Invalid

SUITS = ("coins", "cups", "clubs", "swords")
COINS, CUPS = 0, 1
ACE, KING = 1, 10
DECK = bytes(range(40))

SUIT = bytes(card // 10 for card in DECK)
VALUE = bytes(card % 10 + 1 for card in DECK)


def card_of(suit: int, value: int) -> int:
    return 10 * suit + value - 1


SEVEN_OF_COINS = card_of(COINS, 7)
KING_OF_COINS = card_of(COINS, KING)
MATTA = card_of(CUPS, 7)


def name(card: int) -> str:
    return f"the {VALUE[card]} of {SUITS[SUIT[card]]}"


def capture_value(card: int, matta_value: int) -> int:
    """A declared matta keeps the value that it stood for."""
    return matta_value if card == MATTA and matta_value else VALUE[card]


def read_card(card: pb.Card, field: str) -> int:
    if card.suit >= len(SUITS):
        raise Invalid("INVALID_CARD", f"{field} has suit {card.suit}; suits go from 0 to 3", field=field)
    if not ACE <= card.value <= KING:
        raise Invalid("INVALID_CARD", f"{field} has value {card.value}; values go from 1 to 10", field=field)
    return card_of(card.suit, card.value)


def read_cards(cards: Iterable[pb.Card], field: str, elsewhere: bytes = b"") -> bytes:
    """Cards that differ from each other, and from those `elsewhere`."""
    found = bytearray()
    for index, each in enumerate(cards):
        card = read_card(each, f"{field}[{index}]")
        if card in found or card in elsewhere:
            raise Invalid("DUPLICATE_CARD", f"{name(card)} is given twice", field=f"{field}[{index}]")
        found.append(card)
    return bytes(found)
