"""Keeps every test on loopback, under a cap on memory, and out of the developer's own profile."""

import asyncio
import gc
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from platformdirs import user_cache_dir

from games.sandbox.process import ProcessRuntime
from page.build import PAGE, build_all, build_page, install_packages
from peer.net.udp import EventLoop
from tests.forks import forking
from tests.peers import Peers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("PEER_", "MATCHMAKER_"))]:
    del os.environ[name]
# Tests start hundreds of processes, and each would otherwise compile every module anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["PEER_INTERFACE"] = "127.0.0.1"
os.environ["MATCHMAKER_STUN"] = "off"
# The sandbox takes a while to build, so all tests, runs and checkouts share the images.
os.environ["PEER_CACHE"] = user_cache_dir("peerlobby-tests", appauthor=False)

if sys.platform == "linux":
    import resource

    # Every process that a test starts inherits this. Not RLIMIT_AS: wasmtime reserves more than it uses.
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, resource.getrlimit(resource.RLIMIT_DATA)[1]))

if sys.platform == "win32":

    def pytest_asyncio_loop_factories():
        """There, a peer's event loop is not asyncio's usual one."""
        return {"windows": EventLoop}


def pytest_sessionstart():
    """Before the workers start, so that no test's patience is spent on it."""
    install_packages(for_checks=True)
    build_page()
    asyncio.run(ProcessRuntime(Path(os.environ["PEER_CACHE"])).build())


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Every worker imports every test. The collector would search all of that, again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(10_000)
        gc.enable()


def pytest_collection_modifyitems(items):
    """The tests that need extra time start first, or the run would end with one worker busy."""
    items.sort(key=lambda item: not item.get_closest_marker("timeout"))


@pytest.fixture(scope="session", autouse=True)
def fork_servers():
    with forking() if sys.platform == "linux" else nullcontext():
        yield


@pytest.fixture(scope="session")
def built_tab():
    """Any change to a player's Python makes this stale, so it is built only for the tests that need it."""
    with FileLock(PAGE / "node_modules" / ".tab.lock"):
        build_all()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PEER_HOME", str(tmp_path / "home"))


@pytest.fixture
def peer(tmp_path):
    with Peers(tmp_path) as peers:
        yield peers
