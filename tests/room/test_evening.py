"""Clocks, races, sleeps, seats and options, by the rules alone."""

import pytest
from msgspec.structs import replace

from games.match import ChatGroups, Pause, Question, SayOutput, ScoreOutput, ShowOutput, Span
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import HISTORY_CHARACTERS, SEAT_HELD_SECONDS
from peer.room import clock, inputs, matches, turns
from peer.room.model import RETURN_SECONDS, HostSetup
from tests.room.toy_game import SCRIPT, SECONDS, TIMED, ToyGame
from tests.room.world import CIPHER, World

NAMES = "ann", "bob", "cat"


def do(node, *sent):
    for command in sent:
        node.do(command)
    node.world.drain()


def errors(node):
    return [error.code for error in node.all(events.Error)]


def started(everyone=True, outputs=(), length=1000, names=NAMES, **style):
    """A match whose every round asks everyone, or else the second player, in this style."""

    class Game(ToyGame):
        def questions(self, turn, text):
            asked = super().questions(3, text)
            return asked if everyone else asked[1:2]

        def output(self, turn, text):
            return outputs

        def style(self, turn):
            return style

    world = World(names=names, script=TIMED, game=Game, length=length)
    do(world.nodes[0], commands.Start())
    return world, *world.nodes


def last_step(world):
    return world.hosts[0].room.state.match.log.steps[-1]


def test_when_time_is_up_the_idle_get_the_default_and_a_late_answer_lands_nowhere():
    world, ann, bob, cat = started(seconds=10.0)
    eve = world.join("eve", watch=True)
    late = commands.Answer("late", cat.ask.id)
    world.wait(2, pace=1)
    do(bob, commands.Answer("quick"))
    cat.crash()
    cat.restart()
    world.wait(1, pace=1)
    assert (cat.ask.seconds, eve.all(events.Clock)[0].seconds) == (7, 10)
    world.wait(7, pace=1)
    assert ann.view.waiting_for == ["ann", "cat"]
    world.wait(clock.GRACE_SECONDS, pace=clock.GRACE_SECONDS)
    step = bob.opened_copy.match.log.steps[-1]
    assert (step.answers, step.elapsed) == ({"bob": "quick", "ann": None, "cat": None}, {"bob": 2})
    do(cat, late)
    assert (errors(cat), ann.view.waiting_for) == (["stale_answer"], list(NAMES))


def test_a_takeover_never_shortens_anyones_time():
    world, ann, bob, cat = started(seconds=10.0)
    world.wait(9, pace=1)
    ann.crash()
    world.wait(2 + RETURN_SECONDS + 9, pace=1)
    assert (world.hosts, len(bob.room.state.match.log.steps)) == ([bob], 1)
    assert cat.ask.seconds > 10
    world.wait(3, pace=1)
    assert last_step(world).answers == dict.fromkeys(NAMES)


def test_the_first_good_answer_wins_a_race():
    world, _, bob, cat = started(race=True)
    do(bob, commands.Answer("bad"))
    cat.do(commands.Answer("first"))
    world.deliver_up(cat.wire)
    do(bob, commands.Answer("second"))
    assert (last_step(world).answers, errors(bob)) == ({"cat": "first"}, ["bad_answer", "stale_answer"])


@pytest.mark.parametrize("style", [{"race": True}, {"seconds": 20.0}])
def test_a_computer_player_takes_a_moment_over_a_race_or_a_clock(style):
    world, ann, _, cat = started(**style)
    do(cat, commands.QuitGame())
    world.wait(1, pace=1)
    assert ann.view.waiting_for == list(NAMES)
    world.wait(3, pace=1)
    assert last_step(world).answers == {"cat": "bot"} or ann.view.waiting_for == ["ann", "bob"]


def test_nobody_waits_for_the_computer_once_every_person_has_answered():
    world, ann, bob, cat = started(seconds=20.0)
    do(cat, commands.QuitGame())
    for node in (ann, bob):
        do(node, commands.Answer(1))
    assert last_step(world).elapsed["cat"] >= turns.THINKING_SECONDS[0]


@pytest.mark.parametrize(("style", "given"), [({"seconds": 60.0}, None), ({}, "bot")])
def test_skip_ends_the_question_as_if_time_were_up_or_else_the_computer_answers(style, given):
    world, ann, bob, _ = started(**style)
    do(bob, commands.Answer("mine"), commands.Skip())
    do(ann, commands.Skip(), commands.Answer("next"))
    world.wait(clock.HAND_IN_SECONDS, pace=1)
    assert last_step(world).answers == {"bob": "mine", "ann": given, "cat": given}
    assert errors(bob) == ["not_host"]


def test_the_computer_makes_a_skipped_move_so_that_nobody_loses_on_time_by_a_skip(monkeypatch):
    move = Question("bob", "Your move?", moves=(((0, 0), (0, 1)),))
    monkeypatch.setattr(ToyGame, "questions", lambda *_: (move,))
    world, ann, _, _ = started(seconds=60.0)
    world.wait(5, pace=1)
    do(ann, commands.Skip())
    step = last_step(world)
    assert (step.answers, step.computer) == ({"bob": "bot"}, ("bob",))
    assert step.elapsed["bob"] == pytest.approx(5, abs=1)


def test_a_sleep_holds_back_what_follows_even_from_someone_who_reconnects():
    outputs = SayOutput("wait for it"), Pause(5), SayOutput("there"), ScoreOutput({"ann": 2})
    world, ann, _, cat = started(outputs=outputs, length=0)
    cat.crash()
    cat.restart()
    world.wait(4, pace=1)
    assert ({say.text for say in cat.all(events.Say)}, cat.view.phase) == ({"wait for it"}, "playing")
    world.wait(1, pace=1)
    [over] = cat.all(events.Over)
    assert (cat.all(events.Say)[-1].text, over.scores, ann.view.wins) == ("there", {"ann": 2}, {"ann": 1})


def test_a_result_that_was_held_back_survives_a_takeover():
    world, ann, _, cat = started(outputs=(Pause(30),), length=0)
    ann.crash()
    world.wait(3)
    assert cat.all(events.Over)[0].winners == ["ann"]


def test_boards_scores_and_chat_groups_survive_a_takeover():
    outputs = (
        ShowOutput("sea"),
        ShowOutput("cat's fleet", to=("cat",), name="fleet"),
        ScoreOutput({"bob": 1}),
        ChatGroups((("cat",),)),
    )
    world, ann, bob, cat = started(outputs=outputs)
    eve = world.join("eve", watch=True)
    audiences = {node: node.audience.id for node in world.nodes}
    ann.crash()
    for node in (bob, cat, eve):
        node.events.clear()
        node.do(commands.Chat(f"from {node.name}", audiences[node]))
    world.wait(3)
    assert [{show.text for show in node.all(events.Show)} for node in (cat, eve)] == [
        {"sea", "cat's fleet"},
        {"sea"},
    ]
    assert eve.all(events.Score)[-1].points == {"bob": 1}
    assert [line.text for line in cat.all(events.Chat)] == ["from cat"]
    assert {line.text for line in eve.all(events.Chat)} == {"from bob", "from eve"}


def test_end_match_names_no_winner():
    _, ann, bob, _ = started()
    do(ann, commands.EndMatch(), commands.EndMatch())
    [over] = bob.all(events.Over)
    assert (over.winners, over.reason, bob.view.wins, errors(ann)) == ([], "ended", {}, ["no_match"])


def test_only_so_many_names_keep_their_wins(monkeypatch):
    monkeypatch.setattr(matches, "MAX_WINNERS_KEPT", 1)
    _, ann, bob = started(names=["ann", "bob"])
    do(bob, commands.QuitGame())
    do(ann, commands.Start(), commands.QuitGame())
    assert ann.view.wins == {"bob": 1}


def test_five_in_a_game_for_two_take_turns_at_its_seats():
    world = World(names=["ann", "bob", "cat", "dan", "eve"])
    ann, bob, *_, eve = world.nodes
    do(ann, commands.AddBot())
    world.games["duel"], world.games["toy"] = replace(SCRIPT, name="duel", max_players=2), SCRIPT
    do(ann, commands.SetGame("duel"))
    assert (ann.view.players, ann.view.watchers) == (["ann", "bob"], ["cat", "dan", "eve"])
    do(eve, commands.Sit())
    do(bob, commands.Stand())
    do(eve, commands.Sit())
    assert (errors(eve), ann.view.players, ann.view.heir) == (["room_full"], ["ann", "eve"], "eve")
    do(ann, commands.SetGame("toy"), commands.Start(), commands.Stand())
    assert (ann.view.players, ann.view.watchers) == (["ann", "cat", "dan", "eve"], ["bob"])
    assert errors(ann) == ["match_running"]


def test_a_host_who_only_watches_has_no_heir_and_is_waited_for_but_can_hand_over():
    world = World(names=["ann", "bob"], watch=True)
    ann, bob = world.nodes
    do(ann, commands.AddBot(), commands.Start())
    assert (ann.view.players, ann.view.watchers, ann.view.heir) == (["bob", "Bot"], ["ann"], None)
    bob.side = 1
    world.wait(20)
    assert (world.hosts, bob.all(messages.GameScript)) == ([ann], [])
    bob.side = 0
    world.wait(3)
    do(ann, commands.GiveHost("bob"))
    world.wait(2)
    assert (world.hosts, ann.view.host, bob.view.waiting_for) == ([bob], "bob", ["bob"])


def test_options_are_checked_and_read_by_nobody_but_whoever_hosts():
    world = World(script=TIMED)
    ann, bob, cat = world.nodes
    do(ann, commands.SetOption("wrod", "x"), commands.SetOption("word", "plum"), commands.Start())
    do(ann, commands.SetOption("word", "fig"))
    assert errors(ann) == ["bad_option", "match_running"]
    assert [b"plum" in b"".join(node.received) for node in (bob, cat)] == [False, False]
    ann.crash()
    world.wait(3)
    do(bob, commands.EndMatch())
    assert bob.all(events.Options) == [events.Options({"word": "plum"})]
    assert bob.room.state.options == {"word": "plum"}


def test_a_player_who_returns_late_takes_their_place_back_unless_they_gave_up():
    world = World(names=["ann", "bob", "cat", "dan"])
    ann, bob, cat, dan = world.nodes
    do(ann, commands.Start())
    do(dan, commands.QuitGame())
    for node in (cat, dan):
        node.crash()
    world.wait(SEAT_HELD_SECONDS + 2, pace=1)
    assert ann.view.bots == ["dan", "cat"]
    for node in (cat, dan):
        node.restart()
    world.wait(1)
    for node in (ann, bob):
        do(node, commands.Answer(1))
    assert (ann.view.bots, cat.ask.player, cat.seat.you) == (["dan"], "cat", "cat")


def test_a_computer_player_is_not_kicked_out_of_a_match_and_empty_chat_goes_nowhere():
    ann = World(names=["ann"]).nodes[0]
    do(ann, commands.AddBot(), commands.Start(), commands.Kick("Bot"), commands.Chat(" "))
    assert (errors(ann), ann.view.bots, ann.all(events.Chat)) == (["match_running"], ["Bot"], [])


def test_at_one_keyboard_each_persons_clock_starts_when_the_last_has_answered():
    world = World(script=TIMED, setup=HostSetup(CIPHER, in_turn=True))
    ann, bob, cat = world.nodes
    for node in (ann, ann, bob):
        do(node, commands.Start() if not ann.room.run else commands.Answer(1))
    world.wait(1, pace=1)
    do(cat, commands.Answer(1))
    for node in world.nodes:
        world.wait(SECONDS - 1, pace=1)
        do(node, commands.Answer(1))
    assert last_step(world).elapsed == dict.fromkeys(NAMES, SECONDS - 1)


def test_a_namesake_from_before_gets_neither_the_part_nor_the_secrets():
    world = World(names=["ann", "cat", "bob"])
    ann, _, first = world.nodes
    first.crash()
    world.wait(SEAT_HELD_SECONDS + 2, pace=1)
    second = world.join("bob")
    do(ann, commands.Start())
    second.crash()
    world.wait(SEAT_HELD_SECONDS + 2, pace=1)
    for node in (first, second):
        node.restart()
        world.wait(1)
    assert (first.seat.you, second.seat.you, ann.view.bots) == ("bob-2", "bob", [])
    assert b"hand of bob" not in b"".join(first.received)


@pytest.mark.parametrize(("style", "refusals"), [({}, []), ({"race": True}, ["not_your_turn"])])
def test_an_answer_sent_ahead_waits_out_a_sleep_unless_speed_counts(style, refusals):
    world, ann, bob, _ = started(outputs=(Pause(2),), **style)
    do(bob, commands.Answer("blind"))
    world.wait(3, pace=1)
    assert (errors(bob), "bob" in ann.view.waiting_for) == (refusals, bool(refusals))


@pytest.mark.parametrize("wolf_is_a_person", [True, False])
def test_an_outsider_is_told_the_same_whoever_is_asked_in_secret(wolf_is_a_person):
    _, _, bob, cat = started(everyone=False, secret=True, seconds=30.0)
    do(bob, *[commands.QuitGame()] * (not wolf_is_a_person))
    do(cat, commands.Answer("who is there?"))
    assert [error.message for error in cat.all(events.Error)] == ["It is not your turn."]


def test_a_silent_heir_costs_nobody_their_time():
    world, ann, bob, cat = started(seconds=3.0)
    bob.side = 1
    do(ann, commands.Skip())
    world.wait(clock.HAND_IN_SECONDS + 5, pace=0.25)
    do(cat, commands.Answer("in time"))
    assert (errors(cat), ann.view.waiting_for) == ([], ["ann", "bob"])


def test_refused_answers_do_not_hold_off_the_expiry():
    world, ann, bob, _ = started(seconds=3.0)
    for node in (ann, bob):
        node.do(commands.Answer("bad"))
        world.deliver_up(node.wire)
        world.tick(4)
    world.drain()
    assert (errors(bob), last_step(world).answers) == (["stale_answer"], dict.fromkeys(NAMES))


def test_a_teams_chat_is_never_let_out_by_a_match_that_ends_while_it_is_rebuilt():
    world, ann, bob, cat = started(outputs=(ChatGroups((("cat",),)),))
    ann.crash()
    world.drain()
    while not bob.jobs:
        world.tick(0.5)
        world.stir(1)
    bob.jobs.clear()
    world.wait(1)
    do(cat, commands.Chat("between us"))
    do(bob, commands.EndMatch())
    assert (bob.all(events.Chat), errors(cat)) == ([], ["no_match"])


def test_the_last_to_answer_can_chat_and_skip_through_the_final_sleep():
    world, ann, bob, cat = started(outputs=(Pause(30),), length=1)
    do(ann, commands.Skip())
    for node in (bob, cat, ann):
        do(node, commands.Answer(1))
    do(ann, commands.Chat("drum roll"), commands.Skip())
    assert (len(cat.all(events.Chat)), cat.view.phase, world.now) == (1, "waiting", 0)


def test_colours_count_towards_the_history_that_the_heir_is_sent():
    rainbow = {"text": tuple(Span(n, n + 1, "#ff00ff", "#00ff00", True) for n in range(1000))}
    _, ann, *_ = started(outputs=(SayOutput("x" * 1000, styles=rainbow),) * 100)
    assert (
        len(messages.encode(ann.room.sealer.copy(ann.room.state, ann.room.state.heir)))
        < 8 * HISTORY_CHARACTERS
    )


def test_a_change_of_game_leaves_the_last_match_behind():
    world, ann, _, cat = started()
    do(ann, commands.Chat("well played"), commands.EndMatch())
    world.games["duel"] = replace(SCRIPT, name="duel")
    do(ann, commands.SetGame("duel"))
    cat.crash()
    cat.events.clear()
    cat.restart()
    world.wait(1)
    assert ([line.text for line in cat.all(events.Chat)], cat.all(events.Over)) == (["well played"], [])


@pytest.mark.parametrize(
    ("losses", "phase", "refusals"),
    [(1, "playing", []), (turns.MAX_SANDBOX_LOSSES + 1, "waiting", ["no_match"])],
)
def test_a_sandbox_that_is_killed_is_rebuilt_with_no_answer_lost_unless_that_keeps_happening(
    losses, phase, refusals
):
    world, ann, bob, cat = started()
    do(cat, commands.Answer("early"))
    bob.do(commands.Answer("in flight"))
    world.deliver_up(bob.wire)
    for _ in range(losses):
        ann.step(inputs.JobFinished(ann.jobs.popleft(), Failure("sandbox_lost", "Killed.")))
    world.drain()
    assert (ann.view.phase, errors(bob)) == (phase, refusals)
    assert ann.view.waiting_for == (["ann"] if phase == "playing" else [])
