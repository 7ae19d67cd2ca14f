import codecs

import pytest

from games.manifest import MAX_DESCRIPTION, MAX_TITLE, read_file, read_source
from games.script import MAX_SCRIPT_BYTES, GameError, Script

PLAY = "def play(table): pass\n"
SOURCE = f'"""Un café."""\nTITLE = "Café"\nPLAYERS = 2, 6\n{PLAY}'


@pytest.mark.parametrize(
    "saved",
    [
        SOURCE.encode(),
        codecs.BOM_UTF8 + SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode(),
    ],
)
def test_a_file_is_the_same_game_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "mon café.py").write_bytes(saved)
    assert read_file(path) == Script("mon café", "Café", "Un café.", 2, 6, SOURCE)


def test_a_coding_line_is_obeyed(tmp_path):
    (path := tmp_path / "game.py").write_text(f"# coding: cp1252\n{SOURCE}", encoding="cp1252")
    assert read_file(path).title == "Café"


@pytest.mark.parametrize(
    "saved",
    [SOURCE.encode("utf-16"), f"\n\n{SOURCE}".encode("cp1252"), b"# coding: hex\n", b"# coding: no\n"],
)
def test_other_encodings_are_refused_with_the_cure(tmp_path, saved):
    (path := tmp_path / "game.py").write_bytes(saved)
    with pytest.raises(GameError, match="Save it as UTF-8"):
        read_file(path)


def test_the_script_is_not_run_and_needs_to_declare_nothing():
    script = read_source("bare", f"raise SystemExit\n{PLAY}")
    assert (script.title, script.description, script.min_players, script.max_players) == ("bare", "", 2, 2)


@pytest.mark.parametrize(
    ("line", "players"),
    [("PLAYERS = 1", (1, 1)), ("PLAYERS: int = 32", (32, 32)), ("PLAYERS = [3, 4]", (3, 4))],
)
def test_players_is_a_number_or_a_pair(line, players):
    script = read_source("game", f"{line}\n{PLAY}")
    assert (script.min_players, script.max_players) == players


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *(
            (f"PLAYERS = {it}", "PLAYERS must")
            for it in ("0", "33", "4, 2", "'2'", "2.0", "range(2, 5)", "1, 2, 3")
        ),
        *((f"TITLE = {it}", "TITLE must") for it in ("' '", "5", "name()", repr("x" * (MAX_TITLE + 1)))),
        ("if True", "SyntaxError: expected ':'"),
    ],
)
def test_a_bad_declaration_names_its_line(line, cause):
    with pytest.raises(GameError, match=f"^game.py, line 2: {cause}"):
        read_source("game", f"{PLAY}{line}\n")


def test_the_longest_title_is_kept_and_a_long_description_is_cut():
    script = read_source("game", f'"{"d" * (MAX_DESCRIPTION + 1)}"\nTITLE = "{"t" * MAX_TITLE}"\n{PLAY}')
    assert (len(script.title), len(script.description)) == (MAX_TITLE, MAX_DESCRIPTION)


def test_text_that_cannot_be_sent_is_replaced():
    script = read_source("game", f'"\\ud800"\nTITLE = "\\ud800"\n{PLAY}')
    assert (script.title, script.description) == ("?", "?")


@pytest.mark.parametrize(
    "source", ["", "name = input()", "\0", "(" * 5000, "-" * 100_000 + "1", "a" + ".a" * 100_000], ids=len
)
def test_what_is_not_a_game_is_refused(source):
    with pytest.raises(GameError, match=r"^game\.py"):
        read_source("game", source)


def test_size_is_limited(tmp_path):
    (path := tmp_path / "game.py").write_bytes(PLAY.encode().ljust(MAX_SCRIPT_BYTES, b"#"))
    assert read_file(path).name == "game"
    path.write_bytes(PLAY.encode().ljust(MAX_SCRIPT_BYTES + 1, b"#"))
    with pytest.raises(GameError, match="at most 256 KiB"):
        read_file(path)


def test_a_sum_that_overflows_is_no_plain_number():
    with pytest.raises(GameError, match="PLAYERS must be"):
        read_source("game", f"PLAYERS = {10**400}+1j\n{PLAY}")
