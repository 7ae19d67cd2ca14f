"""Styles, boards, scores and chat groups."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.match import ChatGroups, Refused, SayOutput, ScoreOutput, ShowOutput, Span
from games.runner.styles import COLORS, HEX_COLOR, plain, spans, style
from tests.games.arena import said, shares_arena


@pytest.mark.parametrize(
    ("text", "looks"),
    [
        (f"a{style('b', 'red', 'grey', True)}c", [(1, 2, "red", "gray", True)]),
        (style(f"a{style('b', 'red')}c", bold=True), [(0, 1, True), (1, 2, True, "red"), (2, 3, True)]),
        (f"{style('b', '#FF8800'):^3}", [(1, 2, "#ff8800")]),
        (style("c", "red").rjust(3), [(2, 3, "red")]),
        ("\x1b[2J\x1b[1;92ma\x1b[22mb\x1b[39mc", [(0, 1, True, "green"), (1, 2, "green")]),
        ("\x1b[38;5;196ma\x1b[m\x1b[48;5;232mb\x1b[0mc", [(0, 1, "#ff0000"), (1, 2, "#080808")]),
        ("\x1b[31ma\x1b[4mbc", [(0, 3, "red")]),
        (
            style("a", piece="disc") + style("bc", "red", piece="block"),
            [(0, 1, "disc"), (1, 3, "red", "block")],
        ),
    ],
)
def test_a_look_becomes_spans(text, looks):
    assert len(plain(text)) == 3
    assert [tuple(span.values()) for span in spans(text)] == looks


def test_a_piece_of_an_unknown_shape_is_refused_with_those_that_are_known():
    with pytest.raises(ValueError, match="disc, ring, cross, block, and not 'star'"):
        style("X", piece="star")


def test_styled_text_equals_its_plain_text_but_not_another_look():
    assert "X" in {style("X", "red")}
    assert style("X", "red") != style("X", "blue")


@given(
    st.lists(st.sampled_from(["\x1b[", "\x1b", "m", ";", ":", "38", "48", "5", "2", "1", "999", "x", "é"]))
)
def test_any_escape_codes_give_sound_spans(parts):
    text = "".join(parts)
    for span in spans(text):
        assert 0 <= span["start"] < span["end"] <= len(plain(text))
        assert all(
            span[key] in COLORS or HEX_COLOR.fullmatch(span[key])
            for key in span.keys() & {"color", "background"}
        )


@shares_arena
async def test_text_leaves_plain_with_its_styles_beside_it(arena):
    progress = await arena.play("""
        red = table.style("é", "red")
        print(f"a{red}")
        table.show([["", red]], caption=red)
        table.show({"Ann": 3, "Bob": red})
        print(table.ask("ann", red, ["a", "a", "\\033[31mé\\033[0m"]))
        print(table.ask("ann", "?"))
    """)
    red = (Span(0, 1, "red"),)
    assert progress.output == (
        SayOutput("aé", styles={"text": (Span(1, 2, "red"),)}),
        ShowOutput((("", "é"),), "é", styles={"grid/0/1": red, "caption": red}),
        ShowOutput("Ann: 3\nBob: é", styles={"text": (Span(12, 13, "red"),)}),
    )
    [question] = progress.questions
    assert (question.choices, question.styles) == (("a", "é"), {"prompt": red, "choices/1": red})
    assert (await arena.answer("ann", "É")).progress.output == (SayOutput("é", styles={"text": red}),)
    assert (await arena.answer("ann", "\x1b[30mmine")).progress.output == (SayOutput("␛[30mmine"),)


@shares_arena
async def test_each_player_types_the_labels_of_their_own_unnamed_board(arena):
    await arena.play("""
        table.show(["..", ".."], rows=[8, 7], columns="gh")
        table.show(["..", ".."], to="bob", rows=[7, 8], columns="hg")
        table.show(["..", ".."], name="other", rows="xy", columns="pq")
        print(table.ask_all("?", ["Undo"], cells=[(0, 0), (1, 1)]))
        print(table.ask("ann", "?", ["Undo"], cells=[(0, 0)]))
    """)
    assert await arena.answer("bob", "a1") == Refused("Choose one of: h7, g8, Undo")
    await arena.answer("ann", "g8")
    assert said((await arena.answer("bob", "g8")).progress) == ["{'ann': (0, 0), 'bob': (1, 1)}"]
    assert said((await arena.answer("ann", "undo")).progress) == ["Undo"]


@shares_arena
async def test_scores_and_chat_groups_are_put_out(arena):
    progress = await arena.play("""
        from fractions import Fraction
        table.score({"ann": True, table.style("bob", "red"): Fraction(1, 2)})
        table.chat("ann", [], ["bob"])
        table.chat()
    """)
    assert progress.output == (
        ScoreOutput({"ann": 1, "bob": 0.5}),
        ChatGroups((("ann",), ("bob",))),
        ChatGroups(()),
    )
