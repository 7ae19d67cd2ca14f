import pytest

from tests.lab.conftest import build  # noqa: F401


@pytest.fixture(autouse=True)
def _needs_the_tab(built_tab):
    pass
