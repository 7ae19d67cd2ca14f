from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from games.match import Log, Refused, Step
from games.script import GameError
from tests.games.arena import game, play_out, said, shares_arena

pytestmark = shares_arena

UNORDERLY = """
    import collections, dataclasses, enum, random
    Suit = enum.Enum("Suit", "CLUBS DIAMONDS HEARTS SPADES")
    class Piece:
        def __init__(self, name): self.name = name
    @dataclasses.dataclass(frozen=True)
    class Card:
        suit: Suit
        word: str
    words = "the quick brown fox jumps over a lazy dog".split()
    for _ in range(3):
        random.shuffle(words)
        lengths = {word: len(word) for word in words}
        pieces = {Piece(word) for word in words}
        print(set(words), {"north", "east", "south", "west", *words[:2]}, frozenset(words) | {"x"}, set(Suit))
        print(lengths.keys() - {"fox"}, words & lengths.keys(), lengths.items() ^ {("a", 1)})
        print(collections.Counter(words).keys() | ["y"], collections.UserDict(lengths).keys() - {"a"})
        print([piece.name for piece in pieces], pieces.pop().name, Piece("with an address"), play)
        print({Card(suit, word) for suit in Suit for word in words[:2]})
        print(table.ask_all("?", {frozenset(word) for word in words}), table.ask("ann", "?", [play, print]))
"""

CHANCY = """
    import random
    from random import randint
    own = random.Random()
    def check(answer):
        print("checking", random.random(), own.random())
        if answer == "no":
            raise ValueError
    for _ in range(3):
        table.ask_all("?", check=check, bot=lambda me: print("thinking") or randint(1, 99) + own.random())
        print(randint(0, 10**9), own.gauss(0, 1))
"""


async def test_a_match_logged_by_the_first_version_replays(arena):
    arena.script = game(UNORDERLY)
    log = msgspec.json.decode((Path(__file__).with_name("samples") / "match.json").read_bytes(), type=Log)
    history = await arena.replay(log)
    assert (len(history), history[-1].error) == (7, None)


async def test_the_seed_decides_the_match(arena):
    body = "import random; print(random.random())"
    first, again, other = [await arena.play(body, seed=seed) for seed in ("a", "a", "b")]
    assert first == again
    assert first.digest != other.digest


async def test_computer_players_and_refused_answers_leave_no_mark(arena):
    arena.script = game(CHANCY)
    log, history = await play_out(arena, "seed", ["ann", "bob"])
    assert [len(said(progress)) for progress in history] == [0, 1, 1, 1]
    assert await arena.replay(log) == history

    await arena.replay(replace(log, steps=log.steps[:1]))
    assert await arena.answer("bob", "no") == Refused("That answer is not allowed.")
    await arena.answer("bob", "yes")
    assert (await arena.answer("ann", "yes")).progress == history[1]


async def test_a_computer_player_cannot_foresee_the_dice(arena):
    await arena.play(
        "import random; print(table.ask('ann', '?', bot=lambda _: random.random()), random.random())"
    )
    foreseen, rolled = said((await arena.answer_for("ann")).progress)[0].split()
    assert foreseen != rolled


@pytest.mark.parametrize(
    "change",
    [
        lambda log: replace(log, seed="another"),
        lambda log: replace(log, script="0" * 64),
        lambda log: replace(log, steps=[*log.steps, log.steps[-1]]),
        lambda log: replace(log, steps=[log.steps[0], Step({"ann": "1"}, log.steps[1].digest)]),
        lambda log: replace(log, steps=[log.steps[0], Step({"ann": "no", "bob": "1"}, log.steps[1].digest)]),
    ],
)
async def test_a_replay_that_differs_is_never_played_on(arena, change):
    arena.script = game(CHANCY)
    log, _ = await play_out(arena, "seed", ["ann", "bob"])
    with pytest.raises(GameError, match="different"):
        await arena.replay(change(log))
    assert isinstance(await arena.answer("ann", "1"), Refused)
