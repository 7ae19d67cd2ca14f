import pyperclip
import pytest

from tests.directories import DirectoryProcess


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    """What was copied. The developer's own clipboard is left alone."""
    copied = []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    monkeypatch.setattr(pyperclip, "paste", lambda: copied[-1])
    return copied


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as process:
        yield process.url
