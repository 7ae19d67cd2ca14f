"""The longer games in examples/."""

from pathlib import Path

import pytest

from games.check import check
from games.manifest import read_file
from games.match import CardsPart, ChatGroups, Refused
from tests.games.arena import play_out, said, shares_arena
from tests.games.audience import boards, parts

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["codenames", "checkers", "battleship", "cheat"])
async def test_each_passes_the_check(runtime, name):
    report = await check(runtime, read_file(EXAMPLES / f"{name}.py"), 1)
    assert (report.problems, report.tallies[0].matches) == ([], 1)


@shares_arena
async def test_only_spymasters_see_the_key_and_the_assassin_loses(arena):
    arena.script = read_file(EXAMPLES / "codenames.py")
    progress = await arena.start("seed", ["ann", "bob", "cy", "di"])
    assert ChatGroups((("ann", "bob"), ("cy",), ("di",))) in progress.output
    key, public = boards(progress, "ann")[None], boards(progress, "cy")[None]
    assert (public.styles.keys(), public.view[0][0].isalpha()) == (set(), True)
    assert await arena.answer("ann", f"{public.view[0][0]} 1") == Refused("That word is on the board.")
    await arena.answer("ann", "fruit 2")
    [assassin] = [
        (r, c) for r, row in enumerate(key.view) for c, card in enumerate(row) if card.endswith(" X")
    ]
    await arena.answer("cy", assassin)
    assert (await arena.resume()).winners == ("bob", "di")


@shares_arena
async def test_checkers_turns_the_board_forces_a_jump_and_undoes_a_move(arena):
    arena.script = read_file(EXAMPLES / "checkers.py")
    first = progress = await arena.start("seed", ["ann", "bob"])
    red, white = boards(first, "ann")[None], boards(first, "bob")[None]
    assert (red.view[7][0], red.columns[0], white.view[7][0], white.columns[0]) == ("r", "a", "w", "h")

    async def play(answers):
        nonlocal progress
        for answer in answers.split():
            progress = (await arena.answer(progress.questions[0].player, answer)).progress
        return progress

    await play("c3d4 f6e5")
    assert (progress.questions[0].moves, progress.questions[0].choices) == ((((4, 3), (2, 5)),), ("Undo",))
    assert boards(await play("undo yes"), "ann") == boards(first, "ann")
    assert "".join(boards(await play("c3d4 f6e5 d4f6"), None)[None].view[3]).strip() == ""


@shares_arena
async def test_battleship_shows_ships_on_their_owners_second_board_alone(arena):
    arena.script = read_file(EXAMPLES / "battleship.py")
    _, history = await play_out(arena, "seed", ["ann", "bob"])
    for progress in history[1:]:
        seen = {viewer: boards(progress, viewer) for viewer in ("ann", "bob", None)}
        with_ships = {
            (who, name) for who in seen for name, show in seen[who].items() if "#" in str(show.view)
        }
        assert with_ships <= {("ann", "fleet"), ("bob", "fleet")}
        assert all(each.keys() == {None, "fleet"} for each in seen.values())
    [winner] = history[-1].winners
    assert sum(line.startswith(f"{winner} sinks") for progress in history for line in said(progress)) == 5


@shares_arena
async def test_several_cards_are_laid_at_once_and_a_cheat_who_is_caught_takes_them_back(arena):
    arena.script = read_file(EXAMPLES / "cheat.py")
    [question] = (await arena.start("seed", ["ann", "bob", "cy"])).questions
    hand = question.choices
    laid = (await arena.answer("ann", hand[-3:])).progress
    assert parts(boards(laid, "ann")[None], CardsPart)[0].cards == hand[:-3]
    called = (await arena.answer("cy", "Cheat!")).progress
    assert said(called) == ["cy calls, and ann picks up 3."]
    assert parts(boards(called, "ann")[None], CardsPart)[0].cards == hand
