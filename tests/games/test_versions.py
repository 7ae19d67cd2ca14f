"""Logs of every version replay, and a script gets the oldest version that it can."""

from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from games.library import Library
from games.manifest import read_source
from games.match import Log, Step
from games.script import GameError
from games.versions import log_version
from tests.games.arena import game, shares_arena


class Sample(msgspec.Struct):
    source: str
    log: Log


def samples(file):
    return msgspec.json.decode(
        (Path(__file__).with_name("samples") / file).read_bytes(), type=dict[str, Sample]
    )


RELEASE = samples("matches-1.0.json")
"""Recorded by commit 31a1de5. `quirks` uses everything whose meaning version 2 changed."""
EVERY_SAMPLE = RELEASE | samples("matches-v2.json")


@shares_arena
@pytest.mark.parametrize("name", EVERY_SAMPLE)
async def test_a_recorded_match_replays(arena, name):
    arena.script = read_source(name, EVERY_SAMPLE[name].source)
    last = (await arena.replay(EVERY_SAMPLE[name].log))[-1]
    assert (last.error, last.questions) == (None, ())


@shares_arena
async def test_version_2_gives_a_plain_game_the_same_digests(arena):
    arena.script = read_source("cards", RELEASE["crazy_eights"].source)
    log = RELEASE["crazy_eights"].log
    assert (await arena.replay(replace(log, version=2)))[-1].winners
    with pytest.raises(GameError, match="newer version"):
        await arena.replay(replace(log, version=3))


def test_the_releases_games_and_todays_tictactoe_are_version_1(tmp_path):
    newer = [name for name, sample in RELEASE.items() if log_version(read_source(name, sample.source)) > 1]
    assert newer == ["quirks"]
    assert log_version(Library(tmp_path).find("tictactoe")) == 1


def test_the_release_can_read_a_step():
    class ReleasedStep(msgspec.Struct, array_like=True):
        answers: dict[str, str | tuple[int, int]]
        digest: str

    sent = msgspec.json.encode(Step({"ann": (0, 1)}, "d"))
    assert msgspec.json.decode(sent, type=ReleasedStep) == ReleasedStep({"ann": (0, 1)}, "d")


@pytest.mark.parametrize(
    "body",
    [
        "import time; time.sleep(1)",
        "table.ask_all('?', cells=[(0, 0)], check=int, bot=str, players=[])",
        "prompt = 'a' if table else f'{table}'; table.ask('ann', prompt + '?', 'ab')",
        "def draw(): return '\\n'.join([])\ntable.show(draw(), 'ann', caption='x')",
        "class Player:\n  def win(self): self.score = 1",
    ],
)
def test_what_the_release_can_run_is_version_1(body):
    assert log_version(game(body)) == 1


@pytest.mark.parametrize(
    "body",
    [
        *(f"table.{name}" for name in ("ask_any", "chat", "elapsed", "options", "score", "style")),
        *(f"table.ask('ann', '?', {word}=1)" for word in ("seconds", "default", "secret")),
        *(f"table.show([], {word}=1)" for word in ("name", "rows", "columns")),
        "table.ask('ann', '?', 'a', cells=[])",
        "table.ask_all('?', choices='a', cells=[])",
        "table.ask_all(lambda me: me)",
        "def prompt(me): return 'a'\ntable.ask_all(prompt=prompt)",
        "table.ask_all({}.get)",
        "a = b; b = a; table.ask_all(a)",
        "points = {}; table.show(points)",
        "table.ask('ann', '?', check=str.isdigit)",
        "table.ask('ann', '?', **{})",
        "table.ask(*[])",
        "ask = table.ask",
        "getattr(table, 'sc' + 'ore')",
        "print('\\033[31m')",
        "print(chr(27))",
    ],
)
def test_anything_newer_or_in_doubt_is_version_2(body):
    assert log_version(game(body)) == 2
