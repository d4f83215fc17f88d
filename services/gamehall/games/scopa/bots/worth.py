"""What each card still in play is worth, given what both teams have captured.

A card's worth is the lead in points that a team gains on average by taking it, when every other
card is as likely to go either way. So a coin is worth nothing once a team has six.
"""

import math
from collections.abc import Iterator

from gamehall.games.scopa.cards import COINS, DECK, KING_OF_COINS, SEVEN_OF_COINS, SUIT, SUITS, VALUE, card_of
from gamehall.games.scopa.scoring import PRIMIERA_POINTS
from gamehall.games.scopa.variants import Variant

_PRIMIERA = [PRIMIERA_POINTS[VALUE[card]] for card in DECK]
# Cards are captured in bunches, so counts spread more widely than coin tosses would.
_CARDS_SPREAD, _COINS_SPREAD = 1.4, 1.15


def card_worths(variant: Variant, ours: bytes, theirs: bytes) -> list[float]:
    left = DECK.translate(None, ours + theirs)
    coins = [sum(SUIT[card] == COINS for card in cards) for cards in (ours, theirs, left)]
    any_card = _slope(len(ours) - len(theirs), _CARDS_SPREAD * math.sqrt(len(left)))
    coin = _slope(coins[0] - coins[1], _COINS_SPREAD * math.sqrt(coins[2]))
    worths = [any_card + coin * (SUIT[card] == COINS) for card in DECK]
    for card, worth in _primiera_worths(ours, theirs, left):
        worths[card] += worth
    for needed, points in _collections(variant):
        missing = [card for card in needed if card in left]
        in_the_running = sum(not any(card in pile for card in needed) for pile in (ours, theirs))
        for card in missing:
            worths[card] += points * in_the_running / 2 ** len(missing)
    return worths


def _slope(lead: float, spread: float) -> float:
    """What one more of lead is worth in a race for one point, whose finish is normally distributed."""
    spread = max(spread, 1)
    return math.sqrt(2 / math.pi) / spread * math.exp(-((lead / spread) ** 2) / 2)


def _collections(variant: Variant) -> Iterator[tuple[list[int], int]]:
    """Cards that score when one team takes them all."""
    yield [SEVEN_OF_COINS], 1
    if variant.re_bello:
        yield [KING_OF_COINS], 1
    if variant.coin_runs:
        for top in range(3, 8):
            yield [card_of(COINS, value) for value in range(1, top + 1)], 3 if top == 3 else 1
        yield [card_of(COINS, value) for value in (8, 9, 10)], 5


def _primiera_worths(ours: bytes, theirs: bytes, left: bytes) -> Iterator[tuple[int, float]]:
    lead = variance = 0.0
    swings = {}
    for suit in range(len(SUITS)):
        we, they = (max((_PRIMIERA[c] for c in pile if SUIT[c] == suit), default=0) for pile in (ours, theirs))
        cards = sorted((card for card in left if SUIT[card] == suit), key=_PRIMIERA.__getitem__)
        points = [_PRIMIERA[card] for card in cards]
        lead += _expected_best(we, points) - _expected_best(they, points)
        for index, card in enumerate(cards):
            others = points[:index] + points[index + 1 :]
            gains = (
                _expected_best(max(best, points[index]), others) - _expected_best(best, others) for best in (we, they)
            )
            swings[card] = sum(gains) / 2
            variance += swings[card] ** 2
    slope = _slope(lead, 1.2 * math.sqrt(variance))
    return ((card, slope * swing) for card, swing in swings.items())


def _expected_best(best: int, ascending: list[int]) -> float:
    """A team's best card of a suit, if it takes each of these with even odds."""
    expected = float(best)
    for points in ascending:
        if points > best:
            expected = (expected + points) / 2
    return expected
