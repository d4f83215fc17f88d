"""What the seat to play knows, and the hands that the others may hold."""

from collections.abc import Iterable, Iterator

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import RandomStream
from gamehall.games.scopa import rules
from gamehall.games.scopa.cards import DECK, capture_value, card_of
from gamehall.games.scopa.variants import TEAMS, VARIANTS

# In one guess out of this many, a player who discarded may have been able to capture.
_DOUBT_EVERY = 8


def visible(cards: Iterable[pb.Card]) -> bytes:
    return bytes([card_of(card.suit, card.value) for card in cards if card.value])


class Knowledge:
    """Seats are counted from ours, so the even ones are our team. So is the first of each pair."""

    def __init__(self, view: pb.View) -> None:
        self.variant = VARIANTS[view.variant]
        seats = [(view.turn + offset) % len(view.hands) for offset in range(len(view.hands))]
        teams = [view.teams[seat % TEAMS] for seat in seats[:TEAMS]]
        self.table = visible(view.table.cards)
        self.hands = [visible(view.hands[seat].cards) for seat in seats]
        self.hand_sizes = [view.hands[seat].length for seat in seats]
        self.piles = [visible(team.pile.cards) for team in teams]
        self.stock = view.deck.length
        self.we_took_last = view.HasField("last_taker") and (view.last_taker - view.turn) % TEAMS == 0
        self.unseen = DECK.translate(None, b"".join([self.table, *self.hands, *self.piles]))

        groups = (view.table, *view.hands, *(team.pile for team in teams))
        matta_value = max(card.new_value for group in groups for card in group.cards)
        self.values = bytes(capture_value(card, matta_value) for card in DECK).ljust(256)
        """Each card's value in captures, fit for bytes.translate."""
        self._unlikely = [self._would_have_captured(view, seat) if seat != view.turn else b"" for seat in seats]

    def _would_have_captured(self, view: pb.View, seat: int) -> bytes:
        """The unseen cards that could have captured when this seat, with its present hand, discarded."""
        table, values = self.table, set[int]()
        untried = set(self.unseen.translate(self.values))
        for play in reversed(view.recent_plays):
            table = table.replace(visible([play.card]), b"") + visible(play.take)
            if play.seat == seat and not play.take:
                on_table = table.translate(self.values)
                values |= {value for value in untried - values if rules.take_positions(self.variant, on_table, value)}
        return bytes([card for card in self.unseen if self.values[card] in values])

    def guesses(self, random: RandomStream) -> Iterator[list[bytes]]:
        """Everyone's hands, again and again. Each shuffle is dealt right through, so no card is left out."""
        missing = [size - len(hand) for size, hand in zip(self.hand_sizes, self.hands, strict=True)]
        order, count = bytearray(self.unseen), 0
        while True:
            random.shuffle(order)
            step = max(*missing, 1)
            for start in range(0, max(len(order) - step + 1, 1), step):
                count += 1
                pool, hands = bytes(order[start:] + order[:start]), self.hands.copy()
                for seat, size in enumerate(missing):
                    if size:
                        likely = pool.translate(None, self._unlikely[seat]) if count % _DOUBT_EVERY else pool
                        hands[seat] = (likely + pool.translate(None, likely))[:size]
                        pool = pool.translate(None, hands[seat])
                yield hands
