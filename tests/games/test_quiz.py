import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from games.bundled.quiz import Question, fault_in, read_questions
from games.library import Library
from games.match import Pause, Score
from games.options import convert
from games.script import GameError
from tests.games.arena import shares_arena

QUESTIONS = [
    Question("Capital of Peru?", "Lima", ["Quito", "Cusco"]),
    Question("Half, as a number?", "0,5", ["0,2"]),
]
COMMAS = 'Capital of Peru?,Lima,Quito,Cusco\n"Half, as a number?","0,5","0,2"\n'
SEMICOLONS = "Capital of Peru?;Lima;Quito;Cusco\nHalf, as a number?;0,5;0,2;\n"


@pytest.mark.parametrize(
    "saved",
    [
        COMMAS,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", " ; "),
        "\ufeff" + COMMAS.replace("\n", "\r\n"),
        COMMAS.replace("\n", "\r").replace(" of", "\xa0of"),
        "sep=;\n" + SEMICOLONS,
        "Question,Answer,Wrong\n" + COMMAS,
        "Frage;Richtig;Falsch 1;Falsch 2\n" + SEMICOLONS,
        "Year 7 quiz,,,\n,,,\n" + COMMAS.replace("\n", "\n\n"),
        "Year 7, term 2\nTeacher;Ms Li\nQuestion;Right;Wrong;Wrong\n" + SEMICOLONS,
        ";Capital of Peru?;Lima;Quito;Cusco\n;Half, as a number?;0,5;;0,2\n",
        "No.;Wrong 1;Wrong 2;Question;Correct answer;Notes\n"
        "1;Quito;Cusco;Capital of Peru?;Lima;easy\n2;0,2;;Half, as a number?;0,5\n",
        "Q,right,wrong\n" + COMMAS,
        "Fråga;Rätt;Fel 1;Fel 2\n" + SEMICOLONS,
        "题目;正确答案;错误答案;错误答案\n" + SEMICOLONS,
        "1.;Capital of Peru?;Lima;Quito;Cusco\n2.;Half, as a number?;0,5;0,2\n",
        "Question;Answer;Option 1;Option 2\n" + SEMICOLONS,
        "Question;A;B;C;Correct\nCapital of Peru?;Quito;Lima;Cusco;b\nHalf, as a number?;0,5;0,2;;A\n",
        "Question;Answer;A;B;C\nCapital of Peru?;3;Quito;Cusco;Lima\nHalf, as a number?;2;0,2;0,5\n",
        "Question;A;B;C;Answer\nCapital of Peru?;Quito;Lima;Cusco;lima\nHalf, as a number?;0,5;0,2;;0,5\n",
    ],
)
def test_a_file_gives_the_same_questions_however_it_was_saved(saved):
    assert read_questions(saved) == QUESTIONS


@pytest.mark.parametrize(
    ("saved", "question"),
    [
        ('"One\r\ntwo?","a ""b""",c', Question("One\ntwo?", 'a "b"', ["c"])),
        ("Opposite of answer?,Question,Right", Question("Opposite of answer?", "Question", ["Right"])),
        ("Question 1,right,wrong", Question("Question 1", "right", ["wrong"])),
        ("Moon,Apollo 11,Apollo 1,Apollo 13", Question("Moon", "Apollo 11", ["Apollo 1", "Apollo 13"])),
        ('Question;Right;Wrong\n"a,b,c\nd,e\nf,g";h;i', Question("a,b,c\nd,e\nf,g", "h", ["i"])),
        ("1,one,two", Question("1", "one", ["two"])),
        ("Question,A,B,Correct\n2+2?,4,1,4", Question("2+2?", "4", ["1"])),
    ],
)
def test_an_odd_question_is_kept(saved, question):
    assert read_questions(saved) == [question]


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        ("One?,hush\n" + COMMAS, "Row 1 of the questions has no wrong answer"),
        ('"Two\nlines?",a,b\n\nThree?', "Row 3 of the questions has no right answer"),
        ("One?,,hush,b", "Row 1 of the questions has no right answer"),
        (SEMICOLONS + "A, b, or c?;hush", "Row 3 of the questions has no wrong answer"),
        (COMMAS + ",hush,b", "Row 3 of the questions has no question"),
        ("One?,hush,1,2,3,4,5,6", "has 6 wrong answers"),
        ("One?,hush,hush", "right answer among the wrong"),
        (COMMAS + 'One?,a,"hush\nTwo?,a,b', "Row 3 of the questions has a quotation mark"),
        ("Question,Hint,Answer\nOne?,hush,b", "Row 1 of the questions has its columns in another order"),
        ("Frage,Falsch 1,Falsch 2,Richtig\nEins?,a,b,hush", "Row 1 .* in another order"),
        ("Question,A,B,Answer\nOne?,hush,b,B\nTwo?,hush,b,C", "Row 3 .* does not name one of its options"),
        ("Question,A,B,Answer\nOne?,2,1,1", "numbers or their text"),
        ("Kysymys,Oikein,Väärin\n" + COMMAS, "Row 1 of the questions looks like headings"),
        ("x" * 1001 + ",a,b", "over 1,000 characters"),
        ("One?,a," + "x" * 301, "over 300 characters"),
        ("Question,Right,Wrong\n", "No row"),
        ("", "No row"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_row_is_named_and_not_quoted(saved, fault):
    with pytest.raises(ValueError, match=fault) as raised:
        read_questions(saved)
    assert "hush" not in str(raised.value)


PIECES = [*',;\t\n\r"? 1Ab\0', "\n", ",", ",", "Question", "Correct", "Wrong", "Option 2", "x1"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_file_gives_sound_questions_or_a_sentence(saved):
    try:
        questions = read_questions(saved)
    except ValueError as error:
        assert re.match(r"Row \d+ of the questions|No row|The correct answers", str(error))
    else:
        assert questions and not any(map(fault_in, questions))


cells = st.text('ab1 ,;"\n', max_size=5).map("x{}?".format)


@given(
    st.lists(st.lists(cells, min_size=3, max_size=7, unique=True), min_size=1, max_size=3),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_saves_under_headings_is_read_back(rows, separator):
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(
        [["Question", "Right", *["Wrong"] * 5], *rows]
    )
    assert read_questions(saved.getvalue()) == [Question(text, right, wrong) for text, right, *wrong in rows]


def test_a_wrong_row_is_named_as_the_option_is_set_but_only_our_own_code_is_run(tmp_path):
    quiz = Library(tmp_path).find("quiz")
    with pytest.raises(GameError, match=r"^Row 3 of the questions has no wrong answer"):
        convert(quiz, "questions", COMMAS + "Three?,a")
    assert convert(replace(quiz, source=quiz.source + "#"), "questions", "Three?,a") == "Three?,a"


def test_the_guides_file_is_read():
    guide = (Path(__file__).parents[2] / "docs" / "quiz.md").read_text(encoding="utf-8")
    [saved] = re.findall(r"```csv\n(.*?)```", guide, re.DOTALL)
    assert [question.right for question in read_questions(saved)] == ["Lima", "0.5"]


@shares_arena
async def test_a_quicker_right_answer_earns_more_and_a_bad_file_asks_nothing(arena, tmp_path):
    arena.script, players = Library(tmp_path).find("quiz"), ["ann", "bob", "cy", "di"]
    await arena.start("seed", players, options={"questions": SEMICOLONS, "seconds": 10}, version=2)
    for player, answer, elapsed in [("ann", "lima", 1), ("bob", "Lima", 10), ("cy", "Quito", 0)]:
        await arena.answer(player, answer, elapsed)
    assert (await arena.expire()).output.count(Score({"ann": 950, "bob": 500, "cy": 0, "di": 0})) == 1
    last = await arena.expire()
    assert last.winners == ("ann",)
    assert not any(isinstance(output, Pause) for output in last.output)

    refused = await arena.start("seed", players, options={"questions": COMMAS + "Three?,a"}, version=2)
    assert (refused.output, refused.questions) == ((), ())
    assert "Row 3" in refused.error
