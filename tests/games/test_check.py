import pytest

from games import check as checking
from games.check import check
from games.lint import lint
from games.manifest import read_source
from tests.games.arena import game


async def test_wins_are_counted_by_seat_for_each_number_of_players(runtime):
    source = "PLAYERS = 2, 3\ndef play(table): return table.players[2:]"
    report = await check(runtime, read_source("third", source), 5)
    assert (report.ok, report.matches, report.problems) == (True, 5, [])
    assert [(it.players, it.wins, it.draws) for it in report.tallies] == [(2, [0, 0], 3), (3, [0, 0, 2], 0)]


async def test_a_rare_crash_is_reported_with_the_answers_that_led_there(runtime):
    body = """
        first = table.ask(table.players[0], "?", cells=[(1, 2)])
        1 / table.ask(table.players[1], "?", range(5))
    """
    report = await check(runtime, game(body))
    [problem] = report.problems
    assert (report.ok, problem.kind) == (False, "crash")
    assert problem.message.startswith("game.py, line 3: ZeroDivisionError")
    assert problem.answers == ["Player 1: c2", "Player 2: 0"]


@pytest.mark.parametrize(("rounds", "kinds"), [(100, []), (101, ["endless"])])
async def test_a_match_must_end(runtime, monkeypatch, rounds, kinds):
    monkeypatch.setattr(checking, "MAX_ROUNDS", 100)
    report = await check(
        runtime, game(f"for _ in range({rounds}): table.ask(table.players[0], '?', 'ab')"), 1
    )
    assert [problem.kind for problem in report.problems] == kinds


@pytest.mark.parametrize("meddler", ["bot=lambda me: seen.append(me) or me", "check=seen.append, bot=str"])
async def test_a_bot_or_check_that_changes_the_game_is_found(runtime, meddler):
    report = await check(runtime, game(f"seen = []\ntable.ask_all('?', {meddler})\nprint(seen)"))
    assert (report.ok, [problem.kind for problem in report.problems]) == (False, ["replay"])


async def test_a_question_that_no_computer_can_answer_is_only_a_warning(runtime):
    report = await check(runtime, game("table.ask(table.players[0], 'A word?')"), 3)
    assert (report.ok, [problem.kind for problem in report.problems]) == (True, ["no_bot"])


async def test_a_slow_game_is_checked_for_a_limited_time(runtime, monkeypatch):
    monkeypatch.setattr(checking, "SECONDS", 0.2)
    report = await check(runtime, game("while table.ask(table.players[0], '?', 'a'): sum(range(50_000))"))
    assert (report.ok, report.matches, report.problems[0].kind) == (True, 1, "slow")


async def test_a_crash_that_needs_a_clock_to_run_out_is_found(runtime):
    report = await check(runtime, game("table.ask(table.players[0], '?', [1], seconds=5) + 1"), 1)
    assert (report.fault.kind, report.fault.answers) == ("crash", ["Player 1: (no answer, so the default)"])


async def test_a_crash_that_a_leaver_would_cause_is_a_warning(runtime):
    report = await check(runtime, game("int(table.ask(table.players[0], 'A number?'))"), 1)
    assert report.ok
    assert "a player who leaves" in report.problems[-1].message


async def test_slips_are_named_with_what_to_write(runtime):
    source = """players = 2, 4
def play(table):
    first = table.players[0]
    table.say("{first} starts")
    table.show(["Scores", "Ann 3"])
    table.ask(first, "?", "yes/no")
    table.ask(first, "?", [1], check=lambda number: number > 0)
    table.show(["X.O", "ooo"], caption=table.options)
"""
    report = await check(runtime, read_source("game", source), 2)
    advice = {
        1: "write PLAYERS",
        4: "Put an f",
        5: "join(lines)",
        6: "a list",
        7: "ValueError",
        8: "OPTIONS =",
    }
    assert (report.ok, {problem.kind for problem in report.problems}) == (True, {"slip"})
    messages = sorted(problem.message for problem in report.problems)
    for message, (line, words) in zip(messages, advice.items(), strict=True):
        assert message.startswith(f"game.py, line {line}: ")
        assert words in message


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("def play(): pass", "write def play(table)"),
        ("def play(table): pass\nplay()", "Remove this call"),
        ("def play(table): table.ask('Your name?')", "Say who is asked"),
        ("def play(table): table.ask_all(table.players, 'Go?')", "The prompt comes first"),
        ("def play(table):\n n = table.ask(p, '?')\n if n == 5: pass", "line 3: n is text"),
        ("def play(table):\n n = table.ask(p, '?', bot=str)\n left -= n", "line 3: n is text"),
    ],
)
def test_a_slip_is_found_by_reading(source, advice):
    [found] = lint(read_source("game", source))
    assert advice in found


@pytest.mark.parametrize("asking", ["p, '?', check=int)", "p, '?', range(9))", "p, '?'); n = int(n)"])
def test_an_answer_that_was_made_a_number_is_no_slip(asking):
    assert lint(game(f"n = table.ask({asking}\nreturn n > 5")) == []
