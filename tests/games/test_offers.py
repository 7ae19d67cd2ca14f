"""Questions that take several picks, a move or a drawing."""

from itertools import repeat

import msgspec
import pytest

from games import Drawing
from games.check import check
from games.match import Log, Picture, Refused, Stroke
from games.runner import limits
from peer.net.connection import MAX_GUEST_LINE
from peer.protocol.commands import MAX_ANSWER_BYTES, Answer
from peer.protocol.state import MAX_LOG_BYTES
from tests.games.arena import game, play_out, said, shares_arena

MOVES = "{(1, 0): [(0, 0), (0, 1)], (1, 1): []}"
LINE = Picture((Stroke("red", 4, ((0, 0), (9, 9))),))


def largest_drawing(number):
    """Each number gives another."""
    points = ((1000, 1000),) * (limits.MAX_DRAWING_POINTS // limits.MAX_STROKES)
    return Picture((Stroke(f"#{number:06}", limits.MAX_STROKE_WIDTH, points),) * limits.MAX_STROKES)


@shares_arena
@pytest.mark.parametrize(
    ("offer", "raw", "printed"),
    [
        ("range(5), many=2", (3, 1), "[1, 3]"),
        ("'abc', many=(0, 9)", "c, A", "['a', 'c']"),
        ("'abc', many=(0, 9)", (), "[]"),
        ("[7, '7', 8], many=2", ("7", "7"), "[7, '7']"),
        ("['x'], cells=[(0, 0), (1, 1)], many=2", "b2 x", "['x', (1, 1)]"),
        (f"moves={MOVES}", "a2b1", "((1, 0), (0, 1))"),
        (f"['Resign'], moves={MOVES}", "resign", "'Resign'"),
        ("['Pass'], moves={}", "pass", "'Pass'"),
        ("draw=True, check=lambda drawing: drawing.strokes", LINE, "(('red', 4, ((0, 0), (9, 9))),)"),
        ("draw=True", "pass", "a blank drawing"),
    ],
)
@pytest.mark.parametrize(
    "ask", ["ask('ann', '?', {})", "ask_all('?', {}, players='ann')['ann']", "ask_any('?', {})[1]"]
)
async def test_each_kind_of_ask_takes_each_kind_of_answer(arena, ask, offer, raw, printed):
    await arena.play(f"print(repr(table.{ask.format(offer)}))")
    assert said((await arena.answer("ann", raw)).progress) == [printed]


@shares_arena
async def test_a_question_says_what_it_takes_for_each_player(arena):
    first = await arena.play("table.ask_all('?', 'aab', many=lambda me: 2 if me == 'ann' else (1, 9))")
    assert [(each.choices, each.many) for each in first.questions] == [
        (("a", "a", "b"), (2, 2)),
        (("a", "a", "b"), (1, 3)),
    ]
    first = await arena.play(f"table.ask_all('?', moves=lambda me: {MOVES})")
    assert first.questions[1].moves == (((1, 0), (0, 0)), ((1, 0), (0, 1)))


@shares_arena
async def test_a_move_is_typed_by_the_labels_of_the_players_own_board(arena):
    await arena.play(
        f"table.show(['..'] * 2, 'ann', rows='78', columns='hg'); table.ask('ann', '?', moves={MOVES})"
    )
    assert await arena.answer("ann", "a2b1") == Refused("Choose one of: h8-h7, h8-g7")
    assert (await arena.answer("ann", "h8g7")).value == ((1, 0), (0, 1))


@shares_arena
async def test_a_drawing_is_offered_by_a_label_and_comes_back_as_itself(arena):
    await arena.play("""
        mine = table.ask("ann", "?", draw=True)
        print(table.ask("bob", "?", ["Neither", mine]) is mine)
    """)
    (vote,) = (await arena.answer("ann", LINE)).progress.questions
    assert (vote.choices, vote.drawings) == (("Neither", "Drawing 1"), {"Drawing 1": LINE})
    assert said((await arena.answer("bob", "drawing 1")).progress) == ["True"]


EVERY_KIND = f"""
    from games import Drawing, Items
    def pair(cards):
        if len(cards) != 2 or cards[0] != cards[1]:
            raise ValueError("Play a pair.")
    print(table.ask_all("?", [*range(12), 5], many=(1, 4), check=pair))
    print(table.ask_all("?", range(99), many=(0, 50)))
    print(table.ask_all("?", "abc", many=2, bot=lambda me: ["c", "a"]))
    print(table.ask_all("?", moves={MOVES}))
    print(table.ask_any("?", moves={MOVES}, bot=lambda me: [(1, 0), (0, 1)])[1])
    drawn = [*table.ask_all("?", draw=True).values()]
    drawn += [table.ask("ann", "?", draw=True, bot=lambda me: Drawing([("red", 4, [(1, 2)])]))]
    assert all(drawn)
    table.show(Items(drawn))
    table.wait()
    print(table.ask_all("?", drawn, many=2, bot=lambda me: drawn[1:]), table.ask_all("?", drawn))
""".replace('"ann"', "table.players[0]")


@shares_arena
async def test_computer_players_answer_every_kind_and_the_stored_log_replays(arena):
    arena.script = game(EVERY_KIND)
    log, history = await play_out(arena, "seed", ["ann", "bob"])
    assert history[-1].error is None
    assert said(history[1]) == ["{'ann': [5, 5], 'bob': [5, 5]}"]
    assert await arena.replay(msgspec.json.decode(msgspec.json.encode(log), type=Log)) == history


async def test_the_check_plays_every_kind_and_words_the_answers_as_they_are_typed(runtime):
    assert (await check(runtime, game(EVERY_KIND), 2)).problems == []
    asks = ["'ab', many=2", "moves={(0, 0): [(1, 1)]}", "cells=[(1, 1)]", "draw=True"]
    body = "".join(f"table.ask(table.players[0], '?', {offer})\n" for offer in asks) + "1 / 0"
    (problem,) = (await check(runtime, game(body), 1)).problems
    assert problem.answers == [f"Player 1: {typed}" for typed in ("a, b", "a1-b2", "b2", "(a drawing)")]


@shares_arena
async def test_twelve_players_can_draw_the_most_for_seven_rounds_and_vote_on_it_all(arena):
    arena.script = game("""
        from games import Items
        gallery = []
        for _ in range(7):
            drawn = [*table.ask_all("Draw", draw=True).values()]
            table.show(Items(drawn))
            table.ask_any("Vote", drawn)
            gallery += drawn
        table.show(Items(gallery[-40:]))
    """)
    drawings = map(largest_drawing, range(84))
    log, history = await play_out(
        arena, "seed", [f"p{n}" for n in range(12)], lambda asked: next(drawings) if asked.draw else None
    )
    assert history[-1].output[0].parts[0].items[-1].drawing == largest_drawing(83)
    assert len(msgspec.json.encode(log)) < MAX_LOG_BYTES
    assert len(msgspec.json.encode(Answer(largest_drawing(0), 10**9, seq=10**9))) < MAX_GUEST_LINE


@shares_arena
async def test_a_game_cannot_draw_without_end(arena):
    progress = await arena.play(f"""
        from games import Drawing
        for n in range({limits.MAX_POINTS_DRAWN // 1000 + 1}):
            table.show(Drawing([("red", 1, [(n, 0)] * 1000)]))
            table.wait()
    """)
    while progress.request:
        progress = await arena.resume()
    assert "All the drawings of a match have at most 300,000 points" in progress.error


@pytest.mark.parametrize("strokes", [repeat(("red", 1, [(0, 0)])), [("red", 1, repeat((0, 0)))]])
def test_an_endless_drawing_is_refused_by_its_limit(strokes):
    with pytest.raises(ValueError, match="at most 100 strokes"):
        Drawing(strokes)


@shares_arena
@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ("many=2", "many needs choices or cells"),
        ("'ab', many=3", "Nobody could pick 3"),
        ("'ab', many=True", "many is a number from 1 to 100"),
        ("'ab', many=0", "many is a number from 1 to 100"),
        ("range(200), many=101", "many is a number from 1 to 100"),
        ("'ab', many=(2, 1)", "many is a number from 1 to 100"),
        ("moves={(0, 0): []}", "There are no moves"),
        ("moves=[((0, 0), (1, 1))]", "moves is a dict"),
        (f"moves={MOVES}, many=1", "not beside cells or many"),
        ("'ab', draw=True", "has no choices"),
        ("'ab', many=2, bot=lambda me: 'a'", "must return a list"),
        ("'ab', many=2, bot=lambda me: ['a', 'a']", "not 2 to 2 of those on offer"),
        (f"moves={MOVES}, bot=lambda me: ((0, 0), (1, 0))", "not on offer"),
        ("draw=True, bot=lambda me: 'a cat'", "not a Drawing"),
    ],
)
async def test_a_mistake_in_a_question_or_its_bot_names_the_cause(arena, offer, cause):
    progress = await arena.play(f"table.ask('ann', '?', {offer})")
    assert cause in (progress.error or (await arena.answer_for("ann")).progress.error)


def test_the_picks_of_one_answer_are_limited_in_bytes():
    longest = "x" * (MAX_ANSWER_BYTES - len('[""]'))
    assert Answer((longest,)).value == (longest,)
    with pytest.raises(ValueError, match="at most"):
        Answer((longest + "x",))
