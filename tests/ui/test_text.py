import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from games.match import Span
from games.runner.limits import MAX_GRID_SIDE
from peer.protocol.events import Show
from peer.ui.grid import MAX_CELL_WIDTH, Grid, cell_label
from peer.ui.text import MAX_MARKS, TextRun, one_line, safe, text_runs, unstyled
from tests.ui.scripted import NASTY

any_text = st.text(st.one_of(st.characters(exclude_categories=()), st.sampled_from(NASTY)))


@given(any_text)
def test_nothing_is_left_for_a_terminal_to_obey(text):
    shown = one_line(text)
    assert not {unicodedata.category(each) for each in shown} & {"Cc", "Cs", "Zl", "Zp"}
    assert not {unicodedata.bidirectional(each) for each in shown} & {"RLO", "LRO", "RLE", "RLI", "PDF"}


@pytest.mark.parametrize("text", ["[bold]x[/]", "<b>x</b>", "👨‍👩‍👧 🇯🇵", "漢字", "שלום", "می‌خواهم", "a\n b"])
def test_ordinary_text_is_untouched(text):
    assert safe(text) == text


def test_an_escape_code_stays_visible():
    assert safe("\x1b[31mred") == "␛[31mred"


@pytest.mark.parametrize("marks", [MAX_MARKS, MAX_MARKS + 1])
def test_a_tower_of_combining_marks_is_cut_down(marks):
    assert safe("e" + "\u0301" * marks + "!") == "e" + "\u0301" * MAX_MARKS + "!"


def test_cells_are_labelled_like_a_spreadsheet():
    assert [cell_label(cell) for cell in [(0, 0), (1, 25), (9, 26), (0, 52)]] == ["a1", "z2", "aa10", "ba1"]


def test_a_grid_is_drawn_with_labels_even_when_ragged():
    assert str(Grid([["X", " "], ["O"]])).splitlines() == ["     a  b", "  1  X  ·", "  2  O  ·"]


def test_wide_characters_keep_their_columns_in_line():
    _, *rows = str(Grid([["漢", "|"], ["x", "|"], ["🎲", "|"], ["\x1b", "|"]])).splitlines()
    assert len({cell_len(row) for row in rows}) == 1


@pytest.mark.parametrize("extra", [0, 1])
def test_a_grid_is_bounded(extra):
    side, text = MAX_GRID_SIDE + extra, "x" * (MAX_CELL_WIDTH + extra)
    grid = Grid([[text] * side, *[[]] * (side - 1)])
    assert (len(grid.rows), grid.columns, grid.cell_width) == (MAX_GRID_SIDE, MAX_GRID_SIDE, MAX_CELL_WIDTH)
    assert ("…" in str(grid)) == bool(extra)


awkward_text = st.text(
    st.sampled_from(["\t", "\r", "\n", "\u0301", "\u202e", "\x1b", "a", "漢", " "]), max_size=40
)
any_span = st.builds(
    Span, st.integers(-5, 45), st.integers(-5, 45), st.sampled_from(["red", "\x1b[2J", None])
)


@given(awkward_text, st.lists(any_span))
def test_spans_change_the_look_and_never_the_text(text, spans):
    styled = text_runs(text, spans)
    assert unstyled(styled) == safe(text)
    assert {run.color for run in styled} <= {"red", None}


def test_a_span_stays_on_its_letters_when_others_are_dropped():
    assert text_runs("\u202ea red b", [Span(3, 6, "red", "#00ff00", True)]) == (
        TextRun("a "),
        TextRun("red", "red", "#00ff00", True),
        TextRun(" b"),
    )


def test_a_grid_has_its_own_labels_and_a_blank_cell_keeps_its_background():
    styles = {"grid/0/0": (Span(0, 1, background="gray"),), "grid/1/1": (Span(1, 2, "red"),)}
    board = Show("", grid=((" ", ""), ("", " o ")), rows=("10", "9"), columns=("H", "G"), styles=styles)
    grid = Grid.of(board)
    assert str(grid).splitlines() == ["      H  G", "  10  ·  ·", "   9  ·  o"]
    assert (grid.background((0, 0)), grid.runs((1, 1))) == ("gray", (TextRun("o", "red"),))
    assert cell_label((1, 1), board) == "G9"
