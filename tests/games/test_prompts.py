"""A host's own prompts, as they are typed, pasted or saved from a spreadsheet."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games import options
from games.manifest import read_source
from games.prompts import read_prompts
from games.script import GameError


def test_lines_are_tidied_and_each_is_kept_once():
    text = 'one, two\r\n\r\n  three   four \r\n"five, ""six"""\r\n"seven" and "eight"\r\none, two'
    assert read_prompts(text) == ["one, two", "three four", 'five, "six"', '"seven" and "eight"']


@pytest.mark.parametrize(
    "text",
    [
        '"one,\r\ntwo"\r\nthree\r\n',
        ',\n,"one, two"\n,three\n',
        "sep=;\none, two;\nthree;\n",
        "```text\none, two\nthree\n```",
        "\ufeffPrompts:\none, two\nthree",
        "1\tone, two\n2\tthree\n",
        '1,"one, two"\n  \n2,three\n',
        'Our party\nNo., Prompt, Topic\n1, "one, two", sums\n2, three,\n',
        'Prompts,,\nNo,Prompt,Topic\n1,"one, two",sums\n2,three,sums',
        'Prompts,\n1,"one, two"\n2,three',
        "Prompts\t\n\tone, two\n\tthree",
        "a)\tone, two\nb)\tthree",
    ],
)
def test_wrappings_headings_and_numbering_are_no_part_of_a_prompt(text):
    assert read_prompts(text) == ["one, two", "three"]


@pytest.mark.parametrize("lines", [["one, two", "three, four"], ["a cat", "Be quick, prompt, and", "a dog"]])
def test_typed_prompts_may_have_commas(lines):
    assert read_prompts("\n".join(lines)) == lines


def test_headings_alone_are_no_prompts():
    assert read_prompts("No,Prompt") == read_prompts("No,Prompt\n1,\n2,") == []


def test_a_pasted_cell_may_begin_with_a_quotation():
    assert read_prompts('No.\tPrompt\n1\t"Sorry" is hard\n2\ta dog') == ['"Sorry" is hard', "a dog"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a cat,animals\na hat,clothes", "2 columns have words"),
        ("No.,Prompt\n1,one, two", "as many cells as the headings"),
        ("Prompt,\na cat, in a hat\na dog", "as many cells as the headings"),
        ("a cat\n#FORMAT! 1969-07-20", "date whose calendar or format cannot be known"),
    ],
)
def test_a_file_that_would_be_misread_is_refused_when_it_is_set(text, cause):
    script = read_source("party", 'OPTIONS = {"own": ""}\nPROMPTS_OPTION = "own"\ndef play(table): pass')
    assert options.for_game(script, {}) == {"own": []}
    with pytest.raises(GameError, match=cause):
        options.convert(script, "own", text)


@given(st.lists(st.from_regex(r'[a-c]([a-c,;"]| [a-c])*', fullmatch=True), min_size=2, unique=True))
def test_a_numbered_column_is_read_back_as_it_was_saved(prompts):
    csv.writer(saved := io.StringIO()).writerows(enumerate(prompts, 1))
    assert read_prompts(saved.getvalue()) == prompts


@given(st.text('ab1 ,;"\t\r\n\0`'))
def test_any_text_is_read_or_refused(text):
    with suppress(GameError):
        assert all(prompt and prompt == " ".join(prompt.split()) for prompt in read_prompts(text))
