"""A game that forges the runner's replies."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.answers import interpret
from games.runner import limits
from games.sandbox.replies import BadReply, read_reply
from tests.games.arena import shares_arena

PLAYERS = ("ann", "bob")
ASK = {"player": "ann", "prompt": "?"}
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
        {"hints": [""] * 21},
    ],
)
def test_a_progress_beyond_the_rules_is_refused(progress):
    with pytest.raises(BadReply):
        read_reply(json.dumps({"progress": progress}).encode(), PLAYERS)


@shares_arena
@pytest.mark.parametrize(
    ("forgery", "cause"),
    [
        ("""send('{"a":' + '[' * 100_000)""", "makes no sense"),
        ("""send('{"progress": {}}\\n{"progress": {}}')""", "makes no sense"),
        ("send('')", "makes no sense"),
        ("for n in range(17): table._board_names = set(); table.show('', name=n)", "makes no sense"),
        (f"send(' ' * {limits.MAX_OUTPUT_BYTES} + '1')", limits.FLOOD),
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
