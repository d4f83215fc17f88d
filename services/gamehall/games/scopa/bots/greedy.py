"""The capture worth most now, or else the safest discard. It remembers no cards."""

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.games.scopa import rules
from gamehall.games.scopa.cards import COINS, DECK, KING_OF_COINS, SEVEN_OF_COINS, SUIT, VALUE, card_of
from gamehall.games.scopa.variants import VARIANTS, Variant

# Roughly the share of a point that each brings.
_ANY_CARD, _COIN = 0.07, 0.15
_FOR_PRIMIERA = {7: 0.25, 6: 0.1, 1: 0.05}


def choose(view: pb.View) -> pb.LegalPlay:
    variant = VARIANTS[view.variant]
    if captures := [play for play in view.plays if play.take]:
        return max(captures, key=lambda play: play.sweep + sum(_worth(variant, c) for c in (play.card, *play.take)))
    return min(view.plays, key=lambda play: _danger(variant, view, play.card))


def _worth(variant: Variant, shown: pb.Card) -> float:
    card = card_of(shown.suit, shown.value)
    point = card == SEVEN_OF_COINS or (variant.re_bello and card == KING_OF_COINS)
    return point + _ANY_CARD + _COIN * (SUIT[card] == COINS) + _FOR_PRIMIERA.get(VALUE[card], 0)


def _danger(variant: Variant, view: pb.View, discard: pb.Card) -> float:
    """What the next player could take after this discard, summed over the cards that they might hold."""
    table = [*view.table.cards, discard]
    values, worths = [card.new_value or card.value for card in table], [_worth(variant, card) for card in table]
    in_sight = {card_of(card.suit, card.value) for card in (*table, *view.hands[view.turn].cards)}
    unseen = [VALUE[card] for card in DECK if card not in in_sight]
    danger = 0.0
    for value in sorted(set(unseen)):
        takes = rules.take_positions(variant, values, value)
        gains = ((len(take) == len(table)) + sum(worths[position] for position in take) for take in takes)
        danger += unseen.count(value) * max(gains, default=0)
    return danger
