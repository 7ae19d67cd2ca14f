"""Small helpers that tests of every part share."""

import asyncio
import os
import shutil
import socket
import time

import pytest


def require(available, reason):
    """Skip a test whose program or privilege is missing, except in CI, where that is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def require_program(name):
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"]))
    require(path, f"{name} is not installed")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout=20):
    """A long wait looks less often, so that it leaves the CPU to whatever it waits for."""
    began = time.monotonic()
    while not (outcome := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"still false after {timeout} s"
        time.sleep(min(0.02 + waited / 20, 0.2))
    return outcome


async def eventually(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        await asyncio.sleep(0.01)
    return outcome
