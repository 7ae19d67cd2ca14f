import errno
import os
from pathlib import Path

import pytest

from games.library import MAX_RECEIVED, CatalogueName, Library
from games.manifest import read_source
from games.script import MAX_SCRIPT_BYTES, GameError, Script

BUNDLED = ["attack_game", "chess", "connect_four", "crazy_eights", "doodle", "number_guessing"]
BUNDLED += ["punchline", "quiz", "tictactoe", "werewolf"]


def source(title):
    return f"TITLE = {title!r}\ndef play(table): pass\n"


def stored(library):
    return [script.name for script in library.scripts()[len(BUNDLED) :]]


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Library(tmp_path / "library")


def test_an_empty_library_has_the_bundled_games(library):
    assert [script.name for script in library.scripts()] == BUNDLED
    assert library.find("TicTacToe").title == "Tic-tac-toe"


def test_an_added_game_replaces_its_last_version_and_hides_no_bundled_one(library):
    library.add(read_source("quiz", source("First")))
    library.keep_from_host(read_source("quiz", source("Second")))
    added = library.add(read_source("quiz", source("Second")))
    library.keep_from_host(added)
    assert stored(library) == [added.name]
    assert (library.find(added.name).title, library.find("quiz").title) == ("Second", "Quiz")


def test_a_file_is_found_with_or_without_its_suffix(library):
    Path("ada").mkdir()
    Path("ada/shogi.py").write_text(source("Mine"))
    assert library.find("ada/shogi.py").title == library.find("./ada/shogi").title == "Mine"
    assert library.catalogue_name("ada/shogi") is None
    assert library.catalogue_name("ada/go@2") == CatalogueName("ada", "go", 2)


@pytest.mark.parametrize("ref", ["", ".", "shogi", "ada/shogi@1", "../..", "gone.py", "a\0b", "x" * 1000])
def test_an_unknown_game_is_refused(library, ref):
    with pytest.raises(GameError, match=r"no game called|Cannot read"):
        library.find(ref)


def test_the_latest_version_is_found_unless_one_is_pinned(library):
    for version in (2, 10, 9):
        library.keep_published(CatalogueName("Ada", "shogi", version), source(f"v{version}"))
    assert [library.find(ref).title for ref in ("ada/shogi", "shogi", "ada/shogi@2")] == ["v10", "v10", "v2"]
    assert library.remove("ada/shogi@10") == ["Ada/shogi@10"]
    assert library.remove("shogi") == ["Ada/shogi@9", "Ada/shogi@2"]
    with pytest.raises(GameError, match="not in your library"):
        library.remove("shogi")
    with pytest.raises(GameError, match="bundled"):
        library.remove("tictactoe")


def test_a_version_fetched_again_replaces_the_old_copy(library):
    for title in ("before", "after"):
        library.keep_published(CatalogueName("ada", "shogi", 1), source(title))
    assert [script.title for script in library.scripts()[len(BUNDLED) :]] == ["after"]


def test_an_altered_file_is_never_run(library):
    library.keep_published(CatalogueName("ada", "shogi", 1), source("Shogi"))
    [path] = Path("library").rglob("*.py")
    path.write_text(source("Altered"))
    assert stored(library) == []
    with pytest.raises(GameError):
        library.find("ada/shogi@1")


def test_a_host_cannot_plant_a_game_under_a_trusted_name(library):
    library.keep_published(CatalogueName("ada", "shogi", 1), source("Shogi"))
    for name in ("tictactoe", "ada/shogi@1", "ada/shogi@2", "shogi", "bob/go@1", "../../evil", "", "x" * 999):
        library.keep_from_host(read_source(name, source("Planted")))
    assert library.find("tictactoe").title == "Tic-tac-toe"
    assert {library.find(ref).title for ref in ("shogi", "ada/shogi", "ada/shogi@1")} == {"Shogi"}
    with pytest.raises(GameError):
        library.find("bob/go")
    assert {path.parent.name for path in Path().rglob("*.py")} == {"published", "received"}


def test_a_game_from_a_host_can_be_hosted_in_turn(library):
    first, second = (read_source("duel", source(title)) for title in ("First", "Second"))
    library.keep_from_host(first)
    library.keep_from_host(library.find("duel"))
    assert stored(library) == [f"duel~{first.sha256[:8]}"]
    library.keep_from_host(second)
    with pytest.raises(GameError, match="Several games are called duel"):
        library.find("duel")
    assert library.find(f"duel~{second.sha256[:8]}").title == "Second"


def test_what_is_already_here_oversized_or_unreadable_is_not_listed(library):
    library.keep_from_host(library.find("tictactoe"))
    library.keep_from_host(library.keep_published(CatalogueName("ada", "shogi", 1), source("Shogi")))
    library.keep_from_host(Script("big", "", "", 2, 2, "#" * (MAX_SCRIPT_BYTES + 1)))
    assert len(list(Path("library").rglob("*.py"))) == 1
    library.keep_from_host(Script("junk", "", "", 2, 2, "not Python"))
    assert stored(library) == ["ada/shogi@1"]


def test_only_the_newest_games_from_hosts_are_kept(library):
    library.keep_from_host(read_source("oldest", source("Oldest")))
    os.utime(next(Path("library").rglob("*.py")), (0, 0))
    for number in range(MAX_RECEIVED - 1):
        library.keep_from_host(read_source(f"game{number}", source("Game")))
    assert library.find("oldest")
    library.keep_from_host(read_source("newest", source("Newest")))
    assert len(stored(library)) == MAX_RECEIVED
    assert not any(name.startswith("oldest") for name in stored(library))


def test_a_library_that_cannot_be_written_fails_only_a_fetch(library):
    Path("library").touch()
    library.keep_from_host(read_source("duel", source("Duel")))
    with pytest.raises(GameError, match="Cannot keep ada/shogi@1"):
        library.keep_published(CatalogueName("ada", "shogi", 1), source("Shogi"))


def test_a_library_in_the_first_format_opens():
    library = Library(Path(__file__).with_name("samples") / "library")
    assert [library.find(ref).title for ref in ("ada/coin@2", "duel")] == ["Coin", "Duel"]


def test_only_an_existing_file_is_the_users_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.py", "quiz.py"):
        (tmp_path / name).touch()
    refs = ["mine", "mine.py", "quiz.py", "quiz", "gone.py", "ada/mine"]
    assert list(filter(Library(tmp_path).has_file, refs)) == refs[:3]


def test_a_write_that_fails_leaves_no_partial_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(GameError, match="No space left"):
        Library(tmp_path).keep_published(CatalogueName("ada", "duel", 1), "def play(table): pass")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))
