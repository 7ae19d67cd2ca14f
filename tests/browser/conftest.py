import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.browser.home import sealed_home
from tests.browser.phone import chromium
from tests.browser.scripted import Scripted, serving
from tests.peers import environment


# No wider than a module: Playwright holds an event loop, which asynchronous tests cannot share.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture(scope="module")
def link():
    """Of the page with a scripted connection."""
    with serving() as link:
        yield link


@pytest.fixture(scope="module")
def home():
    with sealed_home() as home:
        yield home


@pytest.fixture(scope="module")
def shared_phone(browser):
    with Scripted(browser) as phone:
        yield phone


@pytest.fixture
def phone(shared_phone):
    yield shared_phone
    faults, shared_phone.faults[:] = list(shared_phone.faults), []
    assert faults == []


@pytest.fixture
def web(tmp_path):
    """Starts a peer with `--web`, and gives the URL that it prints."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "peer", *arguments, "--web", "--name", "ann"]
            env = environment(tmp_path / "ann", {"BROWSER": "true"})
            process = stack.enter_context(
                subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            return next(found[1] for line in process.stdout if (found := re.search(r"browser: (\S+)", line)))

        yield start
