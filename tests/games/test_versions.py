"""Logs of every version replay, and every new match has one meaning."""

from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from games.manifest import read_source
from games.match import LOG_VERSION, Log
from games.script import GameError
from tests.games.arena import said, shares_arena


class Sample(msgspec.Struct):
    source: str
    log: Log


def samples(file):
    return msgspec.json.decode(
        (Path(__file__).with_name("samples") / file).read_bytes(), type=dict[str, Sample]
    )


RELEASE = samples("matches-1.0.json")
"""Recorded by commit 31a1de5. `quirks` uses everything whose meaning version 2 changed."""
EVERY_SAMPLE = RELEASE | samples("matches-v2.json") | samples("matches-v3.json")


@shares_arena
@pytest.mark.parametrize("name", EVERY_SAMPLE)
async def test_a_recorded_match_replays(arena, name):
    arena.script = read_source(name, EVERY_SAMPLE[name].source)
    last = (await arena.replay(EVERY_SAMPLE[name].log))[-1]
    assert (last.error, last.questions) == (None, ())


@shares_arena
async def test_every_version_gives_a_plain_game_the_same_digests(arena):
    arena.script = read_source("cards", RELEASE["crazy_eights"].source)
    log = RELEASE["crazy_eights"].log
    for version in range(2, LOG_VERSION + 1):
        assert (await arena.replay(replace(log, version=version)))[-1].winners
    with pytest.raises(GameError, match="newer version"):
        await arena.replay(replace(log, version=LOG_VERSION + 1))


@shares_arena
async def test_a_call_means_the_same_however_its_arguments_reach_it(arena):
    first = await arena.play("""
        DIGITS = str.isdigit
        def ask(prompt, board):
            table.show(board)
            return table.ask("ann", prompt, check=DIGITS)
        print(ask(lambda me: f"{me}?", {"ann": 1}))
    """)
    assert (first.output[0].view, first.questions[0].prompt) == ("ann: 1", "ann?")
    assert (await arena.answer("ann", "abc")).message == "Use only digits."
    assert said((await arena.answer("ann", "12")).progress) == ["12"]


@shares_arena
@pytest.mark.parametrize(
    ("version", "printed"), [(1, "False mine mine"), (2, "False {} mine"), (3, "True {} []")]
)
async def test_an_older_match_keeps_the_names_that_came_later_for_itself(arena, version, printed):
    body = """
        table.elapsed = table.absent = "mine"
        table.ask("ann", "?")
        print(hasattr(table, "reseat"), table.elapsed, table.absent)
    """
    await arena.play(body, version=version)
    assert said((await arena.answer("ann", "")).progress) == [printed]


@shares_arena
async def test_a_choice_with_an_escape_code_can_still_be_picked_in_a_match_of_version_1(arena):
    first = await arena.play("table.ask('ann', '?', ['\\x1b[31mred'])", version=1)
    assert (await arena.answer("ann", first.questions[0].choices[0])).value == "\x1b[31mred"
