"""Whatever a script, an option, an answer, a drawing or a name holds, it gives a value or a clear refusal."""

import codecs
from collections import Counter
from contextlib import suppress
from itertools import permutations

import msgspec
from hypothesis import example, given
from hypothesis import strategies as st

from games.answers import Labels, interpret
from games.library import CatalogueName
from games.lint import lint
from games.manifest import read_file, read_source
from games.match import Picture, Question, Refused
from games.options import convert, declared
from games.plain_text import BRAILLE_COLUMNS, braille
from games.runner.offers import read_value
from games.script import GameError

TEXT = st.text(st.characters(), max_size=6)
NUMBERS = st.integers() | st.floats() | st.booleans()
VALUES = (
    *(
        "2",
        "2, 6",
        "True",
        "'a'",
        "'\\ud800'",
        "1e999",
        "-1j",
        "9" * 5000,
        "0x" + "f" * 5000,
        "x",
        "[]",
        "b'\\x1b'",
    ),
    *(
        "{'a': 1}",
        "{[]: 1}",
        "{'a': -0x" + "f" * 300 + "}",
        "0x" + "f" * 300 + "+1j",
        "f'{x}'",
        "'{x}'",
        "*x",
        "x()",
    ),
)
LINES = (
    *(
        "TITLE = {}",
        "PLAYERS = {}",
        "OPTIONS = {}",
        "title = {}",
        "x = {}",
        "{}",
        "def x(): return {}",
        "\0{}",
    ),
    *(
        "table.ask(x, {})",
        "table.show({})",
        "table.ask_all({}, cells=x)",
        "table.options[{}]",
        "# coding: {}",
    ),
)
OPTIONS = read_source("game", "OPTIONS = {'n': 1, 'f': 0.5, 'b': True, 's': ''}\nplay = 0")


@given(
    st.sampled_from([b"", codecs.BOM_UTF8, b"\xff", b"# coding: hex\n", b"# coding: unicode_escape\n"]),
    st.lists(st.builds(str.format, st.sampled_from(LINES), st.sampled_from(VALUES)), max_size=4),
)
@example(b"# coding: unicode_escape\n", ["'\\ud800'"])
def test_a_script(tmp_path_factory, start, lines):
    path = tmp_path_factory.getbasetemp() / "any.py"
    path.write_bytes(start + "\n".join([*lines, "def play(table): pass"]).encode())
    try:
        script = read_file(path)
    except GameError as error:
        assert str(error).startswith("any.py")
    else:
        assert 1 <= script.min_players <= script.max_players <= 32
        assert msgspec.json.encode([script, declared(script), lint(script)])


@given(st.sampled_from("nfbs"), NUMBERS | NUMBERS.map(str) | TEXT)
def test_an_option(name, value):
    with suppress(GameError):
        converted = convert(OPTIONS, name, value)
        assert type(converted) is type(declared(OPTIONS)[name])
        assert convert(OPTIONS, name, msgspec.json.decode(msgspec.json.encode(converted))) == converted


LABELS = st.lists(st.text("aA1 0,", max_size=2), max_size=3).map(tuple)
CELLS = st.tuples(st.integers(0, 3), st.integers(0, 3))


@given(LABELS, LABELS, LABELS, st.lists(CELLS, max_size=3), st.text("abA10 ,") | TEXT | NUMBERS | CELLS)
def test_an_answer(rows, columns, choices, cells, raw):
    question, labels = Question("ann", "?", choices or None, tuple(cells) or None), Labels(rows, columns)
    value = interpret(question, raw, labels)
    assert msgspec.json.encode(value)
    if not isinstance(value, Refused):
        assert value in (*choices, *cells) or not (choices or cells)
        assert interpret(question, value, labels) == value


PICKS = st.lists(st.text("aA1 0,", max_size=2) | CELLS | NUMBERS, max_size=3).map(tuple)


@given(LABELS, LABELS, LABELS, st.lists(CELLS, min_size=2, max_size=3), st.text("abA10 ,-") | TEXT | PICKS)
def test_several_picks_or_a_move(rows, columns, choices, cells, raw):
    labels, moves = Labels(rows, columns), tuple(permutations(cells, 2))
    several = Question("ann", "?", choices or None, tuple(cells), many=(0, 2))
    if not isinstance(picks := interpret(several, raw, labels), Refused):
        assert len(picks) <= 2
        assert Counter(picks) <= Counter([*choices, *cells])
        assert interpret(several, picks, labels) == picks
    move = interpret(Question("ann", "?", choices or None, moves=moves), raw, labels)
    assert isinstance(move, Refused) or move in (*choices, *moves)


def strokes(colors, widths, coordinates):
    points = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=4)
    return st.fixed_dictionaries({"color": colors, "width": widths, "points": points})


COLORS = st.sampled_from(["red", "white", "#00ff00"])
GOOD_STROKES = strokes(COLORS, st.integers(1, 50), st.integers(0, 1000))
ODD_STROKES = strokes(COLORS | TEXT, st.integers(0, 51) | NUMBERS, st.integers(-1, 1001) | NUMBERS)


@given(st.lists(GOOD_STROKES, max_size=3), st.lists(ODD_STROKES, max_size=1))
def test_a_drawing_that_is_taken_reaches_the_game_unchanged_and_can_be_shown(good, odd):
    try:
        picture = msgspec.convert({"strokes": good + odd}, Picture)
    except (msgspec.ValidationError, UnicodeError):
        assert odd
        return
    assert interpret(Question("ann", "?", draw=True), picture) == picture
    in_the_game = read_value(msgspec.json.decode(msgspec.json.encode(picture)))
    assert msgspec.convert(in_the_game.message(), Picture) == picture
    assert {len(row) for row in braille(picture).splitlines()} == {BRAILLE_COLUMNS}


@given(st.text("ab./@01\\: \n", max_size=8))
def test_a_published_name(text):
    if name := CatalogueName.parse(text):
        assert CatalogueName.parse(str(name)) == name
        assert all(part.strip(".") and not {*part} & {*"/\\:@"} for part in (name.publisher, name.name))
