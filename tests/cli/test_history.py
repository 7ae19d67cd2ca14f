"""`peer history`, and what is recorded for it. Never edit the sample: add one."""

import codecs
import csv
import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from peer.cli.history import _describe, _spreadsheet
from peer.home import Home
from peer.protocol.messages import PlayerResult
from peer.session.history import MatchHistory, PastMatch
from tests.peers import environment, run_peer

SAMPLE = Path(__file__).parents[1] / "samples" / "history-v1"


def past(match_id, minute=0, result="won"):
    when = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(minutes=minute)
    return PastMatch(match_id, when, "quiz", (PlayerResult("Ada", 1, result),))


@pytest.fixture
def history(tmp_path):
    return MatchHistory(Home(tmp_path, tmp_path).history)


@pytest.mark.parametrize(("hosts", "kept"), [("won", "won"), ("unfinished", "lost")])
def test_two_peers_of_one_home_give_one_match_and_the_hosts_record_unless_it_is_unfinished(
    history, hosts, kept
):
    history.add(replace(past("one", result=hosts), hosted=True))
    history.add(past("one", minute=1, result="lost"))
    assert [match.players[0].result for match in history.read().matches] == [kept]


def test_the_finished_match_replaces_the_results_so_far(history):
    for match in (past("lesson", 0, "unfinished"), past("other", 1), past("lesson", 2, "left")):
        history.add(match)
    assert history.read() == ([past("other", 1), past("lesson", 2, "left")], [])


def test_the_latest_matches_are_found_among_those_that_are_wanted(history):
    for minute in range(60):
        history.add(past(str(minute), minute))
    found = history.read(latest=3, wanted=lambda match: match.when.minute % 2 == 0)
    assert [match.id for match in found.matches] == ["54", "56", "58"]


def test_an_id_is_never_a_path(history, tmp_path):
    ids = ["../config", "NUL", "a", "A", "x" * 5000]
    for minute, match_id in enumerate(ids):
        history.add(past(match_id, minute))
    assert [match.id for match in history.read().matches] == ids
    assert [path.name for path in tmp_path.glob("*.json")] == []


def test_a_damaged_record_is_named_and_loses_no_other(history, tmp_path):
    history.add(past("torn"))
    [torn] = (tmp_path / "history").iterdir()
    torn.write_bytes(torn.read_bytes()[:40])
    history.add(past("whole"))
    matches, [problem] = history.read()
    assert matches == [past("whole")]
    assert f"{torn} is damaged" in problem


def test_a_record_with_more_fields_than_are_known_opens(history, tmp_path):
    history.add(past("marked"))
    [path] = (tmp_path / "history").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"rows": [{"right": True}] * 50_000}))
    assert history.read() == ([past("marked")], [])


def test_processes_that_add_at_once_lose_nothing(history, tmp_path):
    script = """
import datetime, pathlib, sys
from peer.session.history import MatchHistory, PastMatch
print(flush=True)
input()
for number in range(300):
    match = PastMatch(f"{sys.argv[2]}{number}", datetime.datetime.now(datetime.UTC), "quiz", ())
    MatchHistory(pathlib.Path(sys.argv[1])).add(match)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", script, tmp_path / "history"]
    with subprocess.Popen([*command, "a"], **pipes) as one, subprocess.Popen([*command, "b"], **pipes) as two:
        for writer in (one, two):
            writer.stdout.readline()
        for writer in (one, two):
            writer.stdin.write(b"\n")
            writer.stdin.flush()
    matches, problems = history.read()
    assert (len(matches), problems) == (600, [])


def test_both_files_of_version_1_open_whole_with_their_old_meaning(history, tmp_path):
    line = json.loads((SAMPLE / "history.jsonl").read_bytes())
    same_id, local = line | {"players": line["players"][:1]}, line | {"id": None, "game": "dice"}
    (tmp_path / "history.older.jsonl").write_text(json.dumps(line))
    (tmp_path / "history.jsonl").write_text("\n".join(map(json.dumps, [line, same_id, local, local])))
    history.add(past("new"))
    listed = [(match.game, len(match.players)) for match in history.read().matches]
    assert listed == [("quiz", 3), ("quiz", 1), ("dice", 3), ("dice", 3), ("quiz", 1)]


def test_version_2_opens(tmp_path):
    home = shutil.copytree(SAMPLE.with_name("history-v2"), tmp_path / "ann", copy_function=shutil.copyfile)
    players = [
        {"name": "Zoë", "score": 1200, "result": "won"},
        {"name": "Sam", "score": 300, "result": "left"},
    ]
    assert json.loads(run_peer(home, "history", "--json").stdout) == {
        "matches": [{"when": "2026-12-30T09:15:00Z", "game": "quiz", "players": players}]
    }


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
    matches, troubles = MatchHistory(path.with_suffix("")).read()
    assert len(matches) == 1 or "line 1," in troubles[0]
    assert all("ann" in _describe(match) and b"ann" in _spreadsheet([match]) for match in matches)
