"""What the benchmarks that compare servers share: their flags, the release, and runs by turns."""

import argparse
import subprocess
import sys
import time
import traceback
from pathlib import Path

import pytest

from benchmarks.speed import harness

RELEASE = "d32a723"


def flags(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=_positive(int), default=3, help="how many runs each median is of")
    parser.add_argument("--seconds", type=_positive(float), default=3, help="how long each timed load lasts")
    parser.add_argument("--matches", type=_positive(int), default=200, help="the main case's; others are in proportion")
    return parser


def flags_with_release(description):
    parser = flags(description)
    parser.add_argument("--release", type=_checkout, metavar="DIR", help=f"an installed checkout of {RELEASE}")
    return parser


def _positive(kind):
    def number(text):
        if not kind(text) > 0:
            raise argparse.ArgumentTypeError("it must be more than 0")
        return kind(text)

    return number


def _checkout(text):
    if not Path(text, ".venv/bin/python").exists():
        raise argparse.ArgumentTypeError(f"{text} has no .venv; run `make dev` there")
    return Path(text).absolute()


def release(asked):
    """The checkout that was named, or else the release from this repository's history, installed once."""
    if asked.release:
        return asked.release
    folder = harness.ROOT / f".bench-{RELEASE}"
    if not (folder / ".venv/installed").exists():
        print(f"Installing the release into {folder}", file=sys.stderr, flush=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=harness.ROOT, stdout=subprocess.PIPE, check=True)
        folder.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        subprocess.run(["make", "--silent", ".venv/installed", f"PYTHON={sys.executable}"], cwd=folder, check=True)
    return folder


def attempt(name, work):
    """What `work` gives, or None after saying why it failed."""
    try:
        return work()
    # The tests' helpers skip when a program is missing.
    except (Exception, pytest.skip.Exception, pytest.fail.Exception) as error:
        traceback.print_exc()
        print(f"{name} cannot be measured: {error}\n", flush=True)
        return None


def alternate(cases, runs):
    """Calls each case in turn, forwards and then backwards. Gives the results of those that never failed, by name."""
    results = {name: [] for name in cases}
    for number in range(runs):
        for name in list(results)[:: -1 if number % 2 else 1]:
            started = time.monotonic()
            if (result := attempt(name, cases[name])) is None:
                del results[name]
            else:
                results[name].append(result)
                print(f"run {number + 1}, {time.monotonic() - started:.0f} s: {name}", file=sys.stderr, flush=True)
    return results


def medians(title, runs):
    """Prints each case's Results as a row, and gives their medians."""
    middles = {name: harness.median(results) for name, results in runs.items()}
    rows = []
    for name, middle in middles.items():
        costs, tails = sorted(each.cpu_us for each in runs[name]), sorted(each.p99_ms for each in runs[name])
        gateway = f"{middle.gateway_us:,.0f}" if middle.gateway_us else ""
        cost = f"{middle.cpu_us:,.0f}", f"{costs[0]:,.0f}-{costs[-1]:,.0f}", gateway
        latency = f"{middle.p50_ms:,.1f}", f"{middle.p99_ms:,.1f}", f"{tails[0]:,.1f}-{tails[-1]:,.1f}"
        circumstances = f"{middle.driver_us:,.0f}", f"{middle.stolen_percent:.1f}%"
        rows.append((name, *cost, f"{middle.moves_per_second:,.0f}", *latency, *circumstances))
    columns = "CPU per move, µs", "Range", "Gateway's", "Moves/s", "p50, ms", "p99, ms", "Range", "Driver's", "Stolen"
    harness.table([title, *columns], rows)
    return middles


def ratio(what, middles, field, names, *, least=None, most=None):
    """The target that one case's figure, divided by another's, is within a bound."""
    wanted = f"≥ {least}" if least else f"≤ {most}"
    if not all(name in middles for name in names):
        return what, "", wanted, None
    above, below = (getattr(middles[name], field) for name in names)
    value = above / below
    return what, f"{value:#.3g}", wanted, value >= least if least else value <= most
