"""What a game is, and the sandbox that runs one. A game may import `Table` from here, for its annotations."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from games.runner.table import Table

__all__ = ["Table"]


def __getattr__(name: str) -> object:
    """A guest imports this package for a match's data alone, and so starts sooner without the table."""
    if name != "Table":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from games.runner.table import Table

    return Table
