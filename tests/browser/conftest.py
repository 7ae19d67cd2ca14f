import pytest

from tests.browser.home import sealed_home
from tests.browser.phone import chromium
from tests.browser.scripted import serving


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
