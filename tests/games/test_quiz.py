"""The quiz, played in the sandbox. tests/games/quizzes has the reading of its questions."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from games.bundled.quiz import counts_as
from games.library import Library
from games.manifest import read_source
from games.match import BarsPart, ChatGroups, Record, ScoreOutput, ShowOutput, WaitRequest
from games.options import convert
from games.quizzes import read_quiz
from games.script import GameError
from tests.games.arena import play_out, said, shares_arena

CAPITALS = "Peru?,Lima,Quito\nChile?,Santiago,Lima\n"
EVERY_KIND = """\
Question,Kind,Seconds,Right,Right,Wrong,Wrong
One?,,5,All of the above,,x,y
Any?,,,a,b,c,
All?,all,,a,b,c,
True?,,,False,,True,
Typed?,,,São Paulo,,,
"""
GUIDE = (Path(__file__).parents[2] / "docs" / "quiz.md").read_text(encoding="utf-8")


@pytest.fixture
def quiz(tmp_path):
    return Library(tmp_path).find("quiz")


def put_out(progress, kind):
    return [output for output in progress.output if isinstance(output, kind)]


def chart(progress):
    [bars] = [part for part in put_out(progress, ShowOutput)[-1].parts if isinstance(part, BarsPart)]
    return {bar.text: (bar.value, bar.marked) for bar in bars.bars}


async def next_question(arena, players):
    await arena.resume()
    return await arena.reseat(players)


@shares_arena
async def test_a_quicker_right_answer_earns_more_and_the_class_then_sees_a_chart(arena, quiz):
    arena.script, players = quiz, ["ann", "bob", "cy", "di"]
    await arena.start("seed", players, options={"questions": CAPITALS, "seconds": 10, "pause": -1})
    asked = await arena.reseat(players)
    assert [each.closed for each in put_out(asked, ChatGroups)] == [True]
    for player, answer, elapsed in [("ann", "lima", 1), ("bob", "Lima", 10), ("cy", "Quito", 0)]:
        await arena.answer(player, answer, elapsed)
    shown = await arena.expire()
    assert put_out(shown, ScoreOutput) == [ScoreOutput({"ann": 950, "bob": 500, "cy": 0, "di": 0})]
    assert said(shown)[0] == "The answer is Lima. 2 of 4 got it."
    assert chart(shown) == {"Lima": (2, True), "Quito": (1, False)}
    assert [each.closed for each in put_out(shown, ChatGroups)] == [False]
    assert shown.request == WaitRequest("Next", None)

    await next_question(arena, players)
    await arena.expire()
    assert chart(await arena.resume()) == {"2. Chile?": (4, False), "1. Peru?": (2, False)}
    assert (await arena.resume()).winners == ("ann",)


@shares_arena
async def test_each_kind_of_question_is_asked_and_marked_in_its_own_way(arena, quiz):
    arena.script, players = quiz, ["ann", "bob"]
    await arena.start("seed", players, options={"questions": EVERY_KIND})
    rounds, marks = [await arena.reseat(players)], []
    given = [
        ("All of the above", "x"),
        ("b", "c"),
        (("b", "a"), ("a",)),
        ("False", "True"),
        (" sao paulo.", "rude"),
    ]
    for number, (right, wrong) in enumerate(given, 1):
        await arena.answer("ann", right, 1)
        shown = (await arena.answer("bob", wrong, 1)).progress
        marks += [record.fields["right"] for record in put_out(shown, Record)]
        if number < len(given):
            rounds.append(await next_question(arena, players))
    assert marks == [True, False] * 5
    assert chart(shown) == {"São Paulo": (1, True), "Something else": (1, False)}
    assert [each.seconds for each in rounds] == [5, 20, 20, 20, 20]
    one, _, every, true_or_false, typed = (each.questions[0] for each in rounds)
    assert one.choices[-1] == "All of the above"
    assert (every.many, true_or_false.choices, typed.choices) == ((1, 3), ("True", "False"), None)


@shares_arena
async def test_a_latecomer_is_dealt_in_and_nobody_is_marked_for_a_question_that_they_never_saw(arena, quiz):
    arena.script = quiz
    await arena.start("seed", ["ann", "bob"], options={"questions": CAPITALS, "seconds": 0})
    await arena.reseat(["ann", "bob"])
    await arena.answer("ann", "Lima")
    shown = await arena.expire(absent=["bob"])
    assert said(shown)[0] == "The answer is Lima. 1 of 1 got it."
    assert put_out(shown, Record) == [
        Record("ann", {"question": "1. Peru?", "answer": "Lima", "right": True, "asked": True}),
        Record("bob", {"question": "1. Peru?", "answer": None, "right": False, "asked": False}),
    ]
    asked = await next_question(arena, ["bob", "cy"])
    assert [question.player for question in asked.questions] == ["bob", "cy"]
    await arena.answer("cy", "Santiago")
    assert put_out(await arena.expire(), ScoreOutput) == [ScoreOutput({"ann": 1000, "bob": 0, "cy": 1000})]
    assert said(await arena.resume()) == ["You got 0 of 1 right.", "You got 1 of 1 right."]


@pytest.mark.parametrize(
    ("typed", "right", "counts"),
    [
        ("NEWYORK ", "New York", True),
        ("lodz", "Łódź", True),
        ("l’eau", "L'eau", True),
        ("strasse", "Straße", True),
        ("35", "3.5", False),
        ("5", "-5", False),
        ("22", "2²", False),
        ("=", "≠", False),
        ("か", "が", False),
        ("VICTOR-HUGO", "Victor Hugo", True),
        ("jean paul", "Jean\u2013Paul", True),
        ("x ray", "X-ray", True),
        ("covid 19", "COVID-19", True),
        ("café. ", "Café", True),
        ("北京。", "北京", True),
        ("(2, 3).", "(2,3)", True),
        ("“l\u00b4eau”", '"L\'eau"', True),
        ("1914\u20131918", "1914-1918", True),
        ("h2o", "H₂O", True),
        ("5 cm2", "5 cm²", True),
        ("10^-3", "10⁻³", True),
        ("1½", "1 1/2", True),
        ("12", "1-2", False),
        ("1 2", "1-2", False),
        ("xy", "x-y", False),
        ("2x1", "2x - 1", False),
        ("sin x", "-sin x", False),
        ("its", "it's", False),
        ("11/2", "1 1/2", False),
        ("10-3", "10⁻³", False),
        ("0.3", "0.3...", False),
    ],
)
def test_typing_is_forgiven_its_case_spaces_accents_and_hyphens_and_no_more(typed, right, counts):
    assert counts_as(typed, right) is counts


@pytest.mark.parametrize(
    ("right", "same", "different"),
    [
        ("0.5", [".5", "0.50", "0,5", "0,500"], ["5", "-.5", "0.05", "1/2"]),
        ("-2.5", ["-2.50", "-2,5"], ["2.5", "-25"]),
        ("1000", ["1,000", "1 000", "1,000.00"], ["100", "10,00", "1.000"]),
        ("10", ["10.0"], ["1", "100", "1,0", "010"]),
        ("1", ["1.00"], ["1,000", "10"]),
        ("0", ["0.0"], [".", ","]),
        ("2.50", ["2.50", "2,50"], ["2.5"]),
        ("1,000", ["1000", "1 000."], ["1", "1.000"]),
        ("0,5", ["0.5"], ["5"]),
        (
            "4 Mar 1969",
            ["04/03/1969", "3/4/1969", "March 4th, 1969", "1969年3月4日"],
            ["3 Apr 1969", "4/3/69"],
        ),
        ("Tuesday, March 4, 1969", ["the 4th of March 1969"], ["1969-04-03", "4/1969/3", "4 March"]),
        ("25 Sept 800", ["25/9/800", "September 25, 800"], ["25 Sept 800 BC"]),
        ("25 December", ["December 25th", "25/12"], ["25", "December"]),
        ("1969-03-04", ["1969-03-04"], ["4/3/1969"]),
        ("007", ["007"], ["7"]),
        ("50%", ["50 %", "50", "50.0%"], ["0.5", "5%", "$50"]),
        ("-£2.50", ["-2.5", "£-2.50"], ["£2.50", "-$2.50", "-250"]),
    ],
)
def test_a_typed_number_or_date_counts_however_it_is_written(right, same, different):
    assert [typed for typed in same + different if counts_as(typed, right)] == same


def test_questions_are_checked_as_they_are_set_in_any_game_that_declares_them(quiz):
    copy = replace(quiz, name="mine", source=quiz.source + "#")
    with pytest.raises(GameError, match=r"^Row 3 of the questions has no right answer"):
        convert(copy, "questions", CAPITALS + "Three?")
    undeclared = replace(quiz, source=quiz.source.replace("QUESTIONS_OPTION", "OTHER"))
    assert convert(undeclared, "questions", "Three?") == "Three?"


@shares_arena
async def test_the_guides_file_is_read_and_its_game_is_played(arena):
    [saved] = re.findall(r"```csv\n(.*?)```", GUIDE, re.DOTALL)
    assert [question.kind for question in read_quiz(saved).questions] == ["one", "one", "true_false", "typed"]
    arena.script = read_source("race", re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)[0])
    _, history = await play_out(arena, "seed", ["ann", "bob"], lambda _: "Lima")
    assert history[-1].winners == ("ann",)
