"""How long `gamehall serve` takes to start, and the memory of all its processes when idle, against the release."""

import statistics
import time
from functools import partial
from typing import NamedTuple

from benchmarks.speed import comparing, harness
from tests.support.servers import GAMEHALL, Serve

MOST = 1.25
IDLE_SECONDS = 2


class Start(NamedTuple):
    first_seconds: float
    """Until it says that it is ready, on an empty data folder."""
    first_mib: float
    again_seconds: float
    again_mib: float


def start_twice(command):
    figures = []
    with harness.scratch() as folder:
        for _ in range(2):
            serve, started = Serve(folder, command=command), time.perf_counter()
            with harness.running(serve):
                figures.append(time.perf_counter() - started)
                time.sleep(IDLE_SECONDS)
                figures.append(harness.Server(serve.port, [serve.popen.pid]).memory() / 2**20)
                serve.terminate()
    return Start(*figures)


def main():
    asked = comparing.flags_with_release(__doc__).parse_args()
    release = [str(comparing.release(asked) / ".venv/bin/python"), *GAMEHALL[1:]]
    cases = {"Today, with the lobby": partial(start_twice, GAMEHALL), "The release": partial(start_twice, release)}
    # A checkout's first start compiles its source.
    comparing.alternate(cases, 1)
    runs = comparing.alternate(cases, asked.runs)
    middles = {name: Start(*map(statistics.median, zip(*each, strict=True))) for name, each in runs.items()}
    harness.table(
        ["All processes", "First start, s", "Idle, MiB", "Restart, s", "Idle, MiB"],
        [(name, *map(format, middle, [".2f", ".0f"] * 2)) for name, middle in middles.items()],
    )
    titles = ["First start", "Idle memory after it", "Restart", "Idle memory after it"]
    harness.conclude(
        [
            comparing.ratio(f"{title}, over the release's", middles, field, list(cases), most=MOST)
            for title, field in zip(titles, Start._fields, strict=True)
        ]
    )


if __name__ == "__main__":
    main()
