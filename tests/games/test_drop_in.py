"""People who join and leave during a match, and the defaults that they are given."""

from textwrap import dedent, indent

import pytest
from msgspec.structs import replace

from games.check import check
from games.lint import lint
from games.manifest import read_source
from games.match import LOG_VERSION, Accepted, ChatGroups, Log, ReseatRequest, ScoreOutput, Step
from games.script import GameError
from tests.games.arena import said, shares_arena


def drop_in(body, players="1, 3"):
    """A script whose `play` has this body, beginning on line 4."""
    play = indent(dedent(body).strip("\n"), "    ")
    return read_source("game", f"DROP_IN = True\nPLAYERS = {players}\ndef play(table):\n{play}\n")


async def start(arena, body):
    arena.script = drop_in(body)
    return await arena.start("seed", ["ann", "bob"])


def log_of(arena, first, *steps):
    return Log(arena.script.sha256, "seed", ("ann", "bob"), [Step({}, first.digest), *steps], LOG_VERSION)


@pytest.mark.parametrize(
    ("line", "is_drop_in"), [("DROP_IN = True", True), ("DROP_IN = 3", False), ("", False)]
)
def test_only_a_plain_true_makes_a_game_drop_in(line, is_drop_in):
    assert read_source("game", f"{line}\ndef play(table): pass").drop_in is is_drop_in


@shares_arena
async def test_a_reseat_says_who_joined_and_left_and_a_name_may_come_back(arena):
    first = await start(
        arena,
        """
        table.players.reverse()
        for _ in range(3):
            print(*table.reseat(), table.players)
        print(list(table.ask_all("?")))
        """,
    )
    assert (first.request, first.questions, first.is_over) == (ReseatRequest(), (), False)
    history, log = [first], log_of(arena, first)
    for players in [("ann", "bob", "cy"), ("cy",), ("ann", "cy")]:
        history.append(await arena.reseat(players))
        log.steps.append(Step({}, history[-1].digest, players=players))
    assert [line for progress in history for line in said(progress)] == [
        "['cy'] [] ['bob', 'ann', 'cy']",
        "[] ['ann', 'bob'] ['cy']",
        "['ann'] [] ['cy', 'ann']",
    ]
    assert [question.player for question in history[-1].questions] == ["ann", "cy"]
    assert (log.seated, log.everyone) == (("ann", "cy"), ("ann", "bob", "cy"))
    assert await arena.replay(log) == history


@shares_arena
async def test_someone_who_left_can_be_scored_and_leaves_their_chat_group(arena):
    await start(
        arena, "table.chat('ann', 'bob'); table.reseat(); table.score({'bob': 2, 'cy': 0}); return 'cy'"
    )
    last = await arena.reseat(["ann", "cy"])
    assert last.output == (ChatGroups((("ann",),)), ScoreOutput({"bob": 2, "cy": 0}))
    assert (last.winners, last.is_over) == (("cy",), True)


@shares_arena
async def test_a_newcomer_types_cells_by_the_public_boards_labels(arena):
    body = "table.show(['..'], rows='7', columns='xy'); table.reseat(); table.ask('cy', '?', cells=[(0, 1)])"
    await start(arena, body)
    await arena.reseat(["cy"])
    assert (await arena.answer("cy", "y7")).value == (0, 1)


@shares_arena
async def test_only_a_game_that_asked_is_reseated_and_only_with_players_that_it_takes(arena):
    first = await start(arena, "table.reseat(); table.ask('ann', '?')")
    for players in ([], ["ann", "ann"], ["ann", "bob", "cy", "di"]):
        with pytest.raises(GameError, match="not waiting to seat"):
            await arena.reseat(players)
    reseated = Step({}, (await arena.reseat(["ann"])).digest, players=("ann",))
    with pytest.raises(GameError, match="not waiting to seat"):
        await arena.reseat(["ann"])
    for steps in ([replace(reseated, players=None)], [reseated, reseated]):
        with pytest.raises(GameError, match="played differently"):
            await arena.replay(log_of(arena, first, *steps))


@shares_arena
async def test_a_game_with_fixed_seats_cannot_reseat_and_nor_can_a_bot(arena):
    assert "needs the line DROP_IN = True" in (await arena.play("table.reseat()")).error
    assert "makes no sense" in (await arena.play("table._runner._start['drop_in'] = 1; table.reseat()")).error
    await start(arena, "table.ask('ann', '?', bot=lambda me: table.reseat())")
    assert "cannot ask questions, wait, or reseat" in (await arena.answer_for("ann")).progress.error


@shares_arena
async def test_a_skip_and_an_absence_give_the_default_and_the_game_can_tell_them_apart(arena):
    first = await start(
        arena, "for _ in 'ab': print(table.ask_all('?', 'xy', bot=lambda me: 'x', default='-'), table.absent)"
    )
    assert await arena.give_default("bob", absent=True) == Accepted(None, None)
    with pytest.raises(GameError, match="bob is not being asked"):
        await arena.give_default("bob")
    second = (await arena.give_default("ann")).progress
    assert said(second) == ["{'ann': '-', 'bob': '-'} ['bob']"]
    assert said(await arena.expire(absent=["ann"])) == ["{'ann': '-', 'bob': '-'} ['ann']"]

    step = Step({"ann": None, "bob": None}, second.digest, absent=("bob",))
    assert (await arena.replay(log_of(arena, first, step)))[-1] == second
    with pytest.raises(GameError, match="at step 1"):
        await arena.replay(log_of(arena, first, replace(step, absent=())))


@shares_arena
async def test_a_race_goes_on_without_someone_who_is_absent(arena):
    first = await start(arena, "print(table.ask_any('?'), table.absent)")
    await arena.give_default("ann", absent=True)
    last = (await arena.answer("bob", "me")).progress
    assert said(last) == ["('bob', 'me') ['ann']"]
    step = Step({"bob": "me", "ann": None}, last.digest, absent=("ann",))
    assert (await arena.replay(log_of(arena, first, step)))[-1] == last


@pytest.mark.parametrize(
    ("body", "cause", "led_there"),
    [
        (
            "known = dict.fromkeys(table.players); table.reseat(); [known[p] for p in table.players]",
            "KeyError",
            "joined",
        ),
        ("first = table.players[0]; table.reseat(); table.players.index(first)", "ValueError", "left"),
        ("n = len(table.players); table.reseat(); table.players[n // 2]", "IndexError", "left"),
        ("table.reseat(); table.ask(table.players[0], '?', [1]) + 1", "TypeError", "absent"),
        (
            "table.reseat(); [text.lower() for text in table.ask_all('?').values()]",
            "AttributeError",
            "absent",
        ),
    ],
)
async def test_the_check_finds_a_game_that_forgets_who_may_come_or_go(runtime, body, cause, led_there):
    fault = (await check(runtime, drop_in(body), 10)).fault
    assert cause in fault.message
    assert led_there in str(fault.answers)


async def test_the_check_finds_a_game_that_waits_for_a_leaver(runtime, monkeypatch):
    monkeypatch.setattr("games.check.MAX_ROUNDS", 50)
    body = "first = table.players[0]; table.reseat()\nwhile not table.ask(first, '?', 'a'): pass"
    assert "someone who has left" in (await check(runtime, drop_in(body), 10)).fault.message


def test_a_drop_in_game_that_never_reseats_is_told_so():
    assert lint(drop_in("pass")) == ["game.py, line 1: Nobody can join until the game calls table.reseat()."]
