import aiohttp
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


@pytest.fixture
async def http():
    responses = []

    class KeptResponse(aiohttp.ClientResponse):
        """Otherwise a socket that a test no longer names is closed by the garbage collector."""

        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            responses.append(self)

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), response_class=KeptResponse) as session:
        yield session
