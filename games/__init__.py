"""What a game is, and the sandbox that runs one. A game may import `Table` from here, for its annotations."""

from games.runner.table import Table

__all__ = ["Table"]
