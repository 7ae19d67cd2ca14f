import os
from pathlib import Path

import pytest
import pytest_asyncio

from games.sandbox.process import ProcessRuntime
from tests.games.arena import Arena


@pytest.fixture(scope="session")
def runtime():
    return ProcessRuntime(Path(os.environ["PEER_CACHE"]))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def arena(runtime):
    arena = Arena(runtime)
    yield arena
    arena.close()
