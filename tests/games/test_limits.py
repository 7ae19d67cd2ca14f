"""Each limit on a running game, just below and just above."""

import pytest

from games.match import Accepted, Refused
from games.runner import limits
from games.sandbox import sandbox
from tests.games.arena import shares_arena

pytestmark = shares_arena


@pytest.mark.parametrize(
    ("line", "most", "cause"),
    [
        ("table.say('x' * N)", limits.MAX_TEXT, "limit is 10,000"),
        ("print('x' * N)", limits.MAX_TEXT, "limit is 10,000"),
        ("table.show('x' * N)", limits.MAX_TEXT, "limit is 10,000"),
        ("table.ask('ann', 'x' * N)", limits.MAX_TEXT, "limit is 10,000"),
        ("table.ask('ann', '?', ['x' * N])", limits.MAX_ANSWER, "limit is 1,000"),
        ("table.ask('ann', '?', range(N))", limits.MAX_CHOICES, "over 10,000 choices"),
        ("table.ask('ann', '?', cells=[(0, 0)] * N)", limits.MAX_CHOICES, "over 10,000 cells"),
        ("table.ask('ann', '?', moves={(0, 0): [(0, 1)] * N})", limits.MAX_CHOICES, "over 10,000 moves"),
        ("table.ask('ann', '?', range(200), many=N)", limits.MAX_PICKS, "from 1 to 100"),
        (
            "import games; table.ask('ann', '?', [games.Drawing([('red', 1, [(n, 0)])]) for n in range(N)])",
            limits.MAX_DRAWINGS_AT_ONCE,
            "at most 40 drawings",
        ),
        ("table.show('', caption='x' * N)", limits.MAX_TEXT, "limit is 10,000"),
        ("table.wait('x' * N)", limits.MAX_LABEL, "limit is 40"),
        ("table.record('ann', **{'x' * N: 1})", limits.MAX_LABEL, "limit is 40"),
        ("table.ask('ann', '?', cells=[(0, N - 1)])", limits.MAX_GRID_SIDE, "from 0 to 99"),
        ("table.show(['x' * N] * 100)", limits.MAX_GRID_SIDE, "at most 100 rows"),
        ("table.show(['x'] * N)", limits.MAX_GRID_SIDE, "at most 100 rows"),
        ("table.ask('ann', '?', seconds=N)", limits.MAX_CLOCK_SECONDS, "from 0 to 3,600"),
        ("for n in range(N): table.show('', name=n)", limits.MAX_BOARD_NAMES, "at most 16 names"),
        ("table.show('', name='x' * N)", limits.MAX_LABEL, "limit is 40"),
        ("table.show(['x'], rows=['x' * N])", limits.MAX_LABEL, "limit is 40"),
        ("table.score({'ann': -N})", limits.MAX_SCORE, "A score is at most"),
        ("for _ in range(N): print()", limits.MAX_OUTPUTS, limits.TOO_MUCH_OUTPUT),
        ("[print('é' * 500) for _ in range(N)]; table.ask('ann', '?')", 243, limits.TOO_MUCH_OUTPUT),
    ],
)
async def test_output_is_limited(arena, line, most, cause):
    below = await arena.play(line.replace("N", str(most)))
    assert below.error is None
    above = await arena.play(line.replace("N", str(most + 1)))
    assert above.error.startswith("game.py, line 2: ")
    assert cause in above.error


async def test_a_flood_cannot_be_caught(arena):
    progress = await arena.play("while True:\n    try: print('again')\n    except BaseException: pass")
    assert limits.TOO_MUCH_OUTPUT in progress.error


async def test_an_answer_is_limited(arena):
    await arena.play("table.ask('ann', '?')")
    assert isinstance(await arena.answer("ann", "x" * (limits.MAX_ANSWER + 1)), Refused)
    assert isinstance(await arena.answer("ann", "x" * limits.MAX_ANSWER), Accepted)


async def test_the_most_picks_are_lowered_to_the_limit(arena):
    progress = await arena.play("table.ask('ann', '?', range(200), many=(1, 200))")
    assert progress.questions[0].many == (1, limits.MAX_PICKS)


async def test_memory_is_limited(arena):
    assert (await arena.play("bytes(90 << 20)")).error is None
    for line in ("bytes(128 << 20)", "kept = []\nfor _ in iter(int, 1): kept.append(bytes(3000))"):
        progress = await arena.play(line)
        assert progress.error.startswith("game.py, line ")
        assert progress.error.endswith("MemoryError: The game ran out of memory.")


async def test_runaway_recursion_ends_the_match(arena):
    assert "line 2: RecursionError" in (await arena.play("play(table)")).error
    progress = await arena.play("deep = []\nfor _ in range(200_000): deep = [deep]\nrepr(deep)")
    assert progress.error.startswith("game.py")


async def test_the_largest_script_runs(arena):
    lines = "".join(f"x = [{100_000 + n}, 'a', len('abc') + 1]\n" for n in range(6_890))
    assert (await arena.play(lines)).error is None
    assert len(arena.script.source) > 255 * 1024


async def test_time_is_limited_for_each_answer_and_an_endless_loop_is_found(arena, monkeypatch):
    arena.close()
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 1)
    await arena.play("""
        while table.ask("ann", "?") == "think":
            sum(range(600_000))
        import itertools
        for player in itertools.cycle(table.players):
            continue
    """)
    for _ in range(12):
        assert (await arena.answer("ann", "think")).progress.error is None
    error = (await arena.answer("ann", "spin")).progress.error
    assert error.startswith("game.py, line 5: ")
    assert "endless loop" in error


@pytest.mark.parametrize(
    ("ending", "place"),
    [("while True: sum(range(9999))", "game.py, line 4: "), ("max(iter(int, 1))", "game.py: ")],
)
async def test_a_loop_that_ended_is_not_blamed(arena, monkeypatch, ending, place):
    arena.close()
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.5)
    assert (await arena.play(f"n = 100\nwhile n: n -= 1\n{ending}")).error.startswith(place)
