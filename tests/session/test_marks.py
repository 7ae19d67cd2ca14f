"""From a teacher's workbook to her marks, with real peers, and the workbook of marks itself."""

import base64
import csv
import io
import zipfile
from datetime import UTC, datetime

from python_calamine import CalamineWorkbook

from peer.protocol.messages import PlayerResult
from peer.session import marks
from peer.session.history import PastMatch
from tests.peers import run_peer
from tests.test_option_files import xlsx

HOSTILE = [
    "=1+1",
    "{=A1}",
    "@SUM(1)",
    "007",
    "1,5",
    "1/2",
    "TRUE",
    "http://a.example",
    "<r><t>x</t></r>",
    "a\nb",
]


def sheets(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names
    }


def match(game, *players):
    return PastMatch(game, datetime(2026, 12, 1, 9, 30, tzinfo=UTC), game, players)


def test_whatever_a_pupil_types_stays_text():
    players = [PlayerResult(text, 1.5, "lost", ({"answer": text},)) for text in HOSTILE]
    book = marks.workbook([match("quiz", *players)])
    assert [row[3:5] for row in sheets(book)["Marks"][1:]] == [[text, 1.5] for text in HOSTILE]
    assert [row[2] for row in sheets(book)["Answers"][1:]] == HOSTILE
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        assert not any(b"<f" in archive.read(name) for name in archive.namelist() if "worksheets/" in name)


def test_numbers_and_booleans_are_totalled_in_the_matches_that_have_them():
    records = {"word": "a", "right": True, "time": 1.5}, {"word": "b", "right": True, "time": None}
    quiz = match("quiz", PlayerResult("ann", 5, "won", records), PlayerResult("bob", 0, "left"))
    rows = marks.totals([quiz, match("chess", PlayerResult("ann", None, "draw"))])
    assert [row[5:] for row in rows] == [
        ["result", "right", "time"],
        ["won", 2, 1.5],
        ["left", 0, 0],
        ["draw", None, None],
    ]


def test_a_workbook_of_questions_ends_as_a_workbook_of_marks(peer, tmp_path):
    rows = [
        ["Week 3"],
        ["Question", "A", "B", "Correct"],
        ["Two and two?", 5, 4, "B"],
        ["Peru's capital?", "Lima", "", "A"],
    ]
    (tmp_path / "mine.xlsx").write_bytes(xlsx(rows))
    teacher = peer(
        "teacher",
        "host",
        "quiz",
        "--watch",
        "--set",
        f"questions=@{tmp_path / 'mine.xlsx'}",
        "--set",
        "pause=0",
    )
    code = teacher.expect("hosting")["code"]
    reading = teacher.expect("status", kind="reading")["message"]
    assert "2 questions: 1 with one right answer, 1 to be typed." in reading
    assert "as a title: row 1" in reading
    teacher.send("set_option", name="questions", value="Question,Right\nOne?")
    assert "Row 2" in teacher.expect("error", code="bad_option")["message"]
    teacher.send("get_marks")
    teacher.expect("error", code="no_marks")

    ann, bob = (peer(name, "join", code) for name in ("ann", "bob"))
    teacher.expect("room", lambda room: len(room["players"]) == 2)
    teacher.send("start")
    ann.answer("4")
    ann.send("chat", text="It is 4")
    ann.expect("error", code="chat_closed")
    bob.answer("5")
    ann.answer("LIMA")
    bob.answer("=1+1")
    assert teacher.expect("over")["winners"] == ["ann"]
    assert [each for each in ann.all("status") if each["kind"] == "reading"] == ann.all("options") == []

    teacher.send("get_marks")
    book = sheets(base64.b64decode(teacher.expect("marks")["data"]))
    assert sorted([row[3], *row[6:]] for row in book["Marks"][1:]) == [["ann", 2, 2], ["bob", 0, 2]]
    assert [row[2:] for row in book["Answers"] if row[1] == "bob"] == [
        ["1. Two and two?", "5", False, True],
        ["2. Peru's capital?", "=1+1", False, True],
    ]
    ann.send("get_marks")
    ann.expect("error", code="no_marks")

    for name in ("marks.xlsx", "marks.csv"):
        run_peer(tmp_path / "teacher", "history", "--output", tmp_path / name)
    assert sheets((tmp_path / "marks.xlsx").read_bytes()) == book
    header, *saved = csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert header == ["match", "when", "game", "player", "score", "result", "right", "asked"]
    assert sorted([row[3], *row[5:]] for row in saved) == [
        ["ann", "won", "2", "2"],
        ["bob", "lost", "0", "2"],
    ]
