import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from peer.ui.grid import MAX_CELL_WIDTH, MAX_SIDE, Grid, cell_label
from peer.ui.text import MAX_MARKS, one_line, safe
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
    side, text = MAX_SIDE + extra, "x" * (MAX_CELL_WIDTH + extra)
    grid = Grid([[text] * side, *[[]] * (side - 1)])
    assert (len(grid.rows), grid.columns, grid.cell_width) == (MAX_SIDE, MAX_SIDE, MAX_CELL_WIDTH)
    assert ("…" in str(grid)) == bool(extra)
