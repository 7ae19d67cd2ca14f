"""The longer games in examples/."""

from pathlib import Path

import pytest

from games.check import check
from games.manifest import read_file
from games.match import ChatGroups, Refused, Show
from tests.games.arena import play_out, said, shares_arena

EXAMPLES = Path(__file__).parents[2] / "examples"


def boards(progress, viewer):
    """What a player sees by name, or with None, a watcher."""
    shows = (output for output in progress.output if isinstance(output, Show))
    return {show.name: show for show in shows if show.to is None or viewer in show.to}


@pytest.mark.parametrize("name", ["codenames", "checkers", "battleship"])
async def test_each_passes_the_check(cache, name):
    report = await check(cache, read_file(EXAMPLES / f"{name}.py"), 1)
    assert (report.problems, report.tallies[0].matches) == ([], 1)


@shares_arena
async def test_only_spymasters_see_the_key_and_the_assassin_loses(arena):
    arena.script = read_file(EXAMPLES / "codenames.py")
    progress = await arena.start("seed", ["ann", "bob", "cy", "di"], version=2)
    assert ChatGroups((("ann", "bob"), ("cy",), ("di",))) in progress.output
    key, public = boards(progress, "ann")[None], boards(progress, "cy")[None]
    assert (public.styles.keys(), public.view[0][0].isalpha()) == ({"caption"}, True)
    assert await arena.answer("ann", f"{public.view[0][0]} 1") == Refused("That word is on the board.")
    await arena.answer("ann", "fruit 2")
    [assassin] = [
        (r, c) for r, row in enumerate(key.view) for c, card in enumerate(row) if card.endswith(" X")
    ]
    assert (await arena.answer("cy", assassin)).progress.winners == ("bob", "di")


@shares_arena
async def test_checkers_turns_the_board_forces_a_jump_and_undoes_a_move(arena):
    arena.script = read_file(EXAMPLES / "checkers.py")
    first = progress = await arena.start("seed", ["ann", "bob"], version=2)
    red, white = boards(first, "ann")[None], boards(first, "bob")[None]
    assert (red.view[7][0], red.columns[0], white.view[7][0], white.columns[0]) == ("r", "a", "w", "h")

    async def play(answers):
        nonlocal progress
        for answer in answers.split():
            progress = (await arena.answer(progress.questions[0].player, answer)).progress
        return progress

    await play("a3 undo c3 d4 f6 e5")
    assert (progress.questions[0].cells, progress.questions[0].choices) == (((4, 3),), ("Undo",))
    assert boards(await play("undo yes"), "ann") == boards(first, "ann")
    assert "".join(boards(await play("c3 d4 f6 e5 d4 f6"), None)[None].view[3]).strip() == ""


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
