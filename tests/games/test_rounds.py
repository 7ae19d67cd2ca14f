"""Clocks, races, secrets, pauses and players who leave."""

import pytest

from games.match import LOG_VERSION, Accepted, Log, Pause, Refused, SayOutput, Step
from games.runner import limits
from games.script import GameError
from tests.games.arena import said, shares_arena

pytestmark = shares_arena

THREE = ("ann", "bob", "cy")


async def replays(arena, first, step, players=THREE):
    steps = [Step({}, first.digest), step]
    return (await arena.replay(Log(arena.script.sha256, "seed", players, steps, LOG_VERSION)))[-1]


async def test_whoever_is_late_gets_the_default_unchecked_and_the_rest_are_timed(arena):
    first = await arena.play(
        "answers = table.ask_all(lambda me: me + '?', check=int, seconds=5, default='-', secret=True)\n"
        "print(answers, table.elapsed)",
        THREE,
    )
    assert (first.seconds, first.secret, first.race) == (5, True, False)
    assert [question.prompt for question in first.questions] == ["ann?", "bob?", "cy?"]
    await arena.answer("cy", "3", 1.23456)
    await arena.answer("ann", "1", 99)
    last = await arena.expire()
    assert said(last) == ["{'ann': 1, 'bob': '-', 'cy': 3} {'ann': 5.0, 'cy': 1.235}"]
    with pytest.raises(GameError, match="Nobody is being asked"):
        await arena.expire()

    answers = {"ann": "1", "bob": None, "cy": "3"}
    assert await replays(arena, first, Step(answers, last.digest, {"cy": 1.23456, "ann": 99})) == last
    with pytest.raises(GameError, match="at step 1"):
        await replays(arena, first, Step(answers, last.digest, {"cy": 2, "ann": 99}))


async def test_a_time_is_kept_only_from_an_ask_with_a_clock(arena):
    await arena.play("table.ask('ann', '?', seconds=9); table.ask('ann', '?'); print(table.elapsed)")
    await arena.answer("ann", "", 1)
    assert said((await arena.answer("ann", "", 1)).progress) == ["{}"]


async def test_the_first_good_answer_wins_a_race(arena):
    first = await arena.play(
        "print(table.ask_any('?', check=int, seconds=5, default=0), table.elapsed)", THREE
    )
    assert first.race
    assert isinstance(await arena.answer("ann", "no"), Refused)
    assert await arena.answer_for("cy") == Accepted(None, None)
    won = (await arena.answer("bob", "7", 2)).progress
    assert said(won) == ["('bob', 7) {'bob': 2.0}"]
    assert isinstance(await arena.answer("ann", "8"), Refused)
    assert await replays(arena, first, Step({"bob": "7"}, won.digest, {"bob": 2})) == won

    await arena.start("seed", THREE)
    lost = await arena.expire()
    assert said(lost) == ["(None, 0) {}"]
    assert await replays(arena, first, Step(dict.fromkeys(THREE), lost.digest)) == lost


@pytest.mark.parametrize("arguments", ["bot=lambda me: None", "'ab', check=int"])
async def test_a_computer_player_with_no_good_answer_stays_out_of_a_race(arena, arguments):
    await arena.play(f"print(table.ask_any('?', {arguments}), table.ask_any('?', players=[]))")
    await arena.answer_for("ann")
    assert said((await arena.answer_for("bob")).progress) == ["(None, None) (None, None)"]


@pytest.mark.parametrize(
    ("arguments", "value", "got"),
    [
        ("", "", "''"),
        ("default='gone', check=int", None, "'gone'"),
        ("check=int", "", "''"),
        ("check=lambda text: text[0]", "", "''"),
        ("check=lambda text: [text]", "", "['']"),
        ("check=int, seconds=9", None, "None"),
    ],
)
async def test_a_leaver_gives_the_default_or_else_empty_text(arena, arguments, value, got):
    first = await arena.play(f"print(repr(table.ask('ann', '?', {arguments})))", THREE)
    accepted = await arena.answer_for("ann")
    assert (accepted.value, said(accepted.progress)) == (value, [got])
    assert await replays(arena, first, Step({"ann": value}, accepted.progress.digest)) == accepted.progress


async def test_a_game_that_asks_a_leaver_for_ever_is_ended(arena):
    await arena.play("while not table.ask('ann', '?'): pass")
    errors = [(await arena.answer_for("ann")).progress.error for _ in range(limits.MAX_BLANK_ANSWERS + 1)]
    assert not any(errors[:-1])
    assert "give this question a bot" in errors[-1]


async def test_enter_answers_a_question_and_a_text_test_refuses(arena):
    await arena.play("table.ask('ann', 'Press Enter'); print(repr(table.ask('ann', '?', check=str.isdigit)))")
    assert (await arena.answer("ann", "")).progress.questions
    assert await arena.answer("ann", "x") == Refused("Use only digits.")
    assert said((await arena.answer("ann", "12")).progress) == ["'12'"]


async def test_sleep_is_a_pause_that_is_limited_and_not_in_the_digest(arena):
    body = (
        "import time\nprint('a', end='')\n{0}(1); {0}(0.5); print('b'); {0}(-1); {0}(999); print('c'); {0}(1)"
    )
    paused, hurried = await arena.play(body.format("time.sleep")), await arena.play(body.format("abs"))
    assert paused.output == (
        Pause(1.5),
        SayOutput("ab"),
        Pause(limits.MAX_PAUSE_SECONDS - 1.5),
        SayOutput("c"),
    )
    assert paused.digest == hurried.digest
    assert (await arena.play("import time\nfor _ in range(1000): print(); time.sleep(0.01)")).error is None


async def test_the_author_gets_the_callers_of_a_crash(arena):
    progress = await arena.play("def helper(n):\n    return 1 / n\nhelper(0)")
    assert progress.error == "game.py, line 3: ZeroDivisionError: division by zero"
    assert progress.traceback.splitlines() == [
        "Traceback (most recent call last):",
        '  File "game.py", line 4, in play',
        "    helper(0)",
        '  File "game.py", line 3, in helper',
        "    return 1 / n",
        "ZeroDivisionError: division by zero",
    ]
    assert "more calls" in (await arena.play("play(table)")).traceback
