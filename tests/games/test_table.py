import pytest

from games.match import Accepted, Question, Refused, SayOutput, ShowOutput
from games.script import GameError
from tests.games.arena import said, shares_arena

pytestmark = shares_arena


async def test_output_keeps_its_order_and_its_audience(arena):
    progress = await arena.play("""
        print("a", 1)
        table.say(2, to="bob")
        print("b", end="")
        table.show([[1, None], "xy"], to=table.players, caption="board")
        table.show("text")
        table.say("nobody", to=[])
        print("last", end="")
    """)
    assert progress.output == (
        SayOutput("a 1"),
        SayOutput("2", ("bob",)),
        SayOutput("b"),
        ShowOutput((("1", "None"), ("x", "y")), "board", ("ann", "bob")),
        ShowOutput("text"),
        SayOutput("nobody", ()),
        SayOutput("last"),
    )


@pytest.mark.parametrize(
    ("result", "winners"),
    [("'bob'", ("bob",)), ("['bob', 'ann', 'bob']", ("ann", "bob")), ("{'ann'}", ("ann",)), ("None", ())],
)
async def test_play_returns_the_winners(arena, result, winners):
    progress = await arena.play(f"return {result}")
    assert (progress.winners, progress.error, progress.questions) == (winners, None, ())


async def test_the_answer_is_the_first_object_that_reads_that_way(arena):
    progress = await arena.play("print(repr(table.ask('ann', 'Which?', [4, 5, '5'])))")
    assert progress.questions == (Question("ann", "Which?", choices=("4", "5")),)
    accepted = await arena.answer("ann", "5")
    assert (accepted.value, said(accepted.progress)) == ("5", ["5"])


async def test_enum_members_go_by_their_name_unless_they_have_a_str(arena):
    progress = await arena.play("""
        import enum
        Move = enum.Enum("Move", "ROCK PAPER")
        class Suit(enum.Enum):
            HEARTS = 1
            def __str__(self): return "♥"
        print(table.ask_all("Move?", Move, players=["bob"]))
        table.ask("ann", "Suit?", Suit)
    """)
    assert progress.questions == (Question("bob", "Move?", ("ROCK", "PAPER")),)
    progress = (await arena.answer("bob", "paper")).progress
    assert (said(progress), progress.questions[0].choices) == (["{'bob': <Move.PAPER: 2>}"], ("♥",))


async def test_a_cell_reaches_the_game_as_a_tuple(arena):
    await arena.play("print(table.ask('ann', 'Where?', cells=[[0, 0], (2, 1)]))")
    assert await arena.answer("ann", (1, 1)) == Refused("Choose one of: a1, b3")
    accepted = await arena.answer("ann", "B3")
    assert (accepted.value, said(accepted.progress)) == ((2, 1), ["(2, 1)"])


async def test_text_comes_back_as_it_was_typed_but_for_escape_codes(arena):
    text = ' "a"\\n\n\x00\x1b[2J \u2028 🎲 <it at 0x1> '
    await arena.play("table.say(table.ask('ann', 'Say?'))")
    assert said((await arena.answer("ann", text)).progress) == [text.replace("\x1b", "\N{SYMBOL FOR ESCAPE}")]


async def test_only_someone_who_is_asked_may_answer(arena):
    await arena.play("table.ask('ann', '?')")
    assert await arena.answer("bob", "x") == Refused("It is not your turn.")
    with pytest.raises(GameError, match="bob is not being asked"):
        await arena.answer_for("bob")
    assert isinstance(await arena.answer("ann", "x"), Accepted)
    assert await arena.answer("ann", "x") == Refused("It is not your turn.")


async def test_check_refuses_converts_or_keeps(arena):
    await arena.play("""
        def even(answer):
            if int(answer) % 2:
                raise ValueError("Even, please.")
            return int(answer)
        print(repr(table.ask("ann", "?", check=even)), repr(table.ask("ann", "?", check=lambda _: None)))
    """)
    assert await arena.answer("ann", 3) == Refused("Even, please.")
    await arena.answer("ann", "0")
    assert said((await arena.answer("ann", 7)).progress) == ["0 '7'"]


async def test_ask_all_waits_for_everyone_whatever_their_order(arena):
    outcomes = []
    for order in (["ann", "bob"], ["bob", "ann"]):
        progress = await arena.play("""
            import random
            print(table.ask_all("?", lambda me: [me.upper()], check=lambda it: (it, random.random())))
        """)
        assert [question.choices for question in progress.questions] == [("ANN",), ("BOB",)]
        assert await arena.answer(order[0], order[0]) == Accepted(order[0].upper(), None)
        assert isinstance(await arena.answer(order[0], order[0]), Refused)
        outcomes.append((await arena.answer(order[1], order[1])).progress)
    assert outcomes[0] == outcomes[1]
    assert said(outcomes[0])[0].startswith("{'ann': ('ANN', 0.")


async def test_ask_all_shares_a_generator_and_may_ask_nobody(arena):
    progress = await arena.play("""
        print(table.ask_all("?", players=[]))
        table.ask_all("?", cells=((0, n) for n in range(2)))
    """)
    assert said(progress) == ["{}"]
    assert [question.cells for question in progress.questions] == [((0, 0), (0, 1))] * 2


async def test_a_game_may_reorder_and_shorten_its_list_of_players(arena):
    progress = await arena.play("out = table.players.pop(0); table.say('bye', to=out); return out")
    assert progress.winners == ("ann",)


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("bot=lambda me: me * 2", "annann"),
        ("bot=lambda me: 12", "12"),
        ("[(1, 2), (3, 4)], bot=lambda me: (3, 4)", "(3, 4)"),
        ("cells=[(0, 0), (1, 1)], bot=lambda me: [1, 1]", (1, 1)),
        ("range(300), check=lambda n: None if n == 7 else int('no')", "7"),
    ],
)
async def test_a_computer_player_gives_a_plain_answer(arena, arguments, value):
    await arena.play(f"table.ask('ann', '?', {arguments})")
    accepted = await arena.answer_for("ann")
    assert (accepted.value, accepted.progress.error) == (value, None)


async def test_without_a_bot_a_computer_player_picks_at_random(arena):
    await arena.play("while True: table.ask('ann', '?', 'abc')")
    assert {(await arena.answer_for("ann")).value for _ in range(30)} == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bot=lambda me: None", "bot returned None"),
        ("'ab', bot=lambda me: 'c'", "bot returned 'c', which was not on offer"),
        ("'ab', bot=lambda me: 1 / 0", "ZeroDivisionError"),
        ("'ab', check=int", "check refused all"),
        ("'ab', check=lambda it: it.nothing", "AttributeError"),
        ("'ab', bot=lambda me: table.ask(me, '?')", "check and bot cannot ask"),
    ],
)
async def test_a_failing_computer_player_ends_the_match_at_its_line(arena, arguments, cause):
    await arena.play(f"try:\n    table.ask_all('?', {arguments})\nexcept BaseException:\n    return 'ann'")
    error = (await arena.answer_for("ann")).progress.error
    assert error.startswith("game.py, line 3: ")
    assert cause in error
    assert isinstance(await arena.answer("bob", "a"), Refused)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[][0]", "IndexError: list index out of range"),
        ("tabel.say(1)", "Did you mean: 'table'?"),
        ("table.ask('eve', '?')", "'eve' is not a player"),
        ("table.say('hi', to=[0])", "0 is not a player"),
        ("table.ask('ann', '?', [])", "There are no choices"),
        ("table.ask('ann', '?', cells=[])", "There are no cells"),
        ("table.ask('ann', '?', cells=[(-1, 0)])", "A cell is (row, column)"),
        ("table.ask('ann', '?', cells=[3])", "A cell is (row, column)"),
        ("table.show([1, 2])", "A grid is a list of rows"),
        ("table.show('a', rows='1')", "Only a grid has rows"),
        ("table.show(['ab'], columns='x')", "has 2 columns, and there are 1 labels"),
        ("table.style('a', 'orange')", "A colour is one of black"),
        ("table.score([1, 2])", "Give table.score a dict"),
        ("table.score({'eve': 1})", "'eve' is not a player"),
        ("table.score({'ann': '1'})", "A score is a number"),
        ("table.score({'ann': float('nan')})", "A score is at most"),
        ("table.chat('ann', table.players)", "only one chat group"),
        ("table.ask('ann', '?', seconds='5')", "seconds is a number"),
        ("exit()", "return the winner from play"),
        ("break", "SyntaxError: 'break' outside loop"),
        ("raise Exception('\\ud800')", "Exception: ?"),
        ("raise type('Odd', (Exception,), {'__str__': lambda _: 1 / 0})", "Odd"),
    ],
)
async def test_a_mistake_names_its_line(arena, line, cause):
    progress = await arena.play(f"pass\n{line}")
    assert progress.error.startswith("game.py, line 3: ")
    assert cause in progress.error


async def test_what_was_said_before_a_crash_is_kept(arena):
    progress = await arena.play("print('so far'); return 7")
    assert said(progress) == ["so far"]
    assert "play must return a player" in progress.error


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("say('Score:', 5)", "Give one text, and then who sees it"),
        ("say('ann', 'hello')", "Give one text, and then who sees it"),
        ("print('hello')", "A table has absent, ask, ask_all, ask_any, chat, "),
        ("score('ann', 1)", "The call is table.score(points)."),
        ("ask('ann', '?', timeout=5)", "The call is table.ask(player, prompt, choices, cells=..., many="),
    ],
)
async def test_a_wrong_call_is_answered_with_the_right_one(arena, call, advice):
    assert advice in (await arena.play(f"table.{call}")).error


async def test_int_as_a_check_refuses_in_a_players_words(arena):
    await arena.play("print(table.ask('ann', '?', check=int) + 1)")
    assert (await arena.answer("ann", "five")).message == "Type a whole number."
    assert said((await arena.answer("ann", "5")).progress) == ["6"]
