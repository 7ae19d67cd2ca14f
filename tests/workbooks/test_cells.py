"""A workbook's cells are read as their author saw them."""

from pathlib import Path

import pytest

from games.quizzes import read_quiz
from games.script import GameError
from peer.option_files import text_of_file
from peer.workbooks import read_table
from peer.workbooks.cells import show_run
from tests.test_option_files import xlsx

SAMPLES = Path(__file__).parent / "samples"
LANDING = 25404
"""This is 20 July 1969, as Excel counts days."""
SHOWN = [
    (0.125, "0.0%", "12.5%"),
    (2.675, "0.00", "2.68"),
    (1e6, "#,##0", "1,000,000"),
    (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
    (3, 44, "$3.00"),
    (-5, 37, "-5"),
    (5, "[$-409]0.0", "5.0"),
    (3, '0.## "kg"', "3 kg"),
    (3.05, '0.## "kg"', "3.05 kg"),
    (5 / 16, 13, "5/16"),
    (6.02e23, 11, "6.02E+23"),
    (0.00001, "General", "0.00001"),
    (9780141036144, "General", "9780141036144"),
    (LANDING, r"[$-809]d\ mmmm\ yyyy;@", "20 July 1969"),
    (LANDING, 14, "20 Jul 1969"),
    (LANDING, 15, "20 Jul 1969"),
    (LANDING + 0.5, 22, "20 Jul 1969 12:00"),
    (LANDING, "[$-F800]dddd, mmmm dd, yyyy", "20 Jul 1969"),
    (LANDING, r'[$-C0A]d\ "de"\ mmmm\ "de"\ yyyy', "20 Jul 1969"),
    (LANDING, "[$-14009]dd/mm/yyyy", "20/07/1969"),
    (LANDING, "[$-en-US,1]dddd", "Sunday"),
    (-40345, "dddd d mmmm yy", "Tuesday 14 July 89"),
    (2.5, "[Magenta]0.00 [$GEL]", "2.50 GEL"),
    (-40345, "dd/mm/yyyy", "14/07/1789"),
    (2.5, 'General" kg"', "2.5 kg"),
    (LANDING, "[$-407]dd.mm.yyyy", "20.07.1969"),
    (9.5125 / 24, "hh:mm", "09:30"),
    (0.6, "h:mm AM/PM", "2:24 PM"),
    (1.5, "[h]:mm", "36:00"),
    (9.58 / 86400, "mm:ss.00", "00:09.58"),
]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_gives_what_was_shown(kind):
    """LibreOffice saved these from one workbook, which also has a comment and a hidden sheet."""
    assert read_table("q", (SAMPLES / f"shown.{kind}").read_bytes()) == [
        [""] * 6,
        ["50%", "3.10", "007", "£2.50", "1 1/2", "20/07/1969"],
        ["10⁻³ H₂O", "#DIV/0!", "TRUE", "a  b\nc", "4", "4"],
    ]


def test_a_number_is_shown_in_its_format():
    book = xlsx([[(value, code) for value, code, _ in SHOWN]])
    assert read_table("q", book) == [[shown for *_, shown in SHOWN]]


@pytest.mark.parametrize(
    "date",
    [
        (LANDING, "[$-411]ggge"),
        (LANDING, "[$-107041E]d/m/yyyy"),
        (-304_000, "d/m/yyyy"),
        (-3, 'd "days" h:mm'),
        (LANDING, "[$-404]e/m/d"),
        (LANDING, "B2dd/mm/yyyy"),
        (LANDING, "[$-40C]dddd"),
    ],
)
def test_a_date_whose_look_is_not_in_the_file_is_refused_only_where_pupils_would_see_it(date):
    def read(right, note):
        return read_quiz(text_of_file("q", xlsx([["Question", "Right", "Notes"], ["When?", right, note]])))

    assert read("Today", date).questions[0].right == ("Today",)
    with pytest.raises(GameError, match=r"Row 2 .* cannot be known.*CSV UTF-8"):
        read(date, "")


def test_raised_text_with_no_small_letters_is_marked_as_raised():
    assert [show_run(text, "superscript") for text in ("n+1", "1/2", "°")] == ["ⁿ⁺¹", "^(1/2)", "°"]
