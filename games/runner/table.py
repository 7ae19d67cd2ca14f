"""The `table` that a game is handed: all that it can do to its players."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from games.runner.limits import MAX_GRID_SIDE
from games.runner.question import Bot, Cell, Check, Question, text

T = TypeVar("T")
Players = str | Iterable[str]
PerPlayer = Iterable[T] | Callable[[str], Iterable[T]]


class Dealer(Protocol):
    def put_out(self, output: dict[str, object]) -> None: ...
    def collect(self, questions: list[Question]) -> dict[str, Any]: ...


class Table:
    def __init__(self, players: Sequence[str], dealer: Dealer) -> None:
        self.players = list(players)
        """The names, in seat order."""
        self._seats = tuple(players)
        self._dealer = dealer

    def say(self, text: object, to: Players | None = None) -> None:
        """Tell everyone, watchers included, or only a player or list of players."""
        self._dealer.put_out(_say(text) | self._audience(to))

    def show(
        self, view: str | Iterable[Iterable[object]], to: Players | None = None, caption: object = ""
    ) -> None:
        """Replace the viewers' board with text, or with a grid: rows of things shown by their `str`."""
        self._dealer.put_out(_show(view, caption) | self._audience(to))

    def ask(
        self,
        player: str,
        prompt: object,
        choices: Iterable[object] | None = None,
        *,
        cells: Iterable[Cell] | None = None,
        check: Check | None = None,
        bot: Bot | None = None,
    ) -> Any:
        """Wait for one of `choices`, one of `cells`, or else text.

        `check(answer)` may raise ValueError to ask again, or return the value to use. A computer player
        answers with `bot(player)`, or else at random.
        """
        question = Question(self._seated(player), prompt, choices, cells, check, bot)
        return self._dealer.collect([question])[player]

    def ask_all(
        self,
        prompt: object,
        choices: PerPlayer[object] | None = None,
        *,
        cells: PerPlayer[Cell] | None = None,
        check: Check | None = None,
        bot: Bot | None = None,
        players: Players | None = None,
    ) -> dict[str, Any]:
        """Ask everyone at once, in secret. `choices` and `cells` may be functions of the player."""
        asked = self._seats if players is None else self._named(players)
        options = zip(asked, _each(choices, asked), _each(cells, asked), strict=True)
        questions = [
            Question(player, prompt, mine, my_cells, check, bot) for player, mine, my_cells in options
        ]
        return self._dealer.collect(questions) if questions else {}

    def _audience(self, to: Players | None) -> dict[str, object]:
        return {} if to is None else {"to": self._named(to)}

    def _named(self, players: Players) -> list[str]:
        return list(dict.fromkeys(map(self._seated, [players] if isinstance(players, str) else players)))

    def _seated(self, player: str) -> str:
        if player not in self._seats:
            raise ValueError(f"{player!r} is not a player: use a name from table.players.")
        return player


def _say(line: object) -> dict[str, object]:
    return {"type": "say", "text": text(line)}


def _show(view: Any, caption: object) -> dict[str, object]:
    if isinstance(view, str) or not hasattr(view, "__iter__"):
        return {"type": "show", "view": text(view), "caption": text(caption)}
    rows = list(view)
    if not all(hasattr(row, "__iter__") for row in rows):
        raise TypeError("A grid is a list of rows, each a list. For a single row, put it in a list.")
    grid = [[text(thing) for thing in row] for row in rows]
    if max([len(grid), *map(len, grid)]) > MAX_GRID_SIDE:
        raise ValueError(f"A grid has at most {MAX_GRID_SIDE} rows and {MAX_GRID_SIDE} columns.")
    return {"type": "show", "view": grid, "caption": text(caption)}


def _each(options: PerPlayer[T] | None, players: Sequence[str]) -> list[Iterable[T] | None]:
    if options is None:
        return [None] * len(players)
    # An Enum class is callable too, so iterables come first.
    if isinstance(options, Iterable):
        return [list(options)] * len(players)
    return [options(player) for player in players]
