"""Every committed sample of a store still opens, shows what it showed, and plays on."""

import gzip
import json
import time

import pytest

from gamehall.api.v1.match_pb2 import MATCH_STATUS_FINISHED
from tests.store.make_samples import PLAYERS, SAMPLES, hosting, play_on, seen_by

NAMES = sorted(path.name for path in SAMPLES.iterdir())
YEAR_NS = 365 * 86_400 * 10**9


def unpacked(name, file):
    return gzip.decompress((SAMPLES / name / file).read_bytes())


def as_far_as(known, actual):
    """`actual` without the fields that have been added since."""
    if isinstance(known, dict) and isinstance(actual, dict):
        return {key: as_far_as(value, actual.get(key)) for key, value in known.items()}
    if isinstance(known, list) and isinstance(actual, list) and len(known) == len(actual):
        return list(map(as_far_as, known, actual))
    return actual


@pytest.fixture(
    scope="module", params=[(name, kind) for name in NAMES for kind in ("sqlite", "postgres")], ids="-".join
)
def sample(request, tmp_path_factory):
    (name, kind), data, url = request.param, tmp_path_factory.mktemp("sample"), None
    if kind == "postgres":
        postgres = request.getfixturevalue("postgres")
        url = postgres.new_database()
        postgres.run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url, input=unpacked(name, "postgres.sql.gz"))
    else:
        for game in PLAYERS:
            (data / f"{game}.sqlite").write_bytes(unpacked(name, f"{game}.sqlite.gz"))
    return data, url, json.loads(unpacked(name, "expected.json.gz"))[kind]


async def sit_down_again(backend):
    """The table goes on by itself, and its first step clears the seats of those who have been away."""

    # A command is judged only after whatever is overdue.
    await backend.SendChat(match_id="running", text="We are open again")
    for player in PLAYERS["threecards"]:
        await backend.JoinMatch(match_id="running", player_id=player)


@pytest.mark.parametrize("game", PLAYERS)
async def test_a_sample_opens_and_plays_on(sample, game, monkeypatch):
    # A new sample must meet what an old one will, such as seats that have long been idle.
    monkeypatch.setattr(time, "time_ns", lambda now=time.time_ns: now() + YEAR_NS)
    data, url, expected = sample
    async with hosting(game, data, url) as backend:
        if game == "threecards":
            await sit_down_again(backend)
        listed = (await backend.ListMatches(player_id="ann")).matches
        assert [match.match_id for match in listed] == ["running", "ended"]
        assert listed[1].status >= MATCH_STATUS_FINISHED
        for match_id, known in expected[game].items():
            for player, then in known["audiences"].items():
                now = await seen_by(backend, match_id, player)
                if (game, match_id) == ("threecards", "running"):
                    # Its rounds go on by themselves.
                    then, now = then["events"], now["events"][: len(then["events"])]
                assert as_far_as(then, now) == then
            request = {**known["request"], "move": bytes.fromhex(known["request"]["move"])}
            assert (await backend.Play(match_id=match_id, **request)).revision == known["revision"]
        _, answer = await play_on(backend, "running", PLAYERS[game], 12, "later")
        assert answer.revision > expected[game]["running"]["revision"]
