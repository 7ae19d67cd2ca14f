"""A stop is a pause, with real processes."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.directories import DirectoryProcess
from tests.peers import GAMES, run_peer
from tests.processes import descendants

ROLL_CALL = GAMES / "roll_call.py"
SAMPLES = Path(__file__).parents[1] / "samples"


def history(peer):
    matches = json.loads(run_peer(peer.home, "history", "--json").stdout)["matches"]
    return [{each["name"]: (each["score"], each["result"]) for each in match["players"]} for match in matches]


def lesson(peer, *options):
    teacher = peer("teacher", "host", ROLL_CALL, "--watch", *options)
    hosting = teacher.expect("hosting")
    pupils = [peer(name, "join", hosting["link"] or hosting["code"]) for name in ("amy", "ben")]
    teacher.expect("room", lambda room: len(room["players"]) == 2, heir=None)
    teacher.send("start")
    for pupil in pupils:
        pupil.answer("yes")
    teacher.expect("score")
    teacher.skip()
    pupils[0].answer("yes")
    teacher.expect("room", waiting_for=["ben"])
    return teacher, hosting, *pupils


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "a crash"])
def test_a_stopped_lesson_goes_on_after_resume_and_is_in_the_history_once(peer, stop):
    teacher, hosting, amy, ben = lesson(peer)
    ask = ben.expect("ask")
    teacher.signal(stop)
    teacher.wait()
    amy.expect("status", kind="room_paused" if stop == signal.SIGINT else "reconnecting")
    assert history(teacher) == [{"amy": (1, "unfinished"), "ben": (1, "unfinished")}]

    teacher = peer("teacher", "host", "--resume")
    assert teacher.expect("hosting") == hosting
    ben.expect("ask", id=ask["id"])
    ben.send("answer", value="yes")
    amy.expect("over")
    assert teacher.finish() == 0
    assert history(teacher) == [{"amy": (2, "won"), "ben": (2, "won")}]
    assert not amy.all("hosting") and not ben.all("hosting")


def test_a_paused_room_keeps_its_code_at_the_directory_and_its_flags(peer, tmp_path):
    with DirectoryProcess(tmp_path / "directory") as directory:
        teacher, hosting, _, ben = lesson(peer, "--directory", directory.url, "--relay-only", "--no-browsers")
        teacher.send("pause")
        teacher.expect("left", reason="paused")
        assert teacher.wait() == 0
        peer("late", "join", hosting["link"]).expect("error", code="room_paused")

        ben.skip()
        teacher = peer("teacher", "host", "--resume")
        assert teacher.expect("hosting") == hosting
        assert teacher.expect("reach", relay=True)["addresses"] == []
        ben.expect("joined", path="relay")


def test_seats_still_work_when_a_room_that_a_program_closed_is_resumed(peer):
    teacher, hosting, _, ben = lesson(peer)
    assert teacher.finish() == 0
    ben.expect("left", reason="closed")
    ben.wait()
    teacher = peer("teacher", "host", "--resume")
    teacher.expect("hosting")
    peer("ben", "join", hosting["code"]).answer("yes")
    assert teacher.expect("over")["scores"] == {"amy": 2, "ben": 2}


def test_an_heir_serves_no_page_if_the_first_host_took_no_browsers(peer):
    ann = peer("ann", "host", ROLL_CALL, "--no-browsers")
    bob = peer("bob", "join", ann.expect("hosting")["code"])
    ann.expect("room", heir="bob")
    ann.send("give_host", user="bob")
    assert bob.expect("hosting")["lan_link"] is None


def test_a_kicked_device_stays_out_under_any_name(peer):
    code, ann, bob = peer.room(ROLL_CALL, "ann", "bob")
    ann.send("kick", user="bob")
    bob.wait()
    assert '"code":"kicked"' in run_peer(bob.home, "join", code, "--name", "saint", "--json").stdout


def test_a_sandbox_that_is_killed_from_outside_is_rebuilt_with_the_answers_so_far(peer):
    teacher, _, _, ben = lesson(peer)
    for child in descendants(teacher.process.pid):
        os.kill(child, signal.SIGKILL)
    ben.answer("yes")
    assert teacher.expect("over")["scores"] == {"amy": 2, "ben": 2}


def test_a_room_that_was_saved_in_version_3_resumes_with_the_answer_that_it_had(peer, tmp_path):
    shutil.copytree(SAMPLES / "home-v3", tmp_path / "teacher", copy_function=shutil.copyfile)
    teacher = peer("teacher", "host", "--resume")
    teacher.expect("room", waiting_for=["ben"])
    teacher.expect("chat", text="Done!")
    teacher.send("skip")
    assert teacher.expect("over")["scores"] == {"amy": 2, "ben": 1}
