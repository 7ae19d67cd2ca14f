"""The `table` that a game is handed: all that it can do to its players."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from games.runner import outputs, parts, styles
from games.runner.drawings import Drawing
from games.runner.limits import MAX_BOARD_NAMES, MAX_LABEL
from games.runner.offers import Cell, Many, Moves, Offered, OpenQuestion, hint_for_choices, open_question
from games.runner.outputs import Message, Texts
from games.runner.parts import BoardPart
from games.runner.questions import AskRules, Bot, Check, RoundResult, clock

T = TypeVar("T")
Players = str | Iterable[str]
PerPlayer = Iterable[T] | Callable[[str], Iterable[T]]
Showable = str | BoardPart | Drawing | Iterable[BoardPart | Drawing | Iterable[object]] | Mapping[Any, object]


class Runner(Protocol):
    """What a table needs from `ScriptRunner`, which is its way out of the sandbox."""

    everyone: list[str]
    """All who have played in this match, including those who have left."""

    def add_output(self, output: Message) -> None: ...
    def add_hint(self, advice: str | None) -> None: ...
    def wait_for_answers(self, questions: list[OpenQuestion], rules: AskRules) -> RoundResult: ...
    def wait_for_players(self) -> list[str]: ...
    def wait_for_host(self, label: str, seconds: float | None) -> None: ...


class Table:
    def __init__(self, players: Sequence[str], options: dict[str, Any], runner: Runner) -> None:
        self.players = list(players)
        """The names, in seat order."""
        self.options = options
        """The script's `OPTIONS`, with what the host has set."""
        self.elapsed: dict[str, float] = {}
        """After an ask with `seconds`, how many each player took, for those who answered."""
        self.absent: list[str] = []
        """After an ask, the players whom the question never reached. They were given the default."""
        # The game may shuffle or shorten `players`, so the table keeps a list of its own.
        self._seats = tuple(players)
        self._runner = runner
        self._board_names: set[str] = set()
        self._chat_groups: list[list[str]] = []
        self._is_chat_closed = False

    def say(self, text: object, to: Players | None = None) -> None:
        """Tell everyone, watchers included, or only a player or list of players."""
        self._runner.add_output(outputs.say(self._texts(), text) | self._audience(to))

    def show(
        self,
        view: Showable,
        to: Players | None = None,
        caption: object = "",
        *,
        name: str | None = None,
        rows: Iterable[object] | None = None,
        columns: Iterable[object] | None = None,
    ) -> None:
        """Replace the viewers' board with text, a part, a list of parts, or a grid: rows of any things.

        A viewer has one board for each `name`. `rows` and `columns` are a grid's labels.
        """
        if isinstance(view, Mapping):
            view = outputs.as_lines(view)
        elif isinstance(view, Iterator):
            view = list(view)
        if (shown := parts.parts_in(view)) is None:
            self._runner.add_hint(outputs.hint_for_view(view))
            board = outputs.show(self._texts(), view, caption, rows, columns)
        elif rows is None and columns is None:
            board = parts.show(self._texts(), shown, caption)
        else:
            raise TypeError("Only a grid has rows and columns, and this board is made of parts.")
        self._runner.add_output(board | self._board_name(name) | self._audience(to))

    def score(self, points: Mapping[str, float]) -> None:
        """Replace the scoreboard."""
        if not isinstance(points, Mapping):
            raise TypeError("Give table.score a dict, as in {player: 3}.")
        scores = {self._player(player): outputs.points(number) for player, number in points.items()}
        self._runner.add_output({"type": "score", "points": scores})

    def record(self, player: str, /, **fields: str | float | bool | None) -> None:
        """Add a row to what the host can export. Nobody else is sent it."""
        self._runner.add_output(outputs.record(self._texts(), self._player(player), fields))

    def wait(self, label: object = "Next", seconds: float | None = None) -> None:
        """Wait until the host presses a button with this label, or the time is up."""
        self._runner.wait_for_host(
            self._texts().text(label, limit=MAX_LABEL).strip() or "Next", clock(seconds)
        )

    def chat(self, *groups: Players, closed: bool = False) -> None:
        """Keep each player's chat within their group. The rest are one more group.

        With `closed`, the rest cannot chat. So with no groups, the chat is open to all, or closed to all.
        """
        named = [members for members in map(self._player_list, groups) if members]
        if sum(map(len, named)) > len({player for members in named for player in members}):
            raise ValueError("A player can be in only one chat group.")
        self._is_chat_closed = bool(closed)
        self._set_chat_groups(named)

    def reseat(self) -> tuple[list[str], list[str]]:
        """Bring `players` up to date, in a game with `DROP_IN = True`. Returns who joined, and who left.

        Newcomers go at the end of `players`. Those who left can still be scored.
        """
        before, self._seats = self._seats, tuple(self._runner.wait_for_players())
        joined = [player for player in self._seats if player not in before]
        left = [player for player in before if player not in self._seats]
        self.players = [player for player in self.players if player not in left + joined] + joined
        groups = [[player for player in group if player not in left] for group in self._chat_groups]
        if groups != self._chat_groups:
            self._set_chat_groups([group for group in groups if group])
        return joined, left

    @staticmethod
    def style(
        thing: object,
        color: str | None = None,
        background: str | None = None,
        bold: bool = False,
        piece: str | None = None,
    ) -> str:
        """Text that keeps its look inside an f-string, a cell or a choice.

        `piece` is `disc`, `ring`, `cross` or `block`. The page draws a cell of that text in that shape.
        """
        return styles.style(thing, color, background, bold, piece)

    def ask(
        self,
        player: str,
        prompt: object,
        choices: Iterable[object] | None = None,
        *,
        cells: Iterable[Cell] | None = None,
        many: Many | None = None,
        moves: Moves | None = None,
        draw: bool = False,
        check: Check | None = None,
        bot: Bot | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> Any:
        """Wait for one of `choices`, `cells` or `moves`, a `Drawing` if `draw`, or else text.

        With `many`, which is a number or `(fewest, most)`, the answer is a list of choices or cells. `moves`
        is `{from: [to, ...]}`, and its answer is `(from, to)`.

        `check(answer)` may raise ValueError to ask again, or return the value to use. A computer player
        answers with `bot(player)`, or else at random. After `seconds`, the answer is `default`. With
        `secret`, nobody else learns who is being asked.
        """
        player = self._player(player)
        self._runner.add_hint(hint_for_choices(choices))
        offered = Offered(choices, cells, many, moves, draw)
        question = open_question(self._texts(), player, self._prompt(prompt, player), offered)
        return self._ask([question], AskRules(check, bot, seconds, default, secret))[player]

    def ask_all(
        self,
        prompt: object,
        choices: PerPlayer[object] | None = None,
        *,
        cells: PerPlayer[Cell] | None = None,
        many: Many | Callable[[str], Many] | None = None,
        moves: Moves | Callable[[str], Moves] | None = None,
        draw: bool = False,
        check: Check | None = None,
        bot: Bot | None = None,
        players: Players | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> dict[str, Any]:
        """Ask everyone at once, and return `{player: answer}`.

        `prompt`, `choices`, `cells`, `many` and `moves` may be functions of the player.
        """
        questions = self._questions(players, prompt, choices, cells, many, moves, draw)
        answers = self._ask(questions, AskRules(check, bot, seconds, default, secret))
        return {question.player: answers[question.player] for question in questions}

    def ask_any(
        self,
        prompt: object,
        choices: PerPlayer[object] | None = None,
        *,
        cells: PerPlayer[Cell] | None = None,
        many: Many | Callable[[str], Many] | None = None,
        moves: Moves | Callable[[str], Moves] | None = None,
        draw: bool = False,
        check: Check | None = None,
        bot: Bot | None = None,
        players: Players | None = None,
        seconds: float | None = None,
        default: object = None,
        secret: bool = False,
    ) -> tuple[str | None, Any]:
        """Ask as `ask_all` does. Returns `(player, answer)` for the first good one, or `(None, default)`."""
        questions = self._questions(players, prompt, choices, cells, many, moves, draw)
        answers = self._ask(questions, AskRules(check, bot, seconds, default, secret, race=True))
        return next(iter(answers.items()), (None, default))

    def _questions(
        self,
        players: Players | None,
        prompt: object,
        choices: PerPlayer[object] | None,
        cells: PerPlayer[Cell] | None,
        many: Many | Callable[[str], Many] | None,
        moves: Moves | Callable[[str], Moves] | None,
        draw: bool,
    ) -> list[OpenQuestion]:
        self._runner.add_hint(hint_for_choices(choices))
        asked = self._seats if players is None else self._player_list(players)
        questions = []
        for player, my_choices, my_cells in zip(
            asked, _for_each_player(choices, asked), _for_each_player(cells, asked), strict=True
        ):
            my_many = many(player) if callable(many) else many
            my_moves = moves(player) if callable(moves) else moves
            offered = Offered(my_choices, my_cells, my_many, my_moves, draw)
            questions.append(open_question(self._texts(), player, self._prompt(prompt, player), offered))
        return questions

    def _prompt(self, prompt: object, player: str) -> object:
        return prompt(player) if callable(prompt) else prompt

    def _ask(self, questions: list[OpenQuestion], rules: AskRules) -> dict[str, Any]:
        result = self._runner.wait_for_answers(questions, rules) if questions else RoundResult({}, {}, [])
        self._expose_result(result)
        return result.answers

    def _expose_result(self, result: RoundResult) -> None:
        self.elapsed, self.absent = result.elapsed, result.absent

    def _set_chat_groups(self, groups: list[list[str]]) -> None:
        self._chat_groups = groups
        self._runner.add_output({"type": "chat", "groups": groups, "closed": self._is_chat_closed})

    def _texts(self) -> Texts:
        return Texts()

    def _board_name(self, name: str | None) -> Message:
        if name is None or not (name := self._texts().text(name, limit=MAX_LABEL)):
            return {}
        if len(self._board_names | {name}) > MAX_BOARD_NAMES:
            raise ValueError(f"A match has at most {MAX_BOARD_NAMES} names for its boards.")
        self._board_names.add(name)
        return {"name": name}

    def _audience(self, to: Players | None) -> Message:
        try:
            return {} if to is None else {"to": self._player_list(to)}
        except (TypeError, ValueError) as error:
            error.add_note('Give one text, and then who sees it, as in table.say(f"{n} left", to=player).')
            raise

    def _player_list(self, players: Players) -> list[str]:
        return list(dict.fromkeys(map(self._player, [players] if isinstance(players, str) else players)))

    def _player(self, player: str) -> str:
        """The name as the room spells it, since a game may pass a styled copy."""
        everyone = self._runner.everyone
        if player not in everyone:
            raise ValueError(f"{player!r} is not a player: use a name from table.players.")
        return everyone[everyone.index(player)]


def _for_each_player(offers: PerPlayer[T] | None, players: Sequence[str]) -> list[Iterable[T] | None]:
    if offers is None:
        return [None] * len(players)
    # An Enum class is callable too, so iterables come first.
    if isinstance(offers, Iterable):
        return [list(offers)] * len(players)
    return [offers(player) for player in players]
