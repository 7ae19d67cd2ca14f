import random
import re
from collections import Counter

import pytest

from games.answers import interpret
from games.bundled import number_guessing
from games.check import check
from games.library import Library
from games.match import CardsPart, Refused
from matchmaker.search import SearchIndex, SearchQuery
from tests.games.arena import play_out, said, shares_arena
from tests.games.audience import boards, parts

PLAYERS = ["ann", "bob"]


@pytest.fixture
def load(arena, tmp_path):
    def load(name):
        arena.script = Library(tmp_path).find(name)
        return arena

    return load


async def take_turns(sandbox, moves):
    progress = await sandbox.start("seed", PLAYERS)
    for move in moves:
        progress = (await sandbox.answer(progress.questions[0].player, move)).progress
    assert progress.error is None
    return progress


@shares_arena
@pytest.mark.parametrize(
    ("name", "matches", "wins"),
    [
        ("tictactoe", 10, 8),
        ("connect_four", 4, 4),
        ("attack_game", 30, 14),
        ("number_guessing", 4, 4),
        ("crazy_eights", 10, 7),
    ],
)
async def test_the_computer_beats_a_careless_player_and_the_match_replays(load, name, matches, wins):
    sandbox, dice, won = load(name), random.Random(1), Counter()

    def careless(question):
        options = question.choices or question.cells or ["".join(dice.sample("0123456789", 4))]
        return dice.choice(options) if question.player == "bob" else None

    for number in range(matches):
        log, history = await play_out(sandbox, str(number), PLAYERS, careless)
        assert history[-1].error is None
        won.update(history[-1].winners)
    assert won["ann"] >= wins > won["bob"]
    assert await sandbox.replay(log) == history


@shares_arena
async def test_tictactoe_is_a_grid_of_marks_and_the_first_seat_is_x(load):
    progress = await take_turns(load("tictactoe"), ["b2", "c1"])
    assert progress.output[-1].view == ((" ", " ", "O"), (" ", "X", " "), (" ", " ", " "))
    assert len(progress.questions[0].cells) == 7


@shares_arena
@pytest.mark.parametrize(
    ("name", "moves", "winners"),
    [
        ("tictactoe", "a1 a2 b1 b2 c1", ("ann",)),
        ("tictactoe", "a1 c1 a2 b2 b1 a3", ("bob",)),
        ("tictactoe", "a1 b2 c3 b1 b3 a3 c1 c2 a2", ()),
        ("connect_four", "a b a b a b a", ("ann",)),
        ("connect_four", "a d a e b f b g", ("bob",)),
        ("connect_four", "a b b c d c c d d g d", ("ann",)),
        ("connect_four", "g f f e d e e d d a d", ("ann",)),
    ],
)
async def test_a_line_wins(load, name, moves, winners):
    progress = await take_turns(load(name), moves.split())
    assert (progress.questions, progress.winners) == ((), winners)


@shares_arena
async def test_a_full_column_takes_no_more_discs(load):
    assert (await take_turns(load("connect_four"), "aaaaaa")).questions[0].choices == tuple("bcdefg")


@shares_arena
async def test_both_attacks_land_and_falling_together_is_a_draw(load):
    endings = set()
    for seed in range(12):
        _, history = await play_out(load("attack_game"), str(seed), PLAYERS, lambda _: "attack")
        health = {"ann": 100, "bob": 100}
        for line in (line for progress in history for line in said(progress)):
            attacker, damage = re.fullmatch(r"(\w+) chose attack: ([24]0) damage\.", line).groups()
            health["bob" if attacker == "ann" else "ann"] -= int(damage)
        assert history[-1].winners == tuple(player for player in PLAYERS if health[player] > 0)
        endings.add(len(history[-1].winners))
    assert endings == {0, 1}


@pytest.mark.parametrize(("guess", "result"), [("0123", "4A0B"), ("3210", "0A4B"), ("0392", "1A2B")])
def test_a_guess_is_scored(guess, result):
    assert number_guessing.score(guess, "0123") == result


@shares_arena
async def test_secret_numbers_are_checked_kept_private_and_cracked_together_for_a_draw(load):
    sandbox = load("number_guessing")
    await sandbox.start("seed", PLAYERS)
    for bad in ("1123", "123", "12345", "12a4", "١٢٣٤"):
        assert isinstance(await sandbox.answer("ann", bad), Refused)
    await sandbox.answer("ann", "0123")
    progress = (await sandbox.answer("bob", 4567)).progress
    assert [output.to for output in progress.output] == [("ann",), ("bob",)]
    await sandbox.answer("ann", "4567")
    progress = (await sandbox.answer("bob", "0123")).progress
    assert (progress.questions, progress.winners, progress.error) == ((), (), None)


@shares_arena
@pytest.mark.parametrize("size", [2, 6])
async def test_a_card_in_a_hand_is_shown_to_its_holder_alone(load, size):
    _, history = await play_out(load("crazy_eights"), "seed", [f"p{n}" for n in range(size)])
    assert history[-1].winners
    for progress in history:
        for private in (output for output in progress.output if output.to):
            # An eight is public once it names a suit, whichever eight it was.
            hand = [card for card in parts(private, CardsPart)[-1].cards if not card.startswith("8")]
            others = [str(output) for output in progress.output if output.to != private.to]
            assert not any(card in text for card in hand for text in others)


@pytest.mark.parametrize("name", ["quiz", "punchline", "doodle", "werewolf"])
async def test_a_game_with_clocks_passes_the_check_at_its_smallest_and_largest(runtime, tmp_path, name):
    report = await check(runtime, Library(tmp_path).find(name), 2)
    assert (report.problems, len(report.tallies)) == ([], 2)


@shares_arena
async def test_an_eight_has_left_the_hand_when_its_suit_is_asked_for(load):
    _, history = await play_out(load("crazy_eights"), "seed", PLAYERS)
    namings = [each for each in history[:-1] if each.questions[0].prompt == "Which suit?"]
    assert namings
    for progress in namings:
        [top], hand = (
            pile.cards for pile in parts(boards(progress, progress.questions[0].player)[None], CardsPart)
        )
        assert top.startswith("8") and top not in hand


@shares_arena
async def test_a_card_may_be_named_with_its_suit_in_words(load):
    sandbox = load("crazy_eights")
    progress = await sandbox.start("seed", PLAYERS)
    while progress.questions[0].choices == ("draw",):
        progress = (await sandbox.answer(progress.questions[0].player, "draw")).progress
    player, card = progress.questions[0].player, progress.questions[0].choices[0]
    suit = {"♣": "clubs", "♦": "diamonds", "♥": "hearts", "♠": "spades"}[card[-1]]
    assert interpret(progress.questions[0], card[:-1] + suit[0].upper()) == card
    assert (await sandbox.answer(player, f"{card[:-1]} {suit}")).value == card


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("connect 4", {"connect_four"}),
        ("card game", {"crazy_eights"}),
        ("party", {"doodle", "punchline", "werewolf"}),
    ],
)
def test_a_search_in_everyday_words_finds_the_game(tmp_path, query, names):
    for script in map(Library(tmp_path).find, names):
        index = SearchIndex.of("", script.name, script.title, script.description)
        assert SearchQuery.parse(query).score(index) is not None
