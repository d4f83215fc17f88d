"""Matches in which anyone does anything at any time, and what must hold whatever they do."""

import copy
import random

import msgspec
import pytest

from gamehall.api.v1 import match_pb2 as pb
from gamehall.common.refusal import Refusal, Status
from gamehall.conformance.suite import trials
from gamehall.engine.registry import game_names, load_engine
from gamehall.host.live.uptime import recovery
from gamehall.host.match import access
from gamehall.host.match.ranking import side_of
from gamehall.host.match.state import MatchState
from gamehall.host.records import elo
from gamehall.store.base import Rating
from tests.host.refereed import Refereed
from tests.host.tally import Tally, say

PEOPLE = ("ann", "bob", "cy", "di", "ed", "flo", "gus")
STRANGER = "eve"
CLOCKS = [
    {},
    {"bank_ms": 20_000, "increment_ms": 1000},
    *({"per_turn_ms": 8000, "on_timeout": action} for action in pb.TimeoutAction.values()[1:]),
]
STEPS = 90


class BotsPlayOn(Tally):
    name = "bots-play-on"

    def bot_replaces_leaver(self, data):
        return True


def setups():
    for engine in (Tally(), BotsPlayOn()):
        yield from ((engine, say(""), players) for players in (2, 3))
    yield Tally(), say("endless"), 3
    for name in game_names():
        yield from ((trial.engine, trial.options, trial.players) for trial in trials(load_engine(name)))


def stored(state):
    return state.record.SerializeToString(deterministic=True), state.encode_progress()


def values(state):
    plain = msgspec.structs.asdict(state)
    return {name: list(value) if isinstance(value, tuple) else value for name, value in plain.items()} | {
        "table": state.record
    }


class Course(Refereed):
    """It keeps its own account of who has moved and who has left, and checks each step."""

    def __init__(self, engine, options, players, seed):
        self.random = chance = random.Random(seed)
        self.movers, self.leavers, self.restored, self.result = set(), [], False, None
        self.people = PEOPLE[: players + 1]
        by = "" if engine.open_table(options) else chance.choice(["", "ann", "ann"])
        invite_only = chance.random() < 0.5
        named = self.people[: chance.randint(1, min(players, 4)) if invite_only or not by else 1]
        super().__init__(
            engine,
            *named,
            by=by,
            entropy=chance.randbytes(32),
            options=(engine.public_options(copy.copy(options)) if by else options).SerializeToString(),
            player_count=players,
            invite_only=invite_only,
            clock=chance.choice(
                [each for each in CLOCKS if engine.all_bot_levels() or each.get("on_timeout") != pb.TIMEOUT_ACTION_BOT]
            ),
            idle_expiry_seconds=chance.choice([0, 600]),
        )

    def do(self, who="", caller=None, **fields):
        before, was = self.state, MatchState.decode(*stored(self.state))
        try:
            ruling = super().do(who, caller, **fields)
        finally:
            # A refusal, above all, must have touched nothing.
            assert values(before) == values(was)
        if ruling.saved:
            self.note(who, fields, before)
            assert ruling.ends_match == (self.state.table.over and not before.table.over)
            assert values(MatchState.decode(*stored(self.state))) == values(self.state)
            self.check()
        return ruling

    def note(self, who, fields, before):
        if not before.table.running or before.table.open_table:
            return
        seat = self.state.seat_of(who)
        if "play" in fields and who:
            self.movers.add(who)
        elif ("leave" in fields or "drop" in fields) and who not in self.leavers:
            self.leavers.append(who)
        elif "join" in fields and who in self.leavers and not self.match.seats[seat].bot:
            self.leavers.remove(who)

    def check(self):
        state, match = self.state, self.match
        seated = [seat.player_id for seat in match.seats if seat.player_id]
        assert len(set(seated)) == len(seated)
        assert not set(seated) & set(state.record.kicked)
        if self.result or state.table.over:
            result = (match.status, match.end_reason, list(match.rankings), match.unrated, match.ended_ms)
            assert self.result in (None, result)
            assert (state.awaited, state.wake_ms()) == ((), 0)
            if not self.result:
                self.check_result(match)
            self.result = result
        elif state.table.running and not match.open_table:
            assert state.awaited or state.game_deadline_ms
            for number in state.awaited:
                seat = match.seats[number]
                assert not seat.dropped
                assert state.bot_due_ms if seat.bot else not state.record.seats[number].gone
                assert seat.bot or not match.HasField("clock") or 0 < state.due_ms <= self.latest(number)

    def latest(self, seat):
        return max(self.state.deadlines_ms[seat], self.state.record.seats[seat].spared_until_ms)

    def check_result(self, match):
        seats, ranks = match.seats, list(match.rankings)
        if match.status == pb.MATCH_STATUS_CANCELLED:
            assert not (ranks or elo.is_rated(match))
            # Only a backend's expiry may spare someone who has left.
            if self.leavers and self.everyone_moved(match):
                assert not self.state.record.by_player
            return
        assert len(ranks) == len(seats)
        left = [self.state.seat_of(who) for who in self.leavers]
        stayed = [number for number, own in enumerate(self.state.record.seats) if not own.gone]
        assert all(ranks[gone] > ranks[other] for gone in left for other in stayed)
        if match.end_reason == pb.END_REASON_AGREED_DRAW:
            assert all(seats[n].offers_draw and ranks[n] == 1 for n in stayed if seats[n].player_id)
        if not elo.is_rated(match):
            return
        assert self.everyone_moved(match)
        assert not self.restored
        assert match.end_reason != pb.END_REASON_ABORTED
        # Among equals the rankings alone decide, and whatever the ratings were, a win never lowers one.
        changes = [each.rating - elo.FIRST_RATING for each in elo.ratings_after(match, {})]
        assert sum(changes) == pytest.approx(0, abs=1e-9)
        known = {who: Rating(who, "", self.random.uniform(1000, 2000)) for who in PEOPLE}
        for number, after in enumerate(elo.ratings_after(match, known)):
            rivals = [rank for n, rank in enumerate(ranks) if side_of(seats, n) != side_of(seats, number)]
            balance = sum((ranks[number] < rank) - (ranks[number] > rank) for rank in rivals)
            assert (changes[number] > 0, changes[number] < 0) == (balance > 0, balance < 0)
            assert not after.wins or after.rating > known[after.player_id].rating

    def everyone_moved(self, match):
        return all(seat.player_id in self.movers for seat in match.seats if seat.player_id)

    def run(self):
        calm = self.random.choice([0.3, 0.7, 0.9])
        for _ in range(STEPS):
            # Most get as far as everyone's first move, since only then is anything at stake.
            go_on = self.random.random() < (0.93 if self.state.table.unproven and not self.result else calm)
            try:
                self.go_on() if go_on else self.surprise()
            except Refusal as refusal:
                assert refusal.status != Status.INTERNAL
            if self.result and self.random.random() < 0.2:
                break
        assert len(self.notices("ended")) == bool(self.result)
        return self.match

    def go_on(self):
        state, chance = self.state, self.random
        if not state.table.running or (state.table.open_table and chance.random() < 0.2):
            self.do(chance.choice(self.people), join={}, invite=state.record.invite)
        elif state.awaited:
            number = chance.choice(state.awaited)
            if number in state.table.bots:
                self.do(stand_in=number)
            else:
                self.move(self.match.seats[number].player_id)
        else:
            self.wait(5)
            self.move(chance.choice(self.people))

    def move(self, who):
        if moves := self.view(who).legal_moves:
            self.do(who, play={"move": self.random.choice(moves)})

    def surprise(self):
        chance, code = self.random, self.state.record.invite
        who, other, seat = chance.choice(self.people), chance.choice(self.people), chance.randrange(5)
        asks = [
            {"join": {}, "invite": code},
            {"join": {"seat": seat}},
            {"leave": {}},
            {"kick": {"target_id": other}},
            {"kick": {"seat": seat}},
            {"change_seat": seat},
            *({"add_bot": level, "bot_seat": seat} for level in self.engine.bot_levels[:1]),
            {"decline": {}},
            {"draw": chance.random() < 0.8},
            {"claim": {}},
            {"resign": {}},
            {"chat": "hello"},
            {"close": {}},
        ]
        events = [
            *[lambda: self.do(who, **chance.choice(asks))] * 8,
            *[lambda: self.wait(chance.choice([1, 9, 9, 30, 130]))] * 3,
            lambda: self.wait(0 if self.state.table.open_table else 90_000),
            lambda: self.connect(who, chance.choice("ab"), chance.choice(["near", "far"])),
            lambda: self.disconnect(who, chance.choice("ab"), chance.choice(["near", "far"])),
            lambda: self.drop(who),
            lambda: self.leavers or chance.random() < 0.7 or self.do(close={}),
            lambda: [self.do(each, draw=True) for each in list(self.state.table.seats) if each not in self.leavers],
            lambda: self.walk_away_and_be_claimed_against(who),
            lambda: self.lose_a_gateway(),
            lambda: self.suffer_an_outage(restored=chance.random() < 0.2),
            lambda: self.keep_a_stranger_out(chance.choice(asks[1:])),
        ]
        chance.choice(events)()

    def walk_away_and_be_claimed_against(self, claimant):
        for number in self.state.awaited[:1]:
            if who := self.match.seats[number].player_id:
                self.connect(who)
                self.disconnect(who)
        self.wait(self.random.choice([119, 120]))
        self.do(claimant, claim={})

    def lose_a_gateway(self):
        self.conditions = self.conditions._replace(leases={**self.conditions.leases, "far": self.now})
        self.wait(self.conditions.grace_ms / 1000)
        self.conditions = self.conditions._replace(leases={"near": 0})
        self.do(disconnect={"lease": "far"})

    def suffer_an_outage(self, restored):
        lost_ms, before = self.random.choice([2500, 11_000, 10**7]), self.state
        self.now += lost_ms
        self.restored |= restored and not self.result
        asked = recovery(lost_ms, self.now, restored=restored).recover
        if restored:
            asked.skipped, asked.fresh_seed = 2**22, self.random.randbytes(32).hex()
        self.do(recover=asked)
        if not (restored and before.table.open_table):
            assert list(self.state.deadlines_ms) == [each and each + lost_ms for each in before.deadlines_ms]
            assert self.state.table.over == before.table.over

    def keep_a_stranger_out(self, ask):
        if self.match.invite_only:
            with pytest.raises(Refusal) as caught:
                self.do(STRANGER, invite="0" * 32, **ask)
            assert vars(caught.value) == vars(access.match_not_found(self.match.match_id))


@pytest.mark.parametrize("game", ["tally", "bots-play-on", *game_names()])
def test_whatever_happens_a_match_ends_once_and_fairly(game):
    own = [each for each in setups() if each[0].name == game]
    count = 10 if all(engine.open_table(options) for engine, options, _ in own) else 100
    matches = [Course(*own[seed % len(own)], seed).run() for seed in range(count)]
    contests = [match for match in matches if not match.open_table]
    if contests:
        # The courses must have reached what the checks are about.
        rated = {pb.EndReason.Name(match.end_reason) for match in contests if elo.is_rated(match)}
        assert rated >= {f"END_REASON_{each}" for each in ("RESIGNED", "TIMED_OUT", "AGREED_DRAW", "ABANDONED")}
        assert {match.end_reason for match in contests} >= {pb.END_REASON_ABORTED, pb.END_REASON_CLOSED}
