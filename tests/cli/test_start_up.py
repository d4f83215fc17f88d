import re
import socket
import sqlite3

import psutil
import pytest

from gamehall.engine.registry import game_names
from tests.support.servers import Serve, environment, free_ports, http_status, run_gamehall, wait_until


def failure(folder, *arguments, **settings):
    """The one line with which start-up stops."""
    done = run_gamehall(*arguments, cwd=folder, env=environment(**settings))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


@pytest.fixture
def serve():
    port = free_ports(10)
    return ["serve", "--port", port, "--grpc-port", port + 1]


@pytest.mark.parametrize(
    "command",
    ["serve --port", "serve --grpc-port", "serve --lobby-port", "gateway --port", "service battleship --grpc-port"],
)
def test_a_port_in_use(tmp_path, command):
    port = free_ports(10)
    with socket.create_server(("127.0.0.1", port)):
        # The default gRPC ports may be lent to another test's client, and start-up would wait for them.
        line = failure(tmp_path, *command.split(), port, port=port + 9, grpc_port=port + 1, lobby_port=port + 8)
    assert f"127.0.0.1:{port}: Address already in use; choose another with {command.split()[-1]}" in line


def test_a_data_folder_that_cannot_be_written(tmp_path, serve):
    (tmp_path / "file").touch()
    line = failure(tmp_path, *serve, "--data", "file/data")
    assert "file/data: Not a directory" in line and "--data" in line


def test_a_data_folder_of_a_newer_format_is_left_as_it_is(tmp_path, serve):
    database = tmp_path / "battleship.sqlite"
    connection = sqlite3.connect(database)
    connection.execute("PRAGMA user_version = 999")
    connection.close()
    before = database.read_bytes()
    assert "battleship.sqlite is in format 999" in failure(tmp_path, *serve, data=tmp_path)
    assert database.read_bytes() == before


def test_a_damaged_data_file(tmp_path):
    (tmp_path / "battleship.sqlite").write_text("These are not the pages that SQLite is looking for. " * 9)
    assert "not a database" in failure(tmp_path, "service", "battleship", data=tmp_path, grpc_port=free_ports())


def test_bad_settings_are_named(tmp_path):
    assert "GAMEHALL_PORT" in failure(tmp_path, "serve", port="eighty")
    assert "--port" in failure(tmp_path, "serve", "--port", 70_000, grpc_port=free_ports(10))
    assert "there is no game 'chess'" in failure(tmp_path, "service", "chess")
    assert "--lobby takes HOST:PORT" in failure(tmp_path, "gateway", "--lobby", "nowhere", port=free_ports())
    assert "--root" in failure(tmp_path, "gateway", "--root", "chess", port=free_ports())
    assert "GAMEHALL_BATTLESHIP_ROOM_SECONDS" in failure(
        tmp_path, "gateway", port=free_ports(), battleship_room_seconds="soon"
    )


def test_a_hall_with_a_grpc_port_of_its_own_finds_its_lobby_a_free_one(tmp_path):
    with Serve(tmp_path, "--game=battleship", lobby_port=None) as server:
        port = int(re.search(r"gRPC lobby +127.0.0.1:(\d+)", server.output())[1])
        listening = [c.laddr.port for c in server.child("lobby").net_connections() if c.status == psutil.CONN_LISTEN]
        assert listening == [port] != [50050]


def test_serve_opens_only_its_ports_restarts_children_and_leaves_nothing_behind(tmp_path):
    with Serve(tmp_path) as server:
        assert server.url in server.output() and server.grpc["battleship"] in server.output()
        assert [http_status(server.url + path) for path in ("/", "/healthz", "/readyz", "/metrics")] == [200] * 4
        supervisor = psutil.Process(server.popen.pid)
        family = [supervisor, *supervisor.children(recursive=True)]
        ports = {c.laddr.port for each in family for c in each.net_connections() if c.status == psutil.CONN_LISTEN}
        addresses = [server.lobby_address, *(server.grpc[game] for game in game_names())]
        assert ports == {server.port, *(int(each.split(":")[1]) for each in addresses)}

        server.child("lobby").kill()
        wait_until(lambda: "lobby exited" in server.output())
        wait_until(lambda: http_status(f"{server.url}/api/v1/lobby/players/nobody") != 503)
        server.child("gateway").kill()
        wait_until(lambda: "gateway exited" in server.output() and http_status(f"{server.url}/readyz") == 200)

        children = supervisor.children(recursive=True)
        supervisor.kill()
        wait_until(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children))
