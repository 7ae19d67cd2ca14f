"""What a game is, and the sandbox that runs one. These names are all that a game may import from here."""

from games.runner.drawings import Drawing
from games.runner.parts import Bars, Card, Cards, Heading, Items, Rows, Text
from games.runner.table import Table

__all__ = ["Bars", "Card", "Cards", "Drawing", "Heading", "Items", "Rows", "Table", "Text"]
