"""Finds the layout of a table that has headings. Its rows decide whatever the headings leave open."""

from games.quizzes import headings, keys
from games.quizzes.bare import find_key
from games.quizzes.cells import NumberedRows, Row, filled, is_number, name_columns, used_columns
from games.quizzes.form import fault
from games.quizzes.headings import Role, has_question_mark
from games.quizzes.keys import (
    MIN_ROWS_FOR_PATTERN,
    OR_RIGHT_AND_WRONG,
    USE_LETTERS,
    Key,
    Scheme,
    could_be_a_key,
)
from games.quizzes.sheet import Layout, Sheet, kind_of


class HeadedSheet(Sheet):
    def __init__(self, rows: NumberedRows, top: int) -> None:
        super().__init__(rows)
        self._top, self._header = top, rows[top]
        self._roles = headings.roles(self._header)
        unknown = [column for column in filled(self._header) if self._roles[column] is None]
        if not (asked := self._columns(Role.QUESTION) or unknown):
            raise fault(f"Row {top}", "has no heading for the questions", 'Head their column "Question".')
        self._asked = asked[0]
        self._kind = next(iter(self._columns(Role.KIND)), None)
        self._unknown = [column for column in self._columns(None) if column != self._asked]

    def find_layout(self) -> Layout:
        self._keep_only_questions()
        layout = self._find_answers()
        layout.notes.append(f"Row {self._top} has the headings.")
        layout.kind, layout.seconds = self._kind, next(iter(self._columns(Role.SECONDS)), None)
        return layout

    def _columns(self, *roles: Role | None) -> list[int]:
        return [column for column, role in enumerate(self._roles) if role in roles]

    def _keep_only_questions(self) -> None:
        content = [self._asked, *self._columns(Role.RIGHT, Role.WRONG, Role.OPTION)]
        self._leave_out([number for number, row in self.body.items() if row == self._header])
        above = [number for number in self.body if number < self._top]
        asked = [
            n for n in above if has_question_mark(self.body[n][self._asked]) and filled(self.body[n])[1:]
        ]
        self._leave_out([number for number in above if number not in asked], "as a title")
        # A template comes with its rows numbered, and sometimes with their kinds and time limits.
        content += [column for column in self._unknown if column > self._asked]
        self._leave_out([n for n, row in self.body.items() if not any(row[column] for column in content)])
        first, row = next(iter(self.body.items()))
        if headings.numbers_its_options(self._header) and self._is_advice(row):
            self._leave_out([first], "as the template's advice")
        elif len(filled(row)) == 1 and not has_question_mark(row[self._asked]):
            self._leave_out([first], "as a title")
        if (kind := self._kind) is not None:
            unmarked = [
                n for n, row in self.body.items() if headings.words(row[kind]) in headings.UNMARKED_KINDS
            ]
            self._leave_out(unmarked, "as a kind of question that has no right answer")

    def _is_advice(self, row: Row) -> bool:
        """It has words both where a time limit belongs and where a key does."""
        cells = [row[column] for column in self._columns(Role.RIGHT, Role.SECONDS)]
        return len(cells) > 1 and all(cell and not cell[0].isdecimal() for cell in cells)

    def _find_answers(self) -> Layout:
        named, wrong, options = map(self._columns, (Role.RIGHT, Role.WRONG, Role.OPTION))
        right = headings.surest_right(self._header, named)
        if right and wrong:
            unheaded = [column for column in self._unknown if column > wrong[0] and not self._header[column]]
            return Layout(self._asked, right, [*wrong, *unheaded])
        if len(options) > 1:
            return self._with_options(headings.in_order(self._header, options), named or self._unknown)
        after = [c for c in self._columns(None, Role.RIGHT, Role.WRONG, Role.OPTION) if c > self._asked]
        if not right or right[0] != after[0]:
            if layout := find_key(self.body, self._asked, after):
                return layout
            if right and right[0] < self._asked and not set(after) & set(used_columns(self.body)):
                return Layout(self._asked, right)
            if right or after[0] in wrong:
                cure = 'Head the wrong answers "Wrong", and the right one "Right answer".'
                raise fault(f"Row {self._top}", "does not say which columns hold wrong answers", cure)
        right = right or after[:1]
        return Layout(self._asked, right, [column for column in after if column not in (*right, *named)])

    def _with_options(self, options: list[int], candidates: list[int]) -> Layout:
        offered = {n: row for n, row in self.body.items() if not self._is_typed(row, options)}
        if not offered and candidates:
            return Layout(self._asked, candidates[:1], options, Key(candidates[0], options, Scheme.TEXT, {}))
        ways = [way for column in candidates for way in keys.ways_to_read(offered, column, options)]
        if headings.numbers_its_options(self._header):
            numbered = [way for way in ways if way.scheme is Scheme.NUMBER and way.holds_in(offered)]
            ways = numbered or ways
        # "Question, Answer, Option 1, Option 2" may have the answer itself, and then only wrong options.
        leading = [column for column in candidates if self._asked < column < min(options)]
        is_named = bool(self._columns(Role.RIGHT))
        most = max((len(way.right) for way in ways), default=0)
        if len(leading) == 1 and (not most or (not is_named and 2 * most < len(offered))):
            return Layout(self._asked, leading, options)
        if not ways:
            problem = f"heads options in {name_columns(options)}, but no column says which is right"
            raise fault(f"Row {self._top}", problem, f"{USE_LETTERS} {OR_RIGHT_AND_WRONG}")
        best = next(way for way in ways if len(way.right) == most)
        if best.column in leading and best.scheme is not Scheme.TEXT:
            stands_out = any(best.stands_out_in(offered[number]) for number in best.right)
            if not stands_out or (not is_named and most < MIN_ROWS_FOR_PATTERN):
                raise could_be_a_key(best)
        key = keys.only_key(offered, ways)
        for number, row in self.body.items():
            if key.is_number and is_number(row[key.column]) and not any(row[each] for each in options):
                cure = "Give it some. If it is to be typed, make its answer the only option."
                raise fault(f"Row {number}", "has a key, but no options", cure)
        return Layout(self._asked, [key.column], options, key)

    def _is_typed(self, row: Row, options: list[int]) -> bool:
        return kind_of(row, self._kind) == "typed" or not any(row[column] for column in options)
