"""A game that forges the runner's replies."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.answers import interpret
from games.match import ShowOutput
from games.plain_text import plain_text
from games.runner import limits
from games.sandbox.replies import BadReply, MatchDrawings, read_reply
from tests.games.arena import shares_arena

PLAYERS = ("ann", "bob")
ASK = {"player": "ann", "prompt": "?"}
STROKE = {"color": "red", "width": 4, "points": [[0, 0]]}
BLANK = {"type": "drawing", "strokes": []}
MOVE = [[0, 0], [0, 1]]
FORGE = "import sys\nsend = sys.modules['wit_world'].exchange\n"

names = st.sampled_from([*PLAYERS, "eve", ""])
junk = st.none() | st.integers() | st.text(max_size=3) | st.lists(st.none(), max_size=2)
cells = st.lists(st.lists(st.integers(-1, 800), min_size=2, max_size=2), max_size=2)


def objects(required, **optional):
    return st.fixed_dictionaries(required, optional=optional)


audience = st.lists(names, max_size=3)
outputs = objects(
    {"type": st.sampled_from(["say", "show"]), "text": names, "view": names | junk}, to=audience
)
questions = objects({"player": names, "prompt": names}, choices=audience, cells=cells)
progresses = objects(
    {}, output=st.lists(outputs, max_size=2), questions=st.lists(questions, max_size=2), winners=audience
)
replies = objects({"progress": progresses}) | objects({}, progress=junk, value=junk, refused=junk)


@given(replies.map(lambda reply: json.dumps(reply).encode()) | st.binary(max_size=20))
def test_any_reply_is_refused_or_safe_to_act_on(line):
    try:
        progress = read_reply(line, PLAYERS).progress
    except BadReply:
        return
    assert b"eve" not in msgspec.json.encode(progress and (progress.winners, [o.to for o in progress.output]))
    for question in progress.questions if progress else ():
        assert question.player in PLAYERS
        answer = (question.choices or question.cells or ["text"])[0]
        assert interpret(question, answer) == answer
        assert interpret(question, "no such choice")


@pytest.mark.parametrize(
    "progress",
    [
        {"winners": ["eve"]},
        {"winners": ["ann", "ann"]},
        {"winners": ["ann"], "questions": [ASK]},
        {"error": "x", "questions": [ASK]},
        {"error": ""},
        {"error": "x" * 1001},
        {"questions": [ASK, ASK]},
        {"questions": [ASK | {"choices": []}]},
        {"questions": [ASK | {"choices": ["x" * 1001]}]},
        {"questions": [ASK | {"choices": ["a"], "cells": []}]},
        {"questions": [ASK | {"cells": [[0, 100]]}]},
        {"questions": [ASK | {"prompt": "x" * 10_001}]},
        {"output": [{"type": "say", "text": "x", "to": ["eve"]}]},
        {"output": [{"type": "say", "text": "x" * 10_001}]},
        {"output": [{"type": "say", "text": "\ud800"}]},
        {"output": [{"type": "say", "text": ""}] * 1001},
        {"output": [{"type": "show", "view": [[]] * 101}]},
        {"output": [{"type": "show", "view": [[""] * 101]}]},
        {"output": [{"type": "show", "view": [[""]], "rows": ["1", "2"]}]},
        {"output": [{"type": "show", "view": "", "columns": []}]},
        {"output": [{"type": "show", "view": "", "name": "x" * 41}]},
        {"output": [{"type": "score", "points": {"eve": 1}}]},
        {"output": [{"type": "score", "points": {"ann": 1e16}}]},
        {"output": [{"type": "chat", "groups": [["ann"], ["ann"]]}]},
        {"output": [{"type": "pause", "seconds": 40}] * 2},
        {"output": [{"type": "pause", "seconds": -1}]},
        *(
            {"output": [{"type": "say", "text": "ab", "styles": styles}]}
            for styles in (
                {"prompt": []},
                {"text": [{"start": 0, "end": 3}]},
                {"text": [{"start": 0, "end": 2}, {"start": 1, "end": 2}]},
                {"text": [{"start": 0, "end": 1, "color": "url(x)"}]},
            )
        ),
        {"questions": [ASK], "seconds": 0},
        {"questions": [ASK], "seconds": 3601},
        {"questions": [ASK], "traceback": "x"},
        {"race": True},
        {"questions": [ASK], "request": {"type": "reseat"}},
        {"request": {"type": "other"}},
        {"hints": [""] * 21},
        {"winners": ["ann"], "runners_up": [["eve"]]},
        {"winners": ["ann"], "runners_up": [["ann"]]},
        {"runners_up": [["ann"]]},
        {"request": {"type": "wait", "label": ""}},
        {"request": {"type": "wait", "label": "Next", "seconds": 3601}},
        {"output": [{"type": "record", "player": "eve", "fields": {}}]},
        *(
            {"output": [{"type": "record", "player": "ann", "fields": fields}]}
            for fields in (
                {"a": [1]},
                {"a": 1e16},
                {"a" * 41: 1},
                {"a": "x" * 10_001},
                dict.fromkeys(range(33)),
            )
        ),
        *(
            {"questions": [ASK | offers]}
            for offers in (
                {"many": [1, 1]},
                {"choices": ["a"], "many": [1, 2]},
                {"choices": ["a"], "many": [0, 0]},
                {"choices": ["a"] * 101, "many": [1, 101]},
                {"moves": []},
                {"moves": [[[0, 0], [0, 100]]]},
                {"moves": [MOVE], "cells": [[0, 0]]},
                {"choices": ["a"], "draw": True},
                {"choices": ["a"], "drawings": {"b": BLANK}},
                {"choices": [*map(str, range(41))], "drawings": dict.fromkeys(range(41), BLANK)},
            )
        ),
        {"output": [{"type": "show", "view": "x", "parts": [BLANK]}]},
        {"output": [{"type": "show", "view": "", "parts": [BLANK]}] * 201},
        *(
            {"output": [{"type": "show", "view": "", "parts": parts}]}
            for parts in (
                [],
                [{"type": "html", "text": "x"}],
                [{"type": "text", "text": ""}] * 51,
                [{"type": "heading", "text": "x" * 10_001}],
                [
                    {
                        "type": "text",
                        "text": "3 hearts",
                        "styles": {"text": [{"start": 0, "end": 8, "card": True}]},
                    }
                ],
                [{"type": "items", "items": [{"text": ""}] * 201}],
                [{"type": "items", "items": [{"text": "", "drawing": BLANK}] * 41}],
                [{"type": "rows", "rows": [[""] * 101]}],
                [{"type": "bars", "bars": [], "most": 0}],
                [{"type": "bars", "bars": [{"text": "", "value": 2}], "most": 1}],
                [{"type": "cards", "cards": [], "styles": {"cards/0": []}}],
                [{"#": [1]}],
            )
        ),
        *(
            {"output": [{"type": "show", "view": "", "parts": [BLANK | {"strokes": strokes}]}]}
            for strokes in (
                [STROKE] * 101,
                [STROKE | {"points": [[0, 0]] * 1001}],
                [STROKE | {"points": []}],
                [STROKE | {"points": [[0, 1001]]}],
                [STROKE | {"points": [[0, 0.5]]}],
                [STROKE | {"width": 51}],
                [STROKE | {"color": "url(x)"}],
            )
        ),
    ],
)
@pytest.mark.parametrize("drawings", [[], [BLANK]], ids=["no drawings", "drawings"])
def test_a_progress_beyond_the_rules_is_refused(progress, drawings):
    with pytest.raises(BadReply):
        read_reply(json.dumps({"progress": progress, "drawings": drawings}).encode(), PLAYERS)


@pytest.mark.parametrize(
    "drawings",
    [[BLANK] * 2, [{"strokes": [STROKE | {"points": [[0, 0]] * 1000}]}] * 301],
    ids=["blank", "full"],
)
def test_the_peer_keeps_only_so_many_drawings_of_a_match(drawings):
    kept = MatchDrawings()
    for drawing in drawings[1:]:
        read_reply(json.dumps({"drawings": [drawing]}).encode(), PLAYERS, kept)
    with pytest.raises(BadReply):
        read_reply(json.dumps({"drawings": drawings[:1]}).encode(), PLAYERS, kept)


numbers = st.integers(-2, 1002) | st.sampled_from([0.5, 1e300, 10**30])
strokes = objects(
    {
        "color": st.sampled_from(["red", "white", "#00ff00", "pink"]),
        "width": st.integers(0, 51),
        "points": st.lists(st.tuples(numbers, numbers), max_size=3),
    }
)
drawings = objects({"strokes": st.lists(strokes, max_size=2)})
references = objects({"#": st.lists(st.integers(-1, 1), max_size=2)})
spans = objects({"start": st.integers(-1, 2), "end": st.integers(0, 4)}, card=st.booleans())
places = st.sampled_from(["text", "items/0", "notes/0", "rows/0/0", "header/0", "bars/0", "cards/0"])
texts = st.sampled_from(["", "Q♥", "a\nb"])
entries = st.lists(objects({"text": texts, "value": numbers}, note=texts, drawing=references), max_size=2)
lines = st.lists(texts, max_size=2)
parts = references | objects(
    {
        "type": st.sampled_from(["heading", "text", "items", "rows", "bars", "cards"]),
        **{"text": texts, "items": entries, "bars": entries, "most": numbers},
        **{"rows": st.lists(lines, max_size=2), "header": lines, "cards": lines},
    },
    styles=st.dictionaries(places, st.lists(spans, max_size=2), max_size=1),
)


@given(parts, st.lists(drawings, max_size=1))
def test_any_part_is_refused_or_can_be_drawn_as_text(part, sent):
    reply = {"drawings": sent, "progress": {"output": [{"type": "show", "view": "", "parts": [part]}]}}
    try:
        (board,) = read_reply(json.dumps(reply).encode(), PLAYERS).progress.output
    except BadReply:
        return
    text, styled = plain_text(board.parts)
    assert all(0 <= span.start < span.end <= len(text) for span in styled)
    assert all(text[span.start : span.end] == "Q♥" for span in styled if span.card)
    assert msgspec.json.decode(msgspec.json.encode(board), type=ShowOutput) == board


@shares_arena
@pytest.mark.parametrize(
    ("forgery", "cause"),
    [
        ("""send('{"a":' + '[' * 100_000)""", "makes no sense"),
        ("""send('{"progress": {}}\\n{"progress": {}}')""", "makes no sense"),
        ("send('')", "makes no sense"),
        ("for n in range(17): table._board_names = set(); table.show('', name=n)", "makes no sense"),
        (f"send(' ' * {limits.MAX_OUTPUT_BYTES} + '1')", limits.TOO_MUCH_OUTPUT),
        ("""send('{"stopped": "time", "line": 99}')""", "game.py: The game ran"),
    ],
)
async def test_a_forged_reply_ends_the_match(arena, forgery, cause):
    assert cause in (await arena.play(FORGE + forgery)).error


@shares_arena
@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        (["ann"], {"value": "not offered", "progress": {}}),
        (["ann"], {"value": "a"}),
        (["ann"], {"refused": "no"}),
        (["ann", "bob"], {"value": "a", "progress": {}}),
    ],
)
async def test_a_game_cannot_stall_a_round_or_cut_it_short(arena, asked, reply):
    opening = {"progress": {"questions": [ASK | {"player": name, "choices": ["a"]} for name in asked]}}
    await arena.play(f"{FORGE}send({json.dumps(opening)!r}); send({json.dumps(reply)!r})")
    assert "makes no sense" in (await arena.answer_for("ann")).progress.error
