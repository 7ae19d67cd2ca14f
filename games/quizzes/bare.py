"""Finds the layout of a table that has no headings, from what holds in its rows.

It is in our own layout, with the right answer first, unless a column shows itself to be a key.
"""

from games.quizzes import doubts, headings, keys
from games.quizzes.cells import NumberedRows, filled, is_number, name_columns, used_columns
from games.quizzes.headings import asks, has_question_mark
from games.quizzes.keys import USUAL_TIME_LIMITS, Key, could_be_a_key
from games.quizzes.sheet import Layout, Sheet
from games.script import GameError


class BareSheet(Sheet):
    def find_layout(self) -> Layout:
        self._leave_out([n for n, row in self.body.items() if len(filled(row)) == 1 and is_number(max(row))])
        self._leave_out_titles()
        self._line_up_keys()
        if layout := self._with_key():
            return layout
        first, *rest = used_columns(self.body)
        if rest and self._is_numbering(first) and any(map(has_question_mark, self._cells(rest[0]))):
            first, *rest = rest
        doubts.refuse_other_meanings(self.body, first, rest)
        # The right answer's column is kept even when empty, or a wrong answer would be taken for it.
        wrong = [column for column in rest if column > first + 1]
        return Layout(first, [first + 1], wrong)

    def _line_up_keys(self) -> None:
        """In a file that was typed, the key follows the last option, however many the row has."""
        used = used_columns(self.body)
        if all(row[used[-1]] for row in self.body.values()):
            return
        lined_up = {}
        for number, row in self.body.items():
            end = filled(row)[-1]
            lined_up[number] = [*row[:end], *[""] * (used[-1] - end), row[end], ""]
        ways = keys.ways_to_read(lined_up, used[-1], used[1:-1])
        if any(way.holds_in(lined_up) for way in ways) and all(filled(row)[3:] for row in lined_up.values()):
            self.body = lined_up

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self.body.values()]

    def _is_numbering(self, column: int) -> bool:
        return all(map(is_number, self._cells(column)))

    def _leave_out_titles(self) -> None:
        """A title is one cell, or a row that stands apart from the questions and asks nothing as they do."""
        titles = []
        numbers = list(self.body)
        for index, number in enumerate(numbers[: headings.MAX_ROWS_ABOVE]):
            row, below = self.body[number], numbers[index + 1 :]
            stands_apart = len(below) > 1 and below[0] > number + 1 and below[1] == below[0] + 1
            if asks(row) or (filled(row)[1:] and not (stands_apart and asks(self.body[below[0]]))):
                break
            titles.append(number)
        self._leave_out(titles, "as a title")

    def _with_key(self) -> Layout | None:
        """A first row is taken for headings, in any language, if it has a word where the rest have a key."""
        first, *rest = self.body
        top, below = self.body[first], {number: self.body[number] for number in rest}
        if len(below) > 1 and not asks(top) and (layout := self._find_key_in(below)) and layout.key:
            cell = top[layout.key.column]
            is_word = len(cell) > 1 and top.count(cell) == 1 and not is_number(cell)
            if is_word and not keys.ways_to_read({first: top}, layout.key.column, layout.others):
                self._leave_out([first], "as headings")
                return layout
        return self._find_key_in(self.body)

    def _find_key_in(self, rows: NumberedRows) -> Layout | None:
        """With a key, the questions are the first column that asks, or else the first with any words."""
        used = used_columns(rows)
        worded = [column for column in used if not all(is_number(row[column]) for row in rows.values())]
        asking = [
            c for c in worded if 2 * sum(has_question_mark(row[c]) for row in rows.values()) > len(rows)
        ]
        asked = (asking or worded or used)[0]
        return find_key(rows, asked, [column for column in used if column > asked])


def find_key(rows: NumberedRows, asked: int, after: list[int]) -> Layout | None:
    """Find a key that no heading names. It must stand out from the options, or it is just an answer."""
    ways = keys.possible_keys(rows, after)
    whole = [way for way in ways if way.holds_in(rows)]
    likely = [way for way in ways if 2 * _count_standing_out(way, rows) >= len(rows)]
    if not (likely or any(_count_standing_out(way, rows) for way in whole)):
        return None
    key = keys.only_key(rows, whole + likely)
    repeats_neighbour = all(row[key.column] == row[key.column - 1] for row in rows.values())
    is_first = key.column == after[0]
    if key not in likely or (key.is_number and is_first) or (repeats_neighbour and len(key.options) == 2):
        raise could_be_a_key(key)
    layout = _layout_around(rows, asked, key)
    doubts.refuse_weak_key(rows, key)
    return layout


def _count_standing_out(key: Key, rows: NumberedRows) -> int:
    return sum(key.stands_out_in(rows[number]) for number in key.right)


def _layout_around(rows: NumberedRows, asked: int, key: Key) -> Layout:
    """Kahoot's and Blooket's sheets have a time limit between the last option and the key."""
    *options, last = key.options
    limits = [row[last] for row in rows.values()]
    if len(options) < 2 or not USUAL_TIME_LIMITS.issuperset(limits):
        return Layout(asked, (), key.options, key)
    if any(row[last] in key.right[n] and row[last] not in row[:last] for n, row in rows.items()):
        return Layout(asked, (), key.options, key)
    before = [row[options[-1]] for row in rows.values()]
    repeats = len(limits) > 2 * len(set(limits)) and not USUAL_TIME_LIMITS.issuperset(before)
    if repeats or not all(map(is_number, before)):
        return Layout(asked, (), options, key, seconds=last)
    cure = 'Add a first row of headings, such as "Question", "A", "B", "Seconds" and "Correct".'
    raise GameError(f"The numbers in {name_columns([last])} could be answers or time limits. {cure}")
