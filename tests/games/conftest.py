import os
from pathlib import Path

import pytest
import pytest_asyncio

from tests.games.arena import Arena


@pytest.fixture(scope="session")
def cache():
    return Path(os.environ["PEER_CACHE"])


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def arena(cache):
    arena = Arena(cache)
    yield arena
    arena.close()
