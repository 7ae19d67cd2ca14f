"""The tables that older logs were played at.

A log holds only answers, so it replays only if every call still means what it meant when the log was written.
Those meanings are stored data, and are frozen here. Every new match gets the plain `Table`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from games.runner.offers import OpenQuestion
from games.runner.outputs import Texts
from games.runner.questions import AskRules, RoundResult, is_text_test
from games.runner.table import Runner, Table

_ADDED_BY_VERSION = {
    2: ("ask_any", "chat", "elapsed", "options", "score", "style"),
    3: ("absent", "record", "reseat", "wait"),
}


def table_for(version: int, players: list[str], options: dict[str, Any], runner: Runner) -> Table:
    """The table that a log of this version means.

    What was added later is removed, because a script may look for a name, or use it for data of its own.
    Each match has a fresh interpreter, so changing the class affects no other.
    """
    table = {1: _TableOfLog1, 2: _TableOfLog2}.get(version, Table)(players, options, runner)
    added_later = [name for added, names in _ADDED_BY_VERSION.items() if added > version for name in names]
    for name in added_later:
        delattr(table if name in vars(table) else Table, name)
    return table


def result_for(version: int, result: object) -> object:
    """What `play` meant by its result. Before version 3 a dict was not points, and all of its keys won."""
    return list(result) if version < 3 and isinstance(result, Mapping) else result


class _TableOfLog2(Table):
    def _expose_result(self, result: RoundResult) -> None:
        self.elapsed = result.elapsed


class _TableOfLog1(Table):
    def show(self, view: Any, *arguments: Any, **keywords: Any) -> None:
        """A dict is a grid, of the letters of its keys."""
        super().show(list(view) if isinstance(view, Mapping) else view, *arguments, **keywords)

    def _texts(self) -> Texts:
        return _TextsOfLog1()

    def _prompt(self, prompt: object, player: str) -> object:
        """A function is shown by its `str`, and is not called."""
        return prompt

    def _ask(self, questions: list[OpenQuestion], rules: AskRules) -> dict[str, Any]:
        """A text test such as `str.isdigit` is a check like any other, whose result replaces the answer."""
        check = rules.check
        if check and is_text_test(check):
            rules = replace(rules, check=lambda answer: check(answer))
        return super()._ask(questions, rules)

    def _expose_result(self, result: RoundResult) -> None:
        pass


class _TextsOfLog1(Texts):
    def _without_style(self, written: str, place: str | None) -> str:
        """An escape code is text like any other, and so is part of a label and of a digest."""
        return written
