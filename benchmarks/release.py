"""The main case of benchmarks.peers, beside the release.

A shared machine's speed drifts by more than the two differ. So both servers stay up, and take short turns.
"""

import contextlib
import statistics
from functools import partial

from benchmarks.speed import comparing, harness
from benchmarks.speed.harness import SATURATION

OURS, RELEASED = "gamehall", "gamehall 0.1.0"
MOST, TURNS = 0.85, 6
# Whole seconds, since the lobby hears of each match once a second.
TURN_SECONDS = 2


def take_turn(server, ask):
    server.settle()
    return harness.measure(server, ask, SATURATION, TURN_SECONDS)


def one_run(asked):
    """Gives each server's Results, turn by turn. Matches end in the course of it, and others begin."""
    with contextlib.ExitStack() as stack:
        sides = {}
        for name, checkout in ((OURS, None), (RELEASED, comparing.release(asked))):
            server = stack.enter_context(harness.gamehall(checkout=checkout))
            ask = stack.enter_context(harness.driver())
            harness.seat(server, ask, "clocked", [harness.phase(SATURATION, TURNS * TURN_SECONDS)], asked.matches)
            ask("play", rate=SATURATION, seconds=1)
            sides[name] = partial(take_turn, server, ask)
        return comparing.alternate(sides, TURNS)


def main():
    asked = comparing.flags_with_release(__doc__).parse_args()
    harness.install_node_packages()
    runs = [one_run(asked) for _ in range(asked.runs)]
    turns = {name: [turn for run in runs for turn in run[name]] for name in (OURS, RELEASED)}
    comparing.medians(f"At saturation, {len(turns[OURS])} turns each", turns)
    ratios = [ours.cpu_us / theirs.cpu_us for ours, theirs in zip(*turns.values(), strict=True)]
    low, middle, high = statistics.quantiles(ratios, n=4)
    measured = f"{middle:.3f} (quartiles {low:.2f} and {high:.2f})"
    harness.conclude(
        [("CPU per move ÷ the release's in the same pair of turns", measured, f"≤ {MOST}", middle <= MOST)]
    )


if __name__ == "__main__":
    main()
