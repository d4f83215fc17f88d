"""docs/deployment.md names every setting, no other, and the defaults and limits that the code has."""

import importlib
import re

import pytest
from pydantic_settings import BaseSettings

from tests.deploy.image import ROOT

PAGE = (ROOT / "docs/deployment.md").read_text()
NAME = re.compile(r"GAMEHALL_[A-Z_]*[A-Z]\b")
# What `serve` tells its children.
INTERNAL = {"GAMEHALL_SUPERVISED"}
SOURCES = {
    ".".join(path.relative_to(ROOT / root).with_suffix("").parts): path.read_text()
    for root in ("protos", "services", "gateway")
    for path in (ROOT / root).glob("gamehall/**/*.py")
}
ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in PAGE.splitlines() if line.startswith("|")]
DOCUMENTED = {name: row[1] for row in ROWS if row[0].startswith("`GAMEHALL_") for name in NAME.findall(row[0])}

LIMITS = {
    "A JSON body or frame": "gateway.json_input.MAX_JSON_BYTES",
    "JSON nesting": "gateway.json_input.MAX_DEPTH",
    "A WebSocket frame": "gateway.sockets.MAX_FRAME_BYTES",
    "A token": "gateway.tokens.MAX_TOKEN",
    "A player's id": "api.text.MAX_PLAYER_ID",
    "A player's name": "api.text.MAX_PLAYER_NAME",
    "A move's id": "host.plays.MAX_MOVE_ID",
    "A line of chat": "host.step.MAX_CHAT",
    "A move, or a change of settings": "host.plays.MAX_MOVE_BYTES",
    "A match's options": "host.creation.MAX_OPTIONS_BYTES",
    "A match's expansions": "host.creation.MAX_EXPANSIONS",
    "A bot's delay": "host.creation.MAX_BOT_DELAY_MS",
    "A match waiting for players": "host.creation.WAITING_EXPIRY_SECONDS",
    "Timeouts in a match that is no open table": "host.referee.MAX_TIMEOUTS",
    "A move, options or settings sent to the stateless engine service": "host.stateless.MAX_PAYLOAD_BYTES",
    "A game's data in the stateless engine service": "host.stateless.MAX_DATA_BYTES",
    "A page of a replay": "host.replay.MAX_STEPS",
    "A match that can be replayed": "host.replay.MAX_COMMANDS",
    "Replays waiting in a service": "host.replay.MAX_WAITING",
    "A leaderboard": "host.results.MAX_ENTRIES",
    "Commands waiting for one match": "host.runner.MAX_QUEUE",
    "Requests waiting for one game, per gateway": "gateway.upstream.MAX_OPEN_CALLS",
    "Watches of one replica, per gateway": "host.link.MAX_WATCHES",
    "Unanswered requests on a socket": "gateway.sockets.MAX_UNANSWERED",
}


def declared_defaults():
    """The fields of every settings class."""
    return {
        f"{kind.model_config['env_prefix']}{name.upper()}": field.default
        for module, source in SOURCES.items()
        if "pydantic_settings" in source
        for kind in vars(importlib.import_module(module)).values()
        if isinstance(kind, type) and issubclass(kind, BaseSettings)
        for name, field in kind.model_fields.items()
    }


def named_in_source():
    """Variables that the code reads by name. A prefix, which others only begin with, is not one."""
    names = {name for source in SOURCES.values() for name in re.findall(rf'"({NAME.pattern})"', source)}
    return names - INTERNAL - {"GAMEHALL_TLS"}


def test_the_page_has_a_row_for_every_setting_and_for_no_other():
    assert set(DOCUMENTED) == set(declared_defaults()) | named_in_source()


def test_no_page_or_deployment_file_names_a_setting_that_does_not_exist():
    files = [ROOT / "README.md", ROOT / "docker-compose.yml", *ROOT.glob("docs/*.md"), *ROOT.glob("deploy/**/*")]
    unknown = {
        (path.name, name)
        for path in filter(lambda path: path.is_file(), files)
        for name in re.findall(rf"{NAME.pattern}", path.read_text())
        if name not in DOCUMENTED
    }
    assert unknown == set()


def test_the_page_gives_the_true_defaults():
    def written(default):
        if isinstance(default, bool):
            return "`on`" if default else "`off`"
        return f"{default:,}" if isinstance(default, int | float) else f"`{default}`"

    expected = {name: written(default) for name, default in declared_defaults().items() if default not in (None, "")}
    expected |= {name: text.replace(",", "") for name, text in expected.items() if name.endswith("_PORT")}
    assert {name: DOCUMENTED.get(name) for name in expected} == expected


@pytest.mark.parametrize(("what", "constant"), LIMITS.items())
def test_the_page_gives_the_true_limit(what, constant):
    module, _, name = f"gamehall.{constant}".rpartition(".")
    (written,) = [row[1] for row in ROWS if row[0] == what]
    assert written.split()[0] == f"{getattr(importlib.import_module(module), name):,}"
