"""The rules of the contract, each checked on one random game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from google.protobuf.empty_pb2 import Empty

from gamehall.api.v1.actions_pb2 import Action
from gamehall.conformance import leaks
from gamehall.conformance.playthrough import Breach, Data, Position, Trial, encoded, move_action, play, restored
from gamehall.engine import AnyEngine, RandomStream, Refusal

__all__ = ["RULES", "Breach", "Trial", "check", "trials"]

SAMPLED_POSITIONS = 40
SAMPLED_MOVES = 120
PROBES = 4


@dataclass(frozen=True)
class Run:
    """One random game of a trial."""

    trial: Trial
    seed: str

    def random(self, purpose: str) -> RandomStream:
        return RandomStream.from_seed(self.seed, purpose)

    @cached_property
    def positions(self) -> list[Position]:
        return list(play(self.trial, self.trial.start(self.seed), self.random("play")))

    @cached_property
    def moves(self) -> list[bytes]:
        return [b"", *(action.move for _, action in self.positions if action and action.HasField("move"))]

    def sample(self, count: int = SAMPLED_POSITIONS) -> list[Position]:
        """The opening, where games differ most, and positions from all through."""
        opening, rest = self.positions[: count // 4], self.positions[count // 4 :]
        self.random("sample").shuffle(rest)
        return [*opening, *rest][:count]

    def live(self) -> Data:
        """The same game, played in memory without ever being stored."""
        engine, data = self.trial.engine, self.trial.start(self.seed)
        for before, action in self.positions:
            if action is not None and engine.to_save(engine.perform(before.copy(), action)) is not None:
                data = engine.perform(data, action)
        return data


def random_play_ends(run: Run) -> None:
    engine, last = run.trial.engine, run.positions[-1].data
    if engine.ended(last):
        if engine.current_player(last):
            raise Breach("current_player names a seat after the game has ended")
        if not len(engine.scores(last)) == len(engine.rankings(last)) == run.trial.players:
            raise Breach("scores and rankings must have one entry for each seat")
        if min(engine.rankings(last)) != 1:
            raise Breach("rankings must give the winner rank 1")


def same_seed_same_events(run: Run) -> None:
    engine, first = run.trial.engine, run.live()
    for name, second in (("move", run.live()), ("replay", engine.replay(first))):
        for audience in run.trial.audiences:
            if engine.log_slice(first, audience) != engine.log_slice(second, audience):
                raise Breach(f"{name} gave other events for the same seed and moves")
        if first.state != second.state:
            raise Breach(f"{name} gave another state for the same seed and moves")


def refused_move_changes_nothing(run: Run) -> None:
    engine, random = run.trial.engine, run.random("refusals")
    for data, _ in run.sample():
        for seat in run.trial.seats:
            for move in [b"", *(random.choice(run.moves) for _ in range(PROBES))]:
                attempt = data.copy()
                try:
                    engine.perform(attempt, Action(at_ms=data.now, seat=seat, move=move))
                except Refusal as refusal:
                    if attempt.state != data.state or attempt.log or attempt.chat:
                        raise Breach(f"move changed the game before refusing with {refusal.code}") from None


def offered_moves_are_accepted(run: Run) -> None:
    engine, random = run.trial.engine, run.random("offers")
    for data, _ in run.sample():
        for seat in run.trial.seats:
            moves = list(engine.legal_moves(data, seat))
            if not moves and seat in engine.current_player(data):
                raise Breach(f"legal_moves offers nothing to seat {seat}, whose turn it is")
            random.shuffle(moves)
            for move in moves[:SAMPLED_MOVES]:
                _expect_accepted(engine, data, move_action(data, seat, move), "legal_moves offered")


def snapshot_plus_tail_is_live_state(run: Run) -> None:
    engine, live = run.trial.engine, run.live()
    last = run.positions[-1].data
    if last.state != live.state or engine.log_length(last) != engine.log_length(live):
        raise Breach("a game restored before every move differs from one kept in memory")
    index = run.random("snapshot").below(len(run.positions))
    data = run.positions[index].data
    for _, action in run.positions[index:]:
        if action is not None:
            data = engine.to_save(engine.perform(data.copy(), action)) or data
    if data.state != live.state:
        raise Breach(f"the snapshot before move {index} plus the later moves differs from the live state")


def hidden_things_stay_hidden(run: Run) -> None:
    random = run.random("leaks")
    for position in run.sample():
        probes = [random.choice(run.moves) for _ in range(PROBES)]
        if position.action is not None:
            probes.append(position.action.move)
        leaks.check_position(run.trial, position, probes, random)


def dropped_player_is_never_current(run: Run) -> None:
    trial, engine, random = run.trial, run.trial.engine, run.random("drops")
    if trial.open_table:
        # Its seats outlive their players, and the host waits for no empty seat.
        return
    for data, action in run.sample(4):
        if action is not None:
            seat = random.choice(engine.current_player(data) or trial.seats)
            dropped = engine.perform(data.copy(), Action(at_ms=data.now, seat=seat, drop_player=Empty()))
            if any(seat in engine.current_player(later) for later, _ in play(trial, dropped, random)):
                raise Breach(f"drop_player left seat {seat} as a current player")


def bots_and_default_moves_are_legal(run: Run) -> None:
    engine, random = run.trial.engine, run.random("bots")
    for data, _ in run.sample(8):
        for seat in engine.current_player(data):
            _expect_accepted(engine, data, Action(at_ms=data.now, seat=seat, time_out=Empty()), "time_out made")
            for level in engine.bot_levels:
                move = engine.bot_move(engine.strip_secret(data, seat), seat, level, random)
                _expect_accepted(engine, data, move_action(data, seat, move), f"bot_move ({level}) chose")


def _expect_accepted(engine: AnyEngine, data: Data, action: Action, source: str) -> None:
    try:
        encoded(engine.perform(restored(engine, data), action).state)
    except Refusal as refusal:
        raise Breach(f"{source} a move that was refused: {refusal.code}, {refusal.message}") from None


RULES: dict[str, Callable[[Run], None]] = {
    rule.__name__: rule
    for rule in (
        random_play_ends,
        same_seed_same_events,
        refused_move_changes_nothing,
        offered_moves_are_accepted,
        snapshot_plus_tail_is_live_state,
        hidden_things_stay_hidden,
        dropped_player_is_never_current,
        bots_and_default_moves_are_legal,
    )
}


def trials(engine: AnyEngine) -> list[Trial]:
    return [
        Trial(engine, options, players)
        for options in engine.trial_options()
        for players in engine.player_counts(options)
    ]


def check(trial: Trial, seed: str) -> dict[str, Breach]:
    """Play one game, and give the rules that it broke."""
    run, breaches = Run(trial, seed), {}
    for name, rule in RULES.items():
        try:
            rule(run)
        except Breach as breach:
            breaches[name] = breach
    return breaches
