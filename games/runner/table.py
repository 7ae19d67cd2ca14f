"""The `table` that a game is handed: all that it can do to its players."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from games.runner import outputs, slips, styles
from games.runner.limits import MAX_BOARD_NAMES, MAX_LABEL
from games.runner.question import Bot, Cell, Check, Question, Terms
from games.runner.texts import Message, Texts

T = TypeVar("T")
Players = str | Iterable[str]
PerPlayer = Iterable[T] | Callable[[str], Iterable[T]]


class Dealer(Protocol):
    version: int

    def put_out(self, output: Message) -> None: ...
    def hint(self, advice: str | None) -> None: ...
    def collect(self, questions: list[Question], terms: Terms) -> tuple[dict[str, Any], dict[str, float]]: ...


class Table:
    def __init__(self, players: Sequence[str], options: dict[str, Any], dealer: Dealer) -> None:
        self.players = list(players)
        """The names, in seat order."""
        self.options = options
        """The script's `OPTIONS`, with what the host has set."""
        self.elapsed: dict[str, float] = {}
        """After an ask with `seconds`, how many each player took, for those who answered."""
        self._seats = tuple(players)
        self._dealer = dealer
        self._board_names: set[str] = set()

    def say(self, text: object, to: Players | None = None) -> None:
        """Tell everyone, watchers included, or only a player or list of players."""
        self._dealer.put_out(outputs.say(self._texts(), text) | self._audience(to))

    def show(
        self,
        view: str | Iterable[Iterable[object]] | Mapping[Any, object],
        to: Players | None = None,
        caption: object = "",
        *,
        name: str | None = None,
        rows: Iterable[object] | None = None,
        columns: Iterable[object] | None = None,
    ) -> None:
        """Replace the viewers' board with text, or with a grid: rows of things shown by their `str`.

        A viewer has one board for each `name`. `rows` and `columns` are a grid's labels.
        """
        if isinstance(view, Mapping) and self._dealer.version > 1:
            view = outputs.as_lines(view)
        self._dealer.hint(slips.in_view(view))
        board = outputs.show(self._texts(), view, caption, rows, columns)
        self._dealer.put_out(board | self._board_name(name) | self._audience(to))

    def score(self, points: Mapping[str, float]) -> None:
        """Replace the scoreboard."""
        if not isinstance(points, Mapping):
            raise TypeError("Give table.score a dict, as in {player: 3}.")
        scores = {self._seated(player): outputs.points(number) for player, number in points.items()}
        self._dealer.put_out({"type": "score", "points": scores})

    def chat(self, *groups: Players) -> None:
        """Keep each player's chat within their group. The rest are one more group. With none, it is open."""
        named = [members for members in map(self._named, groups) if members]
        if sum(map(len, named)) > len({player for members in named for player in members}):
            raise ValueError("A player can be in only one chat group.")
        self._dealer.put_out({"type": "chat", "groups": named})

    @staticmethod
    def style(
        thing: object, color: str | None = None, background: str | None = None, bold: bool = False
    ) -> str:
        """Text that keeps its look inside an f-string, a cell or a choice."""
        return styles.style(thing, color, background, bold)

    def ask(
        self,
        player: str,
        prompt: object,
        choices: Iterable[object] | None = None,
        *,
        cells: Iterable[Cell] | None = None,
        check: Check | None = None,
        bot: Bot | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> Any:
        """Wait for one of `choices`, one of `cells`, or else text.

        `check(answer)` may raise ValueError to ask again, or return the value to use. A computer player
        answers with `bot(player)`, or else at random. After `seconds`, the answer is `default`. With
        `secret`, nobody else learns who is being asked.
        """
        player = self._seated(player)
        self._dealer.hint(slips.in_choices(choices))
        question = Question(self._texts(), player, self._prompt(prompt, player), choices, cells)
        return self._collect([question], Terms(check, bot, seconds, default, secret))[player]

    def ask_all(
        self,
        prompt: object,
        choices: PerPlayer[object] | None = None,
        *,
        cells: PerPlayer[Cell] | None = None,
        check: Check | None = None,
        bot: Bot | None = None,
        players: Players | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> dict[str, Any]:
        """Ask everyone at once. `prompt`, `choices` and `cells` may be functions of the player."""
        questions = self._questions(players, prompt, choices, cells)
        answers = self._collect(questions, Terms(check, bot, seconds, default, secret))
        return {question.player: answers[question.player] for question in questions}

    def ask_any(
        self,
        prompt: object,
        choices: PerPlayer[object] | None = None,
        *,
        cells: PerPlayer[Cell] | None = None,
        check: Check | None = None,
        bot: Bot | None = None,
        players: Players | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> tuple[str | None, Any]:
        """Ask as `ask_all` does. Returns `(player, answer)` for the first good one, or `(None, default)`."""
        questions = self._questions(players, prompt, choices, cells)
        answers = self._collect(questions, Terms(check, bot, seconds, default, secret, race=True))
        return next(iter(answers.items()), (None, default))

    def _questions(
        self,
        players: Players | None,
        prompt: object,
        choices: PerPlayer[object] | None,
        cells: PerPlayer[Cell] | None,
    ) -> list[Question]:
        self._dealer.hint(slips.in_choices(choices))
        asked = self._seats if players is None else self._named(players)
        return [
            Question(self._texts(), player, self._prompt(prompt, player), my_choices, my_cells)
            for player, my_choices, my_cells in zip(
                asked, _each(choices, asked), _each(cells, asked), strict=True
            )
        ]

    def _prompt(self, prompt: object, player: str) -> object:
        return prompt(player) if callable(prompt) and self._dealer.version > 1 else prompt

    def _collect(self, questions: list[Question], terms: Terms) -> dict[str, Any]:
        answers, elapsed = self._dealer.collect(questions, terms) if questions else ({}, {})
        if self._dealer.version > 1:
            self.elapsed = elapsed
        return answers

    def _texts(self) -> Texts:
        return Texts(self._dealer.version)

    def _board_name(self, name: str | None) -> Message:
        if name is None or not (name := self._texts().text(name, limit=MAX_LABEL)):
            return {}
        if len(self._board_names | {name}) > MAX_BOARD_NAMES:
            raise ValueError(f"A match has at most {MAX_BOARD_NAMES} names for its boards.")
        self._board_names.add(name)
        return {"name": name}

    def _audience(self, to: Players | None) -> Message:
        try:
            return {} if to is None else {"to": self._named(to)}
        except (TypeError, ValueError) as error:
            error.add_note('Give one text, and then who sees it, as in table.say(f"{n} left", to=player).')
            raise

    def _named(self, players: Players) -> list[str]:
        return list(dict.fromkeys(map(self._seated, [players] if isinstance(players, str) else players)))

    def _seated(self, player: str) -> str:
        if player not in self._seats:
            raise ValueError(f"{player!r} is not a player: use a name from table.players.")
        return self._seats[self._seats.index(player)]


def _each(offers: PerPlayer[T] | None, players: Sequence[str]) -> list[Iterable[T] | None]:
    if offers is None:
        return [None] * len(players)
    # An Enum class is callable too, so iterables come first.
    if isinstance(offers, Iterable):
        return [list(offers)] * len(players)
    return [offers(player) for player in players]
