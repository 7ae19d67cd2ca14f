"""`peer history`, and what is recorded for it. Never edit the sample: add one."""

import codecs
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.cli.history import _describe, _spreadsheet
from peer.home import Home
from peer.protocol import events
from peer.session import history
from peer.session.history import HistoryFile, MatchRecorder, PlayerResult
from tests.peers import environment, run_peer
from tests.ui.scripted import joined, room

SAMPLE = Path(__file__).parents[1] / "samples" / "history-v1"


def recorded(*script):
    return list(filter(None, map(MatchRecorder().follow, script)))


@pytest.mark.parametrize(
    ("over", "standings"),
    [
        (events.Over(["Bob"], "finished", "", scores={"Bob": 3}), [(None, "lost"), (3, "won")]),
        (events.Over([], "finished", ""), [(None, "draw")] * 2),
        (events.Over([], "ended", ""), [(None, "unfinished")] * 2),
    ],
)
def test_a_match_is_recorded_once_with_each_result(over, standings):
    [match] = recorded(joined(), room(phase="playing"), over, over, room())
    assert match.players == tuple(
        PlayerResult(name, *each) for name, each in zip(["Ada", "Bob"], standings, strict=True)
    )


@pytest.mark.parametrize(("you", "count"), [("Teacher", 1), ("Bob", 1), ("Onlooker", 0)])
def test_a_host_who_watches_records_the_match_and_another_watcher_does_not(you, count):
    playing = room(phase="playing", host="Teacher", watchers=["Teacher", "Onlooker"])
    assert len(recorded(joined(you), playing, events.Over([], "finished", ""))) == count


def test_two_peers_of_one_home_give_one_match_and_a_full_file_is_set_aside(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MAX_FILE_BYTES", 250)
    kept = HistoryFile(tmp_path / "history.jsonl")
    for number in range(5):
        for you in ("Ada", "Bob"):
            kept.add(*recorded(joined(you), room(phase="playing"), events.Over([], "finished", "", number)))
    assert [match.id for match in kept.read()[0]] == ["K7MQ/3", "K7MQ/4"]


def test_version_1_opens_takes_more_after_a_crash_and_is_safe_in_a_spreadsheet(tmp_path):
    home = shutil.copytree(SAMPLE, tmp_path / "ann", copy_function=shutil.copyfile)
    with (home / "history.jsonl").open("a") as file:
        file.write('\n{"when": "2026-')
    run_peer(home, "play", "tictactoe", "--name", "ann", input="a1\na2\nb1\nb2\nc1\n")

    command = [sys.executable, "-m", "peer", "history", "--csv"]
    done = subprocess.run(command, env=environment(home, {"TZ": "UTC0"}), capture_output=True, check=True)
    assert b"history.jsonl, line 2, is damaged" in done.stderr
    assert done.stdout.startswith(codecs.BOM_UTF8)
    header, *rows = csv.reader(done.stdout.decode("utf-8-sig").splitlines())
    assert header == ["match", "when", "game", "player", "score", "result"]
    assert rows[0] == ["1", "2026-12-01 19:30:00", "quiz", "Zoë", "1200", "won"]
    assert [row[3:] for row in rows[1:]] == [
        ["'=1+1", "-2.5", "lost"],
        ["a;'@SUM(1)", "", "lost"],
        ["ann", "", "won"],
        ["Player 2", "", "lost"],
    ]
    first, _ = json.loads(run_peer(home, "history", "--json").stdout)["matches"]
    assert (first["when"], first["players"][1]["name"]) == ("2026-12-01T19:30:00Z", "=1+1")
    assert Home(home, home).recent_files() == ("/home/zoe/games/dice.py",)


@given(
    st.sampled_from(["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "1900-01-01T00:00:00", "now"]),
    st.sampled_from(["1", "1e308", "9" * 400, "null", "[]"]),
    st.binary(max_size=5),
)
def test_any_line_is_listed_or_named_as_damaged(tmp_path_factory, when, score, junk):
    line = json.loads((SAMPLE / "history.jsonl").read_bytes().splitlines()[0])
    line |= {"when": when, "players": [{"name": "ann", "score": json.loads(score), "result": "won"}]}
    path = tmp_path_factory.getbasetemp() / "history.jsonl"
    path.write_bytes(json.dumps(line).encode() + b"\n" + junk)
    matches, troubles = HistoryFile(path).read()
    assert len(matches) == 1 or "line 1," in troubles[0]
    assert all("ann" in _describe(match) and b"ann" in _spreadsheet([match]) for match in matches)
