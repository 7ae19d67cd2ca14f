"""A game's script together with what it says about itself."""

import hashlib

from msgspec import Struct

MAX_PLAYERS = 32
MAX_SCRIPT_BYTES = 256 * 1024


class GameError(Exception):
    """A game cannot be found, read or run. The message says why, in words for a player or author."""


class Script(Struct, frozen=True):
    name: str
    """`tictactoe`, a file's stem, or `publisher/name@version`."""
    title: str
    description: str
    min_players: int
    max_players: int
    source: str

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    @property
    def file(self) -> str:
        """What an error calls the script."""
        return self.name if "/" in self.name else f"{self.name}.py"
