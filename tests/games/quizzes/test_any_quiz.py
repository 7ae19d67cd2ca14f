"""Random quizzes in each layout come back as they were, or are refused. They are never another quiz."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from games.quizzes import read_quiz
from games.script import GameError

WORDS = st.text('abé ,;"\n', max_size=5).map("x{}y".format)
SMALL_NUMBERS = st.integers(0, 6).map(str)
ANSWERS = {
    "words": WORDS,
    "sums": SMALL_NUMBERS,
    "letters": st.sampled_from("ABCDE"),
    "tens": st.integers(3, 9).map("{}0".format),
}


@st.composite
def quizzes(draw, answers):
    """Each question is its text, its options, and the place of the right one."""
    questions = []
    for _ in range(draw(st.integers(1, 5))):
        options = draw(st.lists(answers, min_size=2, max_size=4, unique=True))
        text = draw(WORDS) + draw(st.sampled_from("?."))
        questions.append((text, options, draw(st.integers(0, len(options) - 1))))
    return questions


def four(options):
    return [*options, "", ""][:4]


def ours(number, text, options, right):
    return [text, options[right], *options[:right], *options[right + 1 :]]


def by_letter(number, text, options, right):
    return [text, *four(options), "ABCD"[right]]


def by_text(number, text, options, right):
    return [text, *four(options), options[right]]


def by_number(number, text, options, right):
    return [text, *four(options), right + 1]


def key_first(number, text, options, right):
    return [text, "ABCD"[right], *options]


def kahoot(number, text, options, right):
    return [number, text, *four(options), 20, right + 1]


def quizizz(number, text, options, right):
    return [text, "Multiple Choice", *four(options), right + 1, 30]


HEADED = {
    "Question,Right answer,Wrong 1,Wrong 2,Wrong 3": ours,
    "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3": ours,
    "Fråga,Rätt,Fel 1,Fel 2,Fel 3": ours,
    "Question,A,B,C,D,Correct": by_letter,
    "Question,Answer,A,B,C,D": key_first,
    "Kysymys,A,B,C,D,Oikea": by_letter,
    "Вопрос,Ответ 1,Ответ 2,Ответ 3,Ответ 4,Верный": by_number,
    "pregunta,opcion1,opcion2,opcion3,opcion4,correcta": by_text,
    "#,Question,Answer 1,Answer 2,Answer 3,Answer 4,Time limit (sec),Correct answer(s)": kahoot,
    "Question Text,Question Type,Option 1,Option 2,Option 3,Option 4,Correct Answer,Time in seconds": quizizz,
}
BARE = [ours, by_letter, by_text, by_number, key_first, kahoot]
SEPARATORS = st.sampled_from(",;\t")


def save(header, write_row, quiz, separator):
    rows = [write_row(number, *question) for number, question in enumerate(quiz, 1)]
    rows = [header.split(","), *rows] if header else rows
    width = max(map(len, rows))
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        row + [""] * (width - len(row)) for row in rows
    )
    return text.getvalue()


def read(saved):
    return [(each.text, set(each.choices), each.right) for each in read_quiz(saved).questions]


def written(quiz):
    return [(text, set(options), (options[right],)) for text, options, right in quiz]


@settings(max_examples=60)
@given(quizzes(WORDS), SEPARATORS, st.sampled_from([*HEADED.items(), *(("", each) for each in BARE)]))
def test_an_ordinary_quiz_is_read_back(quiz, separator, layout):
    assume(len(quiz) > 2)
    assert read(save(*layout, quiz, separator)) == written(quiz)


@pytest.mark.parametrize("answers", ANSWERS)
@settings(max_examples=100)
@given(st.data(), SEPARATORS, st.sampled_from(list(HEADED.items())))
def test_under_headings_any_quiz_is_read_back_or_refused(answers, data, separator, layout):
    quiz = data.draw(quizzes(ANSWERS[answers]))
    with suppress(GameError):
        assert read(save(*layout, quiz, separator)) == written(quiz)


@pytest.mark.parametrize("answers", ANSWERS)
@settings(max_examples=100)
@given(st.data(), SEPARATORS, st.sampled_from(BARE))
def test_with_no_headings_any_quiz_is_read_back_or_refused(answers, data, separator, write_row):
    quiz = data.draw(quizzes(ANSWERS[answers]))
    with suppress(GameError):
        assert read(save("", write_row, quiz, separator)) == written(quiz)


PIECES = [
    *',;\t\n\r"? 1Ab\0',
    "\n",
    ",",
    ",",
    "Question",
    "Correct",
    "Wrong",
    "Option 2",
    "x1",
    "Kind",
    "typed",
]


@example("Question,A,B\nQ?")
@given(st.lists(st.sampled_from([*PIECES, "A) ", "ANSWER: A"]), max_size=40).map("".join))
def test_any_text_gives_sound_questions_or_a_sentence(saved):
    with suppress(GameError):
        quiz = read_quiz(saved)
        assert quiz.reading
        for question in quiz.questions:
            assert question.text and question.right
            assert question.kind == "typed" or set(question.right) <= set(question.choices)
