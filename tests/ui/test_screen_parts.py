"""Each part is drawn whole, inside its width, and as nothing but text."""

from collections import Counter

import pytest
from textual.geometry import Size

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
from peer.protocol import events
from peer.ui import transcript
from peer.ui.screen import colors, parts
from peer.ui.screen.arrangement import arrange
from peer.ui.screen.figures import SCALES, figure_of
from peer.ui.text import safe
from tests.ui.driver import using
from tests.ui.scripted import NASTY, in_room, your_turn

ODDITIES = [
    "The ____ | of --- f***",
    "two  spaces",
    "two\nlines",
    "3 hearts",
    "الجواب",
    "word " * 60,
    "x" * 300,
    NASTY,
]
LINE = Picture((Stroke("red", 4, ((0, 0), (1000, 0))),))
ROOMY = parts.Density(spaced=True, card_rows=3, drawing_columns=8)


def drawn(part, width=40, density=ROOMY):
    return [line.plain for line in parts.draw([part], width, density)]


def with_text(text):
    return [
        HeadingPart(text),
        TextPart(text),
        ItemsPart((Item(text, marked=True),)),
        ItemsPart((Item("", text, drawing=LINE),)),
        RowsPart((("a", text), ("b",)), ("one", "two")),
        RowsPart(((text, *"abcdefghijklmnopqrst"),)),
        BarsPart((Bar(text, 1),), 2),
        BarsPart((Bar("a", 1, text),), 2),
        CardsPart((text, "a")),
    ]


@pytest.mark.parametrize("text", ODDITIES)
def test_odd_text_is_whole_in_every_part_and_stays_inside_it(text):
    wanted = Counter("".join(safe(text).split()))
    for part in with_text(text):
        for width, scale in ((36, SCALES[-1]), (76, SCALES[0])):
            lines = parts.draw([part], width, scale.density)
            shown = "".join(line.plain for line in lines)
            assert not wanted - Counter(shown), part
            assert max(line.cell_len for line in lines) <= width, part
            assert not set(shown) & set("\x1b\x07\x9b\r\n\u202e")


def test_only_what_the_game_calls_a_card_has_corners():
    hand = CardsPart(("10♥", "10♥"), {"cards/0": (Span(0, 3, "red", card=True),)})
    assert drawn(hand, 11) == ["10         ", "  ♥    10♥ ", "   10      "]


def test_a_bar_is_as_long_as_its_share_whatever_the_numbers():
    bars = (Bar("a", 10), Bar("b", 5), Bar("c", 0.001), Bar("d", -3), Bar("e", 10**4000))
    lengths = [line.count("▆") for line in drawn(BarsPart(bars, 10), 76)]
    assert lengths == [40, 20, 1, 0, 40]


def test_a_drawing_keeps_its_ink_and_white_rubs_out():
    rubbed = Picture((*LINE.strokes, Stroke("white", 4, ((500, 0), (1000, 0)))))
    top = parts.drawing(LINE, 8)[0]
    assert (top.plain, top.spans[0].style) == ("⠉" * 8, colors.fill_color("red"))
    assert parts.drawing(rubbed, 8)[0].plain.rstrip("\N{BRAILLE PATTERN BLANK}") in ("⠉" * 3 + "⠁", "⠉" * 4)


async def test_a_heading_and_a_drawing_fit_the_smallest_screen_with_their_question():
    frame = Picture((Stroke("black", 4, ((0, 0), (1000, 0))), Stroke("black", 4, ((0, 1000), (1000, 1000)))))
    turn, ask = your_turn(choices=("A cat", "A hat", "A bat"))
    async with using(in_room(turn, events.Show("", "", parts=(HeadingPart("By Bob"), frame)), ask)) as person:
        for text in ("By Bob", "⠉" * 20, "⣀" * 20, "A bat"):
            await person.sees(text)


@pytest.mark.parametrize(
    ("board", "labels"),
    [
        (events.Show("", text="x", name="fleet"), ["fleet"]),
        (events.Show("", grid=(("x",),), name="fleet"), ["fleet"]),
        (events.Show("", text="x", name="fleet", parts=(TextPart("x"),)), []),
        (events.Show("", grid=(), name="fleet"), []),
    ],
)
def test_a_name_labels_text_or_a_grid_but_not_parts_or_an_empty_board(board, labels):
    assert [text.plain for _, text in arrange([figure_of(board)], Size(80, 24)).labels] == labels
    assert ("fleet" in transcript.board(board)) == bool(labels)
