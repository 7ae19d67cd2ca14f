import pyperclip
import pytest


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    """What was copied. The developer's own clipboard is left alone."""
    copied = []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    return copied
