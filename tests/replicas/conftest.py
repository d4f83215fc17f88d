import pytest

from tests.support.postgres import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server(fsync="off") as server:
        yield server
