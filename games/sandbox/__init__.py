"""Runs a game in CPython compiled to WebAssembly, in a child process, with no files, network or clock."""

from games.sandbox.cache import build, is_built
from games.sandbox.sandbox import Sandbox

__all__ = ["Sandbox", "build", "is_built"]
