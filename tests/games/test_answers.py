import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.answers import Labels, describe, fold, interpret
from games.match import Picture, Question, Refused

CHOICES = Question("ann", "?", choices=("5", "Q hearts", "a", "A", "True", "1.5", "Café", "(0, 1)", ""))
CELLS = Question("ann", "?", cells=((0, 0), (1, 1), (9, 26)))
TEXT = Question("ann", "?")
PICKS = Question("ann", "?", choices=("a", "b", "b", "1,000", "ice cream"), many=(0, 3))
TWO_CELLS = Question("ann", "?", cells=((0, 0), (0, 1), (1, 1)), many=(1, 2))
MOVE = (1, 4), (3, 4)
MOVES = Question("ann", "?", choices=("Resign",), moves=(MOVE, ((0, 0), (9, 26))))
DRAW = Question("ann", "?", draw=True)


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
        *((PICKS, both, ("a", "b")) for both in (("b", "a"), "a, b", "B,A,", " a  b", "a，b")),
        (PICKS, "b b", ("b", "b")),
        (PICKS, "Ice cream, 1,000, a", ("a", "1,000", "ice cream")),
        (PICKS, " ", ()),
        (Question("ann", "?", ("نعم، لا", "x"), many=(1, 2)), "x، نعم، لا", ("نعم، لا", "x")),
        *((TWO_CELLS, both, ((0, 0), (1, 1))) for both in (((1, 1), (0, 0)), ("b2", (0, 0)), "a 1, b2")),
        (TWO_CELLS, (0, 1), ((0, 1),)),
        *(
            (MOVES, move, MOVE)
            for move in (MOVE, "e2e4", "E2 E4", "e2-e4", "e2xe4", "e2, e4", "e2 to e4", "e2 → e4")
        ),
        (MOVES, "a1aa10", ((0, 0), (9, 26))),
        (MOVES, "resign", "Resign"),
        *((DRAW, blank, Picture(())) for blank in (Picture(()), "", " Pass")),
        (TEXT, 12, "12"),
        (TEXT, " as typed ", " as typed "),
        (TEXT, "\udc80", "?"),
    ],
)
def test_an_answer_has_one_spelling(question, raw, value):
    assert interpret(question, raw) == value


@pytest.mark.parametrize(
    ("question", "raw"),
    [
        *[
            (CHOICES, 1),
            (CHOICES, float("inf")),
            (CELLS, "a0"),
            (CELLS, 1),
            (CELLS, (-1, -1)),
            (TEXT, (0, 0)),
        ],
        *((PICKS, picks) for picks in ("a, a", "a, z", "a, b, b, 1,000", ("a", "b", "b", "b", "b"))),
        *[(TWO_CELLS, ()), (MOVES, "e4e2"), (MOVES, "e2"), (MOVES, (1, 4)), (DRAW, "a cat"), (DRAW, ())],
        *((question, Picture(())) for question in (TEXT, CHOICES, PICKS, MOVES)),
    ],
)
def test_anything_else_is_refused(question, raw):
    assert isinstance(interpret(question, raw), Refused)


def test_a_refusal_shortens_a_long_list():
    question = Question("ann", "?", choices=tuple(map(str, range(1, 101))))
    assert interpret(question, 0) == Refused("Choose one of: 1, 2, 3, ..., 100")


@given(st.tuples(st.integers(0, 99), st.integers(0, 99)))
def test_every_cell_can_be_typed(cell):
    assert interpret(Question("ann", "?", cells=(cell,)), Labels().name(cell)) == cell


cells = st.tuples(st.integers(0, 99), st.integers(0, 99))


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4))
def test_every_move_can_be_typed(moves):
    question = Question("ann", "?", moves=tuple(moves))
    assert interpret(question, describe(question, moves[0])) == moves[0]
    assert interpret(question, "".join(map(Labels().name, moves[0]))) == moves[0]


@given(
    st.lists(st.text("xyz ", min_size=1, max_size=4).filter(str.strip), min_size=1, unique_by=fold), st.data()
)
def test_any_picks_can_be_typed(choices, data):
    question = Question("ann", "?", tuple(choices), many=(0, len(choices)))
    picks = tuple(choice for choice in choices if data.draw(st.booleans()))
    assert interpret(question, describe(question, picks)) == picks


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
