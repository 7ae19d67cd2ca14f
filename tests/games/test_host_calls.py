"""What a game asks of the host, or leaves with it: waits, records, a closed chat, and who wins."""

import pytest

from games.match import ChatGroups, Log, Record, Step, WaitRequest
from games.sandbox import sandbox
from games.script import GameError
from tests.games.arena import game, play_out, said, shares_arena


@shares_arena
async def test_a_wait_is_a_step_with_no_answers(arena):
    arena.script = game("table.wait(); print('on'); table.wait('Reveal', 0); table.ask('ann', '?', 'a')")
    log, history = await play_out(arena, "seed", ["ann", "bob"])
    assert [each.request for each in history] == [WaitRequest("Next"), WaitRequest("Reveal", 0.1), None, None]
    assert (history[0].is_over, said(history[1])) == (False, ["on"])
    assert await arena.replay(log) == history
    with pytest.raises(GameError, match="not waiting for the host"):
        await arena.resume()
    answered = [log.steps[0], Step({"ann": "a"}, log.steps[1].digest)]
    with pytest.raises(GameError, match="played differently"):
        await arena.replay(Log(log.script, log.seed, log.players, answered, log.version))


@shares_arena
async def test_a_record_holds_plain_values(arena):
    last = await arena.play("table.record('bob', player=table.style('x', 'red'), right=True, n=1.5, no=None)")
    assert last.output == (Record("bob", {"player": "x", "right": True, "n": 1.5, "no": None}),)


@shares_arena
async def test_a_match_records_only_so_much(arena, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_RECORD_BYTES", 1000)
    await arena.play("while True: table.record('ann', text='x' * 600); table.wait()")
    assert "recorded more than 1,000 bytes" in (await arena.resume()).error


@shares_arena
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("table.record('eve')", "not a player"),
        ("table.record('ann', picks=[1])", "picks is [1]"),
        ("table.record('ann', n=float('inf'))", "n is at most"),
        ("table.record('ann', **{str(n): n for n in range(33)})", "at most 32 fields"),
        ("table.wait(seconds=-5)", "from 0 to 3,600"),
        ("table.wait('x' * 41)", "the limit is 40"),
        ("return {'ann': 'many'}", "A score is a number"),
    ],
)
async def test_a_mistake_names_its_cause(arena, call, cause):
    assert cause in (await arena.play(call)).error


@shares_arena
async def test_a_closed_chat_lasts_until_the_next_call_and_is_in_the_digest(arena):
    last = await arena.play("table.chat('ann', closed=True); table.chat(closed=True); table.chat()")
    assert last.output == (ChatGroups((("ann",),), True), ChatGroups((), True), ChatGroups(()))
    assert (await arena.play("table.chat(closed=True)")).digest != (await arena.play("table.chat()")).digest


@shares_arena
async def test_of_returned_points_the_highest_who_are_still_there_win(arena):
    players = "ann", "bob", "cy", "di"
    last = await arena.play("return {'cy': 2, 'bob': 2, 'ann': 5}", players)
    assert last.winners == last.winners_among(players) == ("ann",)
    assert last.winners_among(["bob", "cy", "di"]) == ("bob", "cy")
    assert last.winners_among(["di"]) == ()
    assert (await arena.play("return {}")).winners == ()
    assert (await arena.play("return {'ann': 5, 'bob': 2}", version=2)).winners == ("ann", "bob")
