"""Boards that are made of parts, playing cards, and the plain text that says the same."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.match import (
    Bar,
    BarsPart,
    CardsPart,
    HeadingPart,
    Item,
    ItemsPart,
    Picture,
    RowsPart,
    Span,
    Stroke,
    TextPart,
)
from games.plain_text import braille, plain_text
from games.runner import limits
from tests.games.arena import shares_arena

IMPORTS = "from games import Bars, Card, Cards, Drawing, Heading, Items, Rows, Text\n"
DOT = Picture((Stroke("red", 4, ((0, 0),)),))
ODDITIES = ["____", "a | b", "a   b", "one\ntwo", "3 hearts", "Q♥", "الجواب", "x" * 300, "<b>[red]"]


async def shown(arena, view):
    progress = await arena.play(f"{IMPORTS}table.show({view})")
    assert progress.error is None
    return progress.output[0]


@shares_arena
@pytest.mark.parametrize(
    ("view", "parts"),
    [
        ("Heading('Hi')", [HeadingPart("Hi")]),
        ("[Heading(1), 'two', Text('three')]", [HeadingPart("1"), TextPart("two"), TextPart("three")]),
        ("(Text(n) for n in range(2))", [TextPart("0"), TextPart("1")]),
        ("Items(['a', 'b'], {'b': 'by Ada'}, 'b')", [ItemsPart((Item("a"), Item("b", "by Ada", True)))]),
        ("Items([Drawing([('red', 4, [(0, 0)])])], ['Ada'])", [ItemsPart((Item("", "Ada", drawing=DOT),))]),
        ("Rows([['a', 1], []], header=['x'])", [RowsPart((("a", "1"), ()), ("x",))]),
        ("Bars({'a': 2, 7: -1}, marked=[7])", [BarsPart((Bar("a", 2), Bar("7", -1, marked=True)), 2)]),
        ("Bars({'a': 0})", [BarsPart((Bar("a", 0),), 1)]),
        ("Bars({'a': 1}, most=5)", [BarsPart((Bar("a", 1),), 5)]),
        ("Cards(['Skip'])", [CardsPart(("Skip",))]),
        ("[Card(10, 'clubs')]", [CardsPart(("10♣",), {"cards/0": (Span(0, 3, card=True),)})]),
        ("Text(table.style('a', 'red'))", [TextPart("a", {"text": (Span(0, 1, "red"),)})]),
        ("Drawing([('red', 4.2, [(-7, 0.3)])])", [DOT]),
    ],
)
async def test_a_part_leaves_the_sandbox_as_its_struct(arena, view, parts):
    board = await shown(arena, view)
    assert (board.view, board.parts) == ("", tuple(parts))


@shares_arena
@pytest.mark.parametrize("odd", ODDITIES, ids=lambda odd: odd[:8])
async def test_odd_text_stays_whole_and_is_only_text_in_every_part(arena, odd):
    view = "[Heading(X), Text(X), Items([X], [X]), Rows([[X]], [X]), Bars({X: 1}, [X]), Cards([X])]"
    parts = (await shown(arena, view.replace("X", repr(odd)))).parts
    assert not any(part.styles for part in parts)
    assert plain_text(parts).text.count(odd) == view.count("X")


@shares_arena
async def test_a_card_is_plain_text_to_its_game_and_is_marked_wherever_it_is_shown(arena):
    first = await arena.play(f"""{IMPORTS}import copy
queen = copy.deepcopy(Card("Q", "♥️"))
assert (queen, len(queen), queen.rank, queen.suit, str(queen)) == ("Q♥", 2, "Q", "♥", "Q♥")
table.say(f"{{queen:>3}}{{queen}} Q♥")
table.show([[table.style(queen, background="blue")]])
assert table.ask("ann", "?", [queen]) is queen
""")
    line, board = first.output
    card = Span(0, 2, "red", card=True)
    assert line.text == " Q♥Q♥ Q♥"
    assert line.styles == {"text": (Span(1, 3, "red", card=True), Span(3, 5, "red", card=True))}
    assert board.styles == {"grid/0/0": (Span(0, 2, "red", "blue", card=True),)}
    assert first.questions[0].styles == {"choices/0": (card,)}
    assert (await arena.answer("ann", "q♥")).progress.error is None


@shares_arena
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("Items('abc')", "Items takes a list"),
        ("Rows(['abc'])", "A row takes a list"),
        ("Items([1, 2], ['one'])", "2 things, and 1 notes"),
        ("Bars([1])", "Give Bars a dict"),
        ("Bars({'a': float('nan')})", "A bar's value is at most"),
        ("Card('Q', 'cups')", "A suit is one of"),
        ("Card('Queen', '♥')", "A rank is 1 to 3"),
        ("Drawing([('pink', 1, [(0, 0)])])", "A stroke's colour"),
        ("table.show([Text(1), [[1]]])", "holds only parts and text"),
        ("table.show(Text(1), rows='a')", "Only a grid has rows"),
        (f"Cards(range({limits.MAX_ENTRIES + 1}))", "at most 200"),
        (f"table.show([Text(1)] * {limits.MAX_PARTS + 1})", "at most 50 parts"),
        (f"table.show(Items([Drawing()] * {limits.MAX_DRAWINGS_AT_ONCE + 1}))", "at most 40 drawings"),
        (f"for _ in range({limits.MAX_DRAWINGS_SHOWN + 1}): table.show(Drawing())", limits.TOO_MUCH_OUTPUT),
    ],
)
async def test_a_mistake_in_a_part_names_its_line_and_cause(arena, call, cause):
    error = (await arena.play(IMPORTS + call)).error
    assert error.startswith("game.py, line 3: ")
    assert cause in error


@shares_arena
async def test_the_digest_covers_what_parts_say_and_not_how_they_look(arena):
    views = ["Text('a')", "Text('b')", "Heading('a')", "Items(['a'])", "Items(['a'], marked='a')", "''"]
    digests = [(await arena.play(f"{IMPORTS}table.show({view})")).digest for view in views]
    assert len(set(digests)) == len(views)
    assert (await arena.play(f"{IMPORTS}table.show(Text(table.style('a', 'red')))")).digest == digests[0]


def test_parts_read_well_as_plain_text():
    parts = [
        HeadingPart("Votes"),
        BarsPart((Bar("a goose", 2, "Ada", True), Bar("soup", 0)), 4),
        ItemsPart((Item("one", "Bob"), Item("two", marked=True))),
        RowsPart((("Ada", "10"), ("", "7")), ("Who", "Points")),
        CardsPart(("Q♥", "10♣")),
    ]
    assert plain_text(parts).text.split("\n\n") == [
        "Votes",
        "a goose ✓  ██████░░░░░░  2  (Ada)\nsoup       ░░░░░░░░░░░░  0",
        "• one (Bob)\n✓ two",
        "Who  Points\nAda  10\n     7",
        "Q♥  10♣",
    ]


def test_a_drawing_is_braille_dots_and_white_rubs_them_out():
    diagonal, top = ((0, 0), (1000, 1000)), ((0, 0), (1000, 0))
    assert braille(Picture((Stroke("red", 4, diagonal),)), 2) == "⠑⢄"
    assert braille(Picture((Stroke("red", 4, diagonal), Stroke("white", 4, top))), 2) == "⠐⢄"


@given(st.lists(st.text(min_size=1, max_size=30), min_size=1, max_size=4))
def test_a_style_stays_on_its_own_words_in_plain_text(texts):
    def red(place):
        return {f"{place}/{index}": (Span(0, len(text), "red"),) for index, text in enumerate(texts)}

    parts = [
        ItemsPart(tuple(Item(text, text) for text in texts), red("items") | red("notes")),
        BarsPart(tuple(Bar(text, 1, text) for text in texts), 1, red("bars") | red("notes")),
        RowsPart((tuple(texts),), tuple(texts), red("rows/0") | red("header")),
        CardsPart(tuple(texts), red("cards")),
    ]
    text, spans = plain_text(parts)
    twice = [each for each in texts for _ in range(2)]
    assert [text[span.start : span.end] for span in spans] == 2 * twice + 3 * texts
