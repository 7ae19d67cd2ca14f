"""Latecomers, absences, kicks and pauses, by the rules alone."""

import pytest
from msgspec.structs import replace

from games.match import ChatGroups, Record, WaitRequest
from peer.protocol import commands, events, messages
from peer.protocol.state import BRIEF_ABSENCE_SECONDS, HISTORY_LINES, SEAT_HELD_SECONDS
from peer.room import clock, effects, scene, views
from peer.room.model import HostSetup
from tests.room.test_evening import do, errors, last_step, started
from tests.room.toy_game import LESSON, SCRIPT, Contest
from tests.room.world import CIPHER, World

DUEL = replace(SCRIPT, max_players=2)


def lesson(*pupils, length=3, game=Contest):
    world = World(names=["teacher", *pupils], script=LESSON, game=game, length=length, watch=True)
    do(world.nodes[0], commands.Start())
    return world, *world.nodes


def answer(*nodes):
    for node in nodes:
        do(node, commands.Answer("x"))


def marks(host):
    return {each.name: (each.score, each.result) for each in [*host.results.values()][-1].players}


def test_a_pupil_who_leaves_keeps_her_own_score_and_the_quiz_goes_on():
    _, teacher, amy, ben = lesson("amy", "ben")
    answer(amy, ben, amy)
    do(amy, commands.Leave())
    do(teacher, commands.Skip())
    teacher.world.wait(2)
    answer(ben)
    assert marks(teacher) == {"amy": (2, "left"), "ben": (2, "won")}
    assert (ben.all(events.Over)[0].winners, ben.all(events.Over)[0].left) == (["ben"], ["amy"])


def test_a_latecomer_is_in_from_the_next_reseat():
    world, teacher, amy = lesson("amy")
    ben = world.join("ben")
    assert (ben.ask, ben.view.sitting_out) == (None, ["ben"])
    answer(amy, amy, ben, amy, ben)
    assert marks(teacher) == {"amy": (3, "won"), "ben": (2, "lost")}


def test_a_closed_tab_holds_the_class_up_for_a_moment_and_its_pupil_was_not_asked():
    world, _, amy, ben = lesson("amy", "ben")
    ben.crash()
    answer(amy)
    world.wait(clock.ABSENT_SECONDS + 1, pace=1)
    answer(amy)
    world.wait(clock.ABSENT_SECONDS + 1, pace=1)
    rounds = [step for step in world.hosts[0].room.state.match.log.steps if step.answers]
    assert [(step.answers["ben"], step.absent) for step in rounds] == [(None, ("ben",))] * 2


def test_a_lone_pupils_clock_runs_and_is_not_cut_short():
    world, teacher, amy = lesson("amy")
    amy.crash()
    world.wait(Contest.seconds - 1, pace=1)
    assert (teacher.view.stalled, teacher.game.story[1:]) == (None, [])
    world.wait(2, pace=1)
    assert teacher.game.story[1:] == ["amy:late"]


@pytest.mark.parametrize("cut_at", [1, Contest.seconds - 1])
def test_when_the_host_goes_offline_the_clock_goes_back_and_waits(cut_at):
    world, teacher, amy, ben = lesson("amy", "ben")
    world.wait(cut_at, pace=1)
    teacher.side = 1
    world.wait(60, pace=1)
    assert (teacher.view.stalled, teacher.game.story[1:]) == ("dropped", [])
    teacher.side = 0
    world.wait(1, pace=1)
    assert amy.ask.seconds >= Contest.seconds - cut_at
    answer(amy, ben)
    assert world.hosts[0].room.state.match.log.steps[-2].elapsed == {"amy": cut_at, "ben": cut_at}


def test_pupils_who_were_gone_before_a_question_do_not_stop_its_clock():
    world, teacher, amy, ben, cai = lesson("amy", "ben", "cai")
    for pupil in (ben, cai):
        pupil.crash()
    world.wait(20, pace=1)
    assert teacher.view.stalled == "dropped"
    do(teacher, commands.Skip())
    world.wait(1, pace=1)
    answer(amy)
    world.wait(clock.ABSENT_SECONDS + 1, pace=1)
    assert (teacher.view.stalled, len(teacher.game.story)) == (None, 3)


def test_below_its_fewest_players_a_match_waits_at_the_reseat():
    world, teacher, amy = lesson("amy")
    do(amy, commands.Leave())
    assert (teacher.view.stalled, teacher.view.phase) == ("too_few", "playing")
    back = world.join("amy", device=amy.device)
    assert (teacher.view.stalled, back.seat.you, back.ask.player) == (None, "amy", "amy")


def test_a_seat_given_to_someone_in_another_browser_has_its_points_and_the_stand_in_name_goes():
    world, teacher, amy, ben = lesson("amy", "ben")
    answer(amy, ben)
    amy.crash()
    again = world.join("Amy")
    assert teacher.all(events.Controls)[-1].namesakes == {"Amy-2": "amy"}
    answer(ben)
    world.wait(clock.ABSENT_SECONDS + 1, pace=1)
    do(teacher, commands.GiveSeat("amy", "Amy-2"))
    answer(again, ben)
    assert (again.seat.you, marks(teacher)) == ("amy", {"amy": (2, "lost"), "ben": (3, "won")})
    assert again.all(events.Over)[0].scores == {"amy": 2, "ben": 3}


@pytest.mark.parametrize("same_device", [True, False])
def test_an_heir_who_wakes_after_its_seat_has_moved_on_does_not_split_the_room(same_device):
    world = World(names=["ann", "bob", "cat"])
    ann, bob, _ = world.nodes
    do(ann, commands.Start())
    assert ann.view.heir == "bob"
    bob.frozen_until = world.now + 30
    world.wait(20, pace=1)
    if same_device:
        do(ann, commands.Replace("bob"))
        again = world.join("bob", device=bob.device)
    else:
        again = world.join("Bob", watch=True)
        do(ann, commands.GiveSeat("bob", "Bob-2"))
    world.wait(20, pace=1)
    assert bob.ended, "it did not take over and then yield"
    assert (world.hosts, again.seat.you, bob.seat.you) == ([ann], "bob", "bob-2")


def test_a_kick_keeps_the_device_out_and_takes_the_name_off_every_screen_until_a_readmit():
    world, teacher, amy, rude = lesson("amy", "rude")
    do(rude, commands.Chat("boo"), commands.Answer("x"))
    do(teacher, commands.Kick("rude"))
    [line] = amy.all(events.Chat)
    assert amy.all(events.Retract) == [events.Retract([line.id]), events.Retract([], "rude")]
    amy.received.clear()
    answer(amy)
    assert world.join("polite", device=rude.device).all(events.Left)[0].reason == "kicked"
    assert (list(amy.all(events.Score)[-1].points), amy.view.players) == (["amy"], ["amy"])
    assert (teacher.all(events.Controls)[-1].kicked, marks(teacher)["rude"]) == (["rude"], (1, "left"))
    do(teacher, commands.Readmit("rude"))
    assert world.join("polite", device=rude.device).seat.you == "polite"


@pytest.mark.parametrize("count", [1, HISTORY_LINES + 50])
def test_chat_outlasts_a_crash_of_the_host_and_does_not_fill_its_disk(count):
    world, teacher, amy, _ = lesson("amy", "ben")
    answer(amy)
    said = [f"line {number}" for number in range(count)]
    for text in said:
        do(amy, commands.Chat(text))
        world.wait(0.02, pace=0.02)
    assert len(teacher.disk) < HISTORY_LINES
    teacher.crash()
    teacher.events.clear()
    teacher.restart(resume=True)
    world.wait(5)
    assert [line.text for line in teacher.all(events.Chat)] == said[-HISTORY_LINES:]
    assert teacher.view.waiting_for == ["ben"]


@pytest.mark.parametrize("watch", [True, False], ids=["resumed", "taken_over"])
def test_the_final_board_and_scores_outlast_a_crash_of_the_host(watch):
    world = World(names=["ann", "bob", "cat"], script=LESSON, game=Contest, length=1, watch=watch)
    ann, bob, cat = world.nodes
    do(ann, commands.Start())
    answer(*world.nodes[watch:])
    assert cat.all(events.Over)
    final = cat.all(events.Show)[-1:], cat.all(events.Score)[-1:]
    ann.crash()
    cat.events.clear()
    if watch:
        ann.restart(resume=True)
    world.wait(20, pace=1)
    assert (cat.all(events.Show), cat.all(events.Score)) == final

    do(ann if watch else bob, commands.Start())
    assert world.hosts[0].room.state.final_scene == ()


def test_a_paused_lesson_resumes_with_each_answers_own_time_and_its_results_are_kept_once():
    world, teacher, amy, ben = lesson("amy", "ben", length=2)
    answer(amy, ben)
    world.wait(3, pace=1)
    answer(amy)
    do(teacher, commands.PauseRoom())
    assert (teacher.left.reason, marks(teacher)["amy"]) == ("paused", (1, "unfinished"))
    world.wait(SEAT_HELD_SECONDS - 60, pace=20)
    teacher.restart(resume=True)
    assert teacher.room.state.rank.confirmed
    world.wait(1, pace=1)
    answer(ben)
    assert "amy:x@3" in teacher.game.story[-1]
    assert (len(teacher.results), marks(teacher)) == (1, {"amy": (2, "won"), "ben": (2, "won")})


def test_nobody_takes_over_a_room_that_is_paused():
    world, ann, bob, _ = started()
    do(ann, commands.PauseRoom())
    world.wait(30)
    assert (world.hosts, bob.left) == ([], None)


def test_whoever_is_replaced_keeps_their_score_and_cannot_win_by_the_computers_play():
    world = World(game=Contest, length=3)
    ann, bob, cat = world.nodes
    do(ann, commands.Start())
    answer(ann, bob, cat)
    do(ann, commands.Replace("cat"))
    cat.crash()
    world.drain()
    do(ann, commands.Replace("cat"))
    answer(ann, bob)
    cat.restart()
    world.wait(1)
    answer(ann, bob, cat)
    assert errors(ann) == ["bad_target"]
    assert marks(ann) == {"ann": (3, "won"), "bob": (3, "won"), "cat": (1, "left")}


@pytest.mark.parametrize(
    ("seconds", "dealt"), [(BRIEF_ABSENCE_SECONDS - 10, True), (BRIEF_ABSENCE_SECONDS + 10, False)]
)
def test_someone_who_is_away_at_the_start_is_dealt_in_unless_that_has_been_long(seconds, dealt):
    world = World()
    ann, _, cat = world.nodes
    cat.crash()
    world.wait(seconds, pace=5)
    assert ann.view.sitting_out == ([] if dealt else ["cat"])
    do(ann, commands.Start())
    cat.restart()
    world.wait(1)
    assert ("cat" in ann.room.state.match.seated) == dealt
    assert [status.kind for status in cat.all(events.Status)] == ([] if dealt else ["sitting_out"])


def test_someone_who_was_offered_to_watch_is_seated_for_the_next_match_and_a_television_is_not():
    world, ann, *_ = started()
    refused = world.join("dan")
    assert errors(refused) == ["room_started"]
    world.join("dan", watch=True, device=refused.device)
    world.join("television", watch=True)
    do(ann, commands.EndMatch())
    assert (ann.view.players[-1], ann.view.watchers) == ("dan", ["television"])


def test_between_matches_a_newcomer_to_a_full_room_takes_a_seat_that_has_long_been_away():
    world = World(names=["ann", "bob"], script=DUEL)
    ann, bob = world.nodes
    bob.crash()
    world.wait(60, pace=5)
    assert errors(world.join("cat")) == ["room_full"]
    world.wait(BRIEF_ABSENCE_SECONDS, pace=5)
    world.join("cat")
    bob.restart()
    world.wait(1)
    assert (ann.view.players, ann.view.watchers) == (["ann", "cat"], ["bob"])


@pytest.mark.parametrize(("going", "result"), [(commands.QuitGame(), "lost"), (commands.Leave(), "left")])
def test_of_two_the_other_wins_and_only_giving_up_is_losing(going, result):
    _, ann, bob = started(names=["ann", "bob"])
    do(bob, going)
    assert marks(ann) == {"ann": (None, "won"), "bob": (None, result)}


def test_a_rename_keeps_the_wins_and_refuses_a_name_that_is_taken():
    _, ann, bob = started(names=["ann", "bob"])
    do(ann, commands.Rename("bob", "Robert"), commands.QuitGame())
    do(ann, commands.Rename("bob", "ANN"), commands.Rename("bob", "Robert"))
    assert errors(ann) == ["match_running", "bad_name"]
    assert (bob.seat.you, bob.view.wins) == ("Robert", {"Robert": 1})


def test_a_skip_that_comes_too_late_does_nothing():
    world, teacher, _ = lesson("amy")
    skip = commands.Skip(teacher.all(events.Controls)[-1].skip_id)
    do(teacher, skip, skip)
    world.wait(3, pace=1)
    assert (len(teacher.game.story), errors(teacher)) == (2, [])


def test_a_skip_leaves_a_moment_to_hand_in_what_has_been_typed():
    world, ann, bob, _ = started(seconds=60.0)
    do(ann, commands.Skip())
    assert bob.all(events.Clock)[-1].seconds == 0
    do(bob, commands.Answer("half a thought"))
    world.wait(clock.HAND_IN_SECONDS, pace=1)
    assert last_step(world).answers == {"bob": "half a thought", "ann": None, "cat": None}


def test_a_line_goes_to_the_audience_that_it_was_written_for_or_is_given_back():
    _, ann, bob, cat = started(outputs=(ChatGroups((("bob", "cat"),), closed=True),))
    night = bob.audience
    assert (night.members, ann.audience.members, ann.audience.closed) == (("bob", "cat"), None, True)
    do(ann, commands.Chat("good night"))
    do(bob, commands.Chat("get ann"))
    do(ann, commands.EndMatch())
    do(bob, commands.Chat("a slow thumb", night.id))
    assert [[line.text for line in node.all(events.Chat)] for node in (ann, cat)] == [[], ["get ann"]]
    refused = [(error.code, error.text) for node in (ann, bob) for error in node.all(events.Error)]
    assert refused == [("chat_closed", "good night"), ("audience_changed", "a slow thumb")]


def test_silence_takes_a_members_lines_back_and_holds_when_they_come_in_again():
    world = World()
    ann, bob, cat = world.nodes
    do(cat, commands.Chat("it is B"))
    do(ann, commands.Silence("cat"))
    do(cat, commands.Leave())
    again = world.join("kitten", device=cat.device)
    do(again, commands.Chat("still B"))
    assert (len(bob.all(events.Retract)), errors(again)) == (1, ["chat_closed"])
    do(ann, commands.Silence(), commands.Unsilence("kitten"))
    assert [node.audience.closed for node in (ann, bob, again, world.join("dan"))] == [
        False,
        True,
        False,
        True,
    ]


def test_only_the_host_is_sent_what_a_game_records():
    _, ann, bob, _ = started(outputs=(Record("bob", {"right": True}),), length=0)
    assert [*ann.results.values()][-1].players[1].records == ({"right": True},)
    assert b"right" not in b"".join(bob.received) and bob.all(messages.Results)


@pytest.mark.parametrize("seconds", [None, 5.0])
def test_a_wait_ends_at_the_hosts_word_or_when_its_time_is_up(seconds):
    class Waiting(Contest):
        def run(self, job):
            progress = super().run(effects.StartMatch(None, None))
            if isinstance(job, effects.EndWait):
                return progress
            return replace(progress, questions=(), request=WaitRequest("Next", seconds))

    world = World(game=Waiting)
    ann, bob, _ = world.nodes
    do(ann, commands.Start())
    [wait] = ann.all(events.Wait)
    world.wait(4, pace=1)
    assert (wait.label, wait.seconds, bob.ask, bob.all(events.Wait)) == ("Next", seconds, None, [])
    do(ann, *[] if seconds else [commands.Skip(wait.id)])
    world.wait(1, pace=1)
    assert bob.ask


def test_with_nobody_to_open_its_copy_an_heir_goes_on_with_default_options():
    world, ann, bob = started(names=["ann", "bob"])
    eve = world.join("eve", watch=True)
    token = eve.seat.token
    ann.crash()
    world.wait(10)
    assert (bob.room.sealed_copy is not None, eve.view.host, eve.seat.token) == (True, "bob", token)
    do(bob, commands.Replace("ann"))
    assert (bob.room.sealed_copy, eve.all(events.Over)[0].winners) == (None, [])
    assert eve.seat.token not in (token, None)
    ann.restart()
    world.wait(4)
    assert bob.view.players == ["bob", "ann"]


@pytest.mark.parametrize(
    ("going", "length", "standings"),
    [(None, 0, ["won", "lost"]), (commands.EndMatch(), 5, ["unfinished", "unfinished"])],
)
def test_the_host_and_the_players_get_the_results_and_a_watcher_does_not(going, length, standings):
    world = World(names=["teacher", "amy", "ben"], length=length, watch=True)
    teacher, amy, _, onlooker = *world.nodes, world.join("onlooker", watch=True)
    do(teacher, commands.Start(), *filter(None, [going]))
    for node in (teacher, amy):
        assert [result for _, result in marks(node).values()] == standings
    assert not onlooker.results


def test_each_match_has_an_id_of_its_own_even_with_the_same_seed():
    ann = World(setup=HostSetup(CIPHER, seed=1), length=0).nodes[0]
    do(ann, commands.Start(), commands.Start())
    assert len(ann.results) == 2


def test_only_so_many_people_pass_through_one_match(monkeypatch):
    monkeypatch.setattr(views, "MAX_EVER_SEATED", 2)
    world, teacher, amy = lesson("amy")
    for name in ("ben", "cai"):
        world.join(name)
    answer(amy)
    assert (teacher.view.waiting_for, teacher.view.sitting_out) == (["amy", "ben"], ["cai"])
    assert "will be in the next one" in world.join("dee").all(events.Status)[-1].message


def test_only_so_many_rows_are_recorded_for_a_player(monkeypatch):
    monkeypatch.setattr(scene, "MAX_RECORDS", 2)
    _, ann, *_ = started(outputs=tuple(Record("ann", {"row": row}) for row in range(3)), length=0)
    assert [*ann.results.values()][-1].players[0].records == ({"row": 0}, {"row": 1})


def test_a_latecomer_whom_a_sealed_heir_stops_waiting_for_is_out_of_the_match():
    world = World(names=["ann", "bob", "cat"], script=LESSON, game=Contest, length=3)
    ann, bob, cat = world.nodes
    do(ann, commands.Start())
    dan = world.join("dan")
    answer(ann, bob, cat)
    assert dan.ask
    for node in (ann, cat, dan):
        node.crash()
    world.wait(5)
    assert (bob.room.sealed_copy is not None, bob.view.sitting_out) == (True, [])
    do(bob, commands.Replace("dan"))
    cat.restart()
    world.wait(4)
    assert (bob.room.sealed_copy, cat.view.players) == (None, ["ann", "bob", "cat"])
    assert "dan" not in cat.view.waiting_for
