"""Determinized Monte Carlo search.

Each candidate is played out against the same guesses at the hidden hands, to the end of the hands
in play. In a playout nobody looks at another's cards: each takes the most that they can, less what
they leave for the next player. Once no card is hidden, the rest of the deal is played by minimax.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

from gamehall.api.scopa.v1 import scopa_pb2 as pb
from gamehall.engine import RandomStream
from gamehall.games.scopa import rules, scoring
from gamehall.games.scopa.bots.knowledge import Knowledge, visible
from gamehall.games.scopa.bots.worth import card_worths
from gamehall.games.scopa.cards import ACE, DECK, KING
from gamehall.games.scopa.variants import VARIANTS

BUDGET = 7000
"""Units of work for one move. Bots have no clock, so the search counts its steps instead."""
MAX_GUESSES = 240
MAX_CANDIDATES = 6
HORIZON = 8
"""The most plays that a playout looks ahead, unless the end of the deal is nearly as close."""
CAUTION = 0.8
"""How much a playout's players fear what they leave, against what they take now."""
LEAF = 0.6
"""The share of the next player's expected capture that counts at the end of a playout."""

_ONE = [bytes([card]) for card in DECK]


class Option(NamedTuple):
    """What playing a card does."""

    appeal: float
    gain: float
    """The worth of what it captures, with a point for a sweep."""
    table: bytes
    captured: bytes
    card: bytes


def choose(view: pb.View, random: RandomStream) -> pb.LegalPlay:
    plays = view.plays
    if len(plays) == 1:
        return plays[0]
    search = _Search(Knowledge(view))
    options = [search.option(0, search.table, visible([play.card])[0], visible(play.take)) for play in plays]
    candidates = sorted(options, key=lambda option: -option.appeal)[:MAX_CANDIDATES]
    values = search.values(candidates, random)
    return plays[options.index(candidates[values.index(max(values))])]


@lru_cache(maxsize=8192)
def _takes_by_value(variant: str, table: bytes) -> dict[int, tuple[bytes, ...]]:
    """As positions on the table. Plain tuples of bytes keep this cache out of the garbage collector's way."""
    found = ((value, rules.take_positions(VARIANTS[variant], table, value)) for value in range(ACE, KING + 1))
    return {value: tuple(map(bytes, takes)) for value, takes in found if takes}


class _Outlook:
    """The cards that one team fears: those that it cannot see."""

    def __init__(self, unseen: bytes, known: Knowledge, worths: list[float]) -> None:
        self.counts, self.worths = [0] * (KING + 1), [0.0] * (KING + 1)
        for card in unseen:
            self.counts[known.values[card]] += 1
        for card in unseen:
            self.worths[known.values[card]] += worths[card] / self.counts[known.values[card]]
        held = min(max(known.hand_sizes[1], 2), len(unseen))
        self.holds_none = [
            comb(len(unseen) - count, held) / comb(len(unseen), held) for count in range(len(unseen) + 1)
        ]
        """The chance that a hand holds none of so many cards."""
        self.risks: dict[bytes, float] = {b"": 0}
        self.options: dict[bytes, dict[int, Option]] = {}


class _Search:
    def __init__(self, known: Knowledge) -> None:
        self._known = known
        self._value = known.values.__getitem__
        self._worths = card_worths(known.variant, *known.piles)
        hidden_from_us = known.unseen + b"".join(known.hands[1:])
        self._outlooks = [
            _Outlook(pool, known, self._worths) for pool in (hidden_from_us, hidden_from_us + known.hands[0])
        ]
        self._captures: dict[bytes, dict[int, tuple[float, bytes]]] = {}
        self._leads: dict[frozenset[int], int] = {}
        self._work = 0
        self._plays_left = sum(known.hand_sizes)
        self._to_the_end = not known.stock and self._plays_left <= HORIZON + 4
        self.table = bytes(sorted(known.table, key=self._value))

    def values(self, candidates: list[Option], random: RandomStream) -> list[float]:
        known = self._known
        if not known.stock and len(known.hands) == 2:
            hands = [known.hands[0], known.hands[1] or known.unseen]
            return [self._solve(option, hands, 0, b"", known.we_took_last) for option in candidates]
        totals = [0.0] * len(candidates)
        tried: dict[bytes, list[float]] = {}
        for count, hands in enumerate(known.guesses(random), start=1):
            key = b"".join([bytes(sorted(hand)) for hand in hands])
            if key not in tried:
                tried[key] = [self._play_out(option, hands.copy()) for option in candidates]
            totals = [total + value for total, value in zip(totals, tried[key], strict=True)]
            self._work += 8 * len(hands)
            if self._work > BUDGET or count == MAX_GUESSES:
                break
        return totals

    def option(self, team: int, table: bytes, card: int, take: bytes) -> Option:
        played = _ONE[card]
        if not take:
            after = bytes(sorted(table + played, key=self._value))
            return Option(-CAUTION * self._risk(team, after), 0, after, b"", played)
        after = table.translate(None, take)
        gain = sum(map(self._worths.__getitem__, take + played)) + (not after)
        return Option(gain - CAUTION * self._risk(team, after), gain, after, take + played, played)

    def _play_out(self, option: Option, hands: list[bytes]) -> float:
        """Our lead after making this play and carrying on."""
        players, outlooks, to_the_end = len(hands), self._outlooks, self._to_the_end
        plays = self._plays_left if to_the_end else min(self._plays_left, HORIZON)
        lead, sweeps, ours, we_took_last, seat = 0.0, 0, b"", self._known.we_took_last, 0
        for turn in range(1, plays + 1):
            _, gain, table, captured, card = option
            hands[seat] = hands[seat].replace(card, b"")
            if captured:
                we_took_last = not seat & 1
                sign = 1 if we_took_last else -1
                lead += sign * gain
                if to_the_end:
                    ours += captured if we_took_last else b""
                    sweeps += sign * (not table and turn < plays)
            if turn < plays:
                seat = turn % players
                options = outlooks[seat & 1].options.setdefault(table, {})
                option = max([options.get(each) or self._best_option(seat & 1, table, each) for each in hands[seat]])
                self._work += 2 + len(hands[seat]) // 3
        if to_the_end:
            return sweeps + self._final_lead(ours + table if we_took_last else ours)
        return lead + LEAF * (-self._risk(0, table) if plays & 1 else self._risk(1, table))

    def _solve(self, option: Option, hands: list[bytes], team: int, ours: bytes, we_took_last: bool) -> float:
        """Our lead at the end of the deal, if both players do their best after this play."""
        _, _, table, captured, card = option
        hands = [hand.replace(card, b"") for hand in hands]
        if captured:
            we_took_last = team == 0
            ours += captured if we_took_last else b""
        if not any(hands):
            return self._final_lead(ours + table if we_took_last else ours)
        takes = _takes_by_value(self._known.variant.key, table.translate(self._known.values))
        replies = [
            self.option(1 - team, table, each, bytes([table[position] for position in take]))
            for each in hands[1 - team]
            for take in takes.get(self._value(each), [b""])
        ]
        # Only a freak table has so many takes that the budget matters here.
        replies = sorted(replies, reverse=True)[: MAX_CANDIDATES if self._work < BUDGET else 1]
        self._work += 6 * len(replies)
        leads = [self._solve(reply, hands, 1 - team, ours, we_took_last) for reply in replies]
        return max(leads) - (not table) if team else min(leads) + (not table)

    def _final_lead(self, captured: bytes) -> int:
        key = frozenset(captured)
        if key not in self._leads:
            pile = self._known.piles[0] + captured
            self._leads[key] = scoring.lead(self._known.variant, pile, DECK.translate(None, pile))
            self._work += 60
        return self._leads[key]

    def _best_option(self, team: int, table: bytes, card: int) -> Option:
        _, positions = self._best_captures(table).get(self._value(card), (0, b""))
        option = self.option(team, table, card, bytes([table[position] for position in positions]))
        self._outlooks[team].options[table][card] = option
        self._work += 4
        return option

    def _best_captures(self, table: bytes) -> dict[int, tuple[float, bytes]]:
        """For each value that captures, its richest take and what that is worth."""
        best = self._captures.get(table)
        if best is None:
            self._captures[table] = best = {}
            worths, size = [self._worths[card] for card in table], len(table)
            for value, takes in _takes_by_value(self._known.variant.key, table.translate(self._known.values)).items():
                most = -1.0
                for take in takes:
                    gain = 1.0 if len(take) == size else 0.0
                    for position in take:
                        gain += worths[position]
                    if gain > most:
                        most, best[value] = gain, (gain, take)
                self._work += len(takes)
        return best

    def _risk(self, team: int, table: bytes) -> float:
        """What a team expects the next player to capture from this table."""
        outlook = self._outlooks[team]
        risk = outlook.risks.get(table)
        if risk is None:
            counts, worths, holds_none = outlook.counts, outlook.worths, outlook.holds_none
            threats = [(gain + worths[value], counts[value]) for value, (gain, _) in self._best_captures(table).items()]
            risk, better = 0.0, 0
            for gain, count in sorted(threats, reverse=True):
                risk += gain * (holds_none[better] - holds_none[better + count])
                better += count
            outlook.risks[table] = risk
            self._work += 5
        return risk
