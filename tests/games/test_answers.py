import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.answers import interpret
from games.labels import Labels
from games.match import Question, Refused

CHOICES = Question("ann", "?", choices=("5", "Q hearts", "a", "A", "True", "1.5", "Café", "(0, 1)", ""))
CELLS = Question("ann", "?", cells=((0, 0), (1, 1), (9, 26)))
TEXT = Question("ann", "?")


@pytest.mark.parametrize(
    ("question", "raw", "value"),
    [
        *((CHOICES, five, "5") for five in (5, 5.0, "5", " 5 ", "５")),
        (CHOICES, "q  HEARTS", "Q hearts"),
        (CHOICES, "A", "A"),
        (CHOICES, True, "True"),
        (CHOICES, 1.5, "1.5"),
        (CHOICES, "cafe\u0301", "Café"),
        (CHOICES, (0, 1), "(0, 1)"),
        (CHOICES, "", ""),
        *((CELLS, middle, (1, 1)) for middle in ((1, 1), "b2", " B 2")),
        (CELLS, "aa10", (9, 26)),
        (TEXT, 12, "12"),
        (TEXT, " as typed ", " as typed "),
        (TEXT, "\udc80", "?"),
    ],
)
def test_an_answer_has_one_spelling(question, raw, value):
    assert interpret(question, raw) == value


@pytest.mark.parametrize(
    ("question", "raw"),
    [(CHOICES, 1), (CHOICES, float("inf")), (CELLS, "a0"), (CELLS, 1), (CELLS, (-1, -1)), (TEXT, (0, 0))],
)
def test_anything_else_is_refused(question, raw):
    assert isinstance(interpret(question, raw), Refused)


def test_a_refusal_shortens_a_long_list():
    question = Question("ann", "?", choices=tuple(map(str, range(1, 101))))
    assert interpret(question, 0) == Refused("Choose one of: 1, 2, 3, ..., 100")


@given(st.tuples(st.integers(0, 99), st.integers(0, 99)))
def test_every_cell_can_be_typed(cell):
    assert interpret(Question("ann", "?", cells=(cell,)), Labels().name(cell)) == cell


NUMBERS = tuple(map(str, range(1, 13)))


@pytest.mark.parametrize(
    ("labels", "typed", "cell"),
    [
        (Labels(tuple("ABC"), NUMBERS), "b12", (1, 11)),
        (Labels(tuple("ABC"), NUMBERS), "12 B", (1, 11)),
        (Labels(rows=tuple("87")), "c7", (1, 2)),
        (Labels(NUMBERS, NUMBERS), "1, 11", (10, 0)),
        (Labels(NUMBERS, NUMBERS), "111", None),
        (Labels(("100", "200"), ("Rivers", "Old maps")), "old maps 200", (1, 1)),
    ],
)
def test_a_cell_is_typed_by_the_boards_own_labels(labels, typed, cell):
    assert labels.find(typed) == cell
    assert cell is None or labels.find(labels.name(cell)) == cell
