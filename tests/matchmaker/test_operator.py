"""The operator's commands and settings, and the databases of earlier versions."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner

from matchmaker import schema
from matchmaker.cli import main
from matchmaker.config import DirectoryConfig
from matchmaker.database import Database
from matchmaker.errors import SetupError
from tests.matchmaker.visitors import SUMMARY, Player, done, refusal

DUMPS = sorted(Path(__file__).with_name("dumps").glob("*.sql"))


def run(*arguments, status=0, **env):
    outcome = CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome.output


def test_resetting_a_password_logs_the_account_out(site, database_url):
    ada = site.register("Ada")
    password = run("reset-password", "ada", DATABASE_URL=database_url).split()[-1]
    assert refusal(ada("GET /lobby/users")) == "not_logged_in"
    assert refusal(site.log_in("Ada")) == "wrong_password"
    done(site.log_in("Ada", password))
    assert "Nobody has" in run("reset-password", "Bo", status=1, DATABASE_URL=database_url)


def test_a_ban_removes_a_user_and_their_chat_until_it_is_lifted(site, database_url):
    troll = site.enter("Troll")
    done(troll.say("spam"))
    run("ban", "troll", DATABASE_URL=database_url)
    assert refusal(troll.say("more")) == "not_logged_in"
    assert refusal(site.log_in("Troll")) == "banned"
    (snapshot,) = site.register("Ada").news()
    assert snapshot["online"] == 1
    run("ban", "troll", "--lift", DATABASE_URL=database_url)
    done(site.log_in("Troll"))


def test_removing_a_game(site, database_url):
    done(site.register("Ada").publish())
    run("remove-game", "ada/duel", DATABASE_URL=database_url)
    assert refusal(site("GET /games/ada/duel")) == "game_not_found"
    assert "no game ada/duel" in run("remove-game", "ada/duel", status=1, DATABASE_URL=database_url)
    for vague in ("duel", "ada/duel@1"):
        run("remove-game", vague, status=2)


def test_a_backup_moves_a_directory_to_postgresql_and_back(start, postgres_url, tmp_path):
    ada = start().register("Ada")
    done(ada.publish(source="é"))
    first, second, home = tmp_path / "first.db", tmp_path / "second.db", str(tmp_path / "instance")
    run("backup", first, MATCHMAKER_INSTANCE=home)
    assert first.stat().st_mode & 0o077 == 0
    assert "already exists" in run("backup", first, status=1, MATCHMAKER_INSTANCE=home)
    assert "already has accounts" in run("restore", first, status=1, MATCHMAKER_INSTANCE=home)
    run("restore", first, DATABASE_URL=postgres_url)
    run("backup", second, DATABASE_URL=postgres_url)
    run("restore", second, MATCHMAKER_INSTANCE=str(tmp_path / "new"))

    restored = start(instance=tmp_path / "new")
    done(restored.log_in("Ada"))
    assert done(restored("GET /games/ada/duel"))["source"] == "é"
    ada.app = restored.app
    assert done(ada.publish(source="2"))["release"]["version"] == 2


def test_a_running_directorys_own_file_restores_with_its_latest_changes(start, tmp_path):
    running = start()
    running.register("Ada")
    run("restore", running.services.config.sqlite_file, MATCHMAKER_INSTANCE=str(tmp_path / "new"))
    done(start(instance=tmp_path / "new").log_in("Ada"))


def test_the_wrong_file_or_folder_is_explained(tmp_path):
    home, notes = str(tmp_path / "instance"), tmp_path / "notes.txt"
    assert "no database" in run("backup", tmp_path / "backup.db", status=1, MATCHMAKER_INSTANCE=home)
    notes.write_text("not a database")
    assert "not a directory's backup" in run("restore", notes, status=1, MATCHMAKER_INSTANCE=home)
    assert "no folder" in run("backup", tmp_path / "none/backup.db", status=1, MATCHMAKER_INSTANCE=home)
    Path(home, "matchmaker.db").write_text("not a database")
    assert "file is not a database" in run("ban", "x", status=1, MATCHMAKER_INSTANCE=home)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MATCHMAKER_PROXY_HOPS", "1.5"),
        ("MATCHMAKER_MAX_WAIT", "-1"),
        ("MATCHMAKER_RELAY_DAILY_MB", "nan"),
        ("MATCHMAKER_RELAY", "yes"),
        ("MATCHMAKER_LIVE_DATA", "here"),
        ("DATABASE_URL", "mysql://ada:hunter2@localhost/lobby"),
        ("DATABASE_URL", "hunter2"),
    ],
)
def test_a_bad_setting_is_named(variable, value):
    output = run("ban", "x", status=1, **{variable: value})
    assert variable in output
    assert "hunter2" not in output


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    output = run(
        "ban", "x", status=1, DATABASE_URL=f"postgres://ada:hunter2@/lobby?host={tmp_path}&password=hunter2"
    )
    assert "Cannot use the database" in output
    assert "hunter2" not in output


def test_an_sqlite_that_is_too_old_is_named_at_the_start(start, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(SetupError, match=r"has SQLite 3\.34\.1, and the directory needs 3\.35"):
        start()


def test_relays_are_listed_by_their_instances_urls(monkeypatch):
    monkeypatch.setenv("MATCHMAKER_RELAY", "https://a.example.org/, http://b.example.org:8000")
    assert DirectoryConfig.from_environment().relays == (
        "wss://a.example.org/api/v1/relay",
        "ws://b.example.org:8000/api/v1/relay",
    )
    monkeypatch.setenv("MATCHMAKER_RELAY", "off")
    assert DirectoryConfig.from_environment(standalone=True).relays == ()


def test_the_migrations_make_the_schema_that_the_code_uses(database_url):
    with closing(Database.at(database_url)) as database:
        database.migrate()
        with database.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
            assert MigrationContext.configure(connection).get_current_revision() == DUMPS[-1].stem


def load(dump, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump)
    return f"sqlite:///{path}"


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_the_database_of_every_version_opens(start, tmp_path, dump):
    site = start(load(dump.read_text("utf-8"), tmp_path / "old.db"))
    ada = Player(site, done(site.log_in("zoë")))
    assert done(site("GET /games/zoë/duel", version=1))["source"] == "# The first version\n"
    assert [game["name"] for game in done(site("GET /games", q="zoe duel"))["games"]] == ["duel"]
    assert done(ada.publish())["release"]["version"] == 3


def test_a_room_that_is_open_during_an_upgrade_stays_listed(start, tmp_path):
    slot = {"fingerprint": "f" * 64, "browsers": None, "moves": True}
    until = time.time() + 60
    record = {"host": {"key_hash": "a" * 64, "slot": slot, "until": until}, "heir": None, "summary": SUMMARY}
    renewal = f"UPDATE rooms SET record = X'{msgspec.json.encode(record).hex()}', expires_at = {until};"
    site = start(load(DUMPS[1].read_text("utf-8") + renewal, tmp_path / "old.db"))
    assert [room["locator"] for room in done(site("GET /rooms"))["rooms"]] == ["K7MQ"]
    assert done(site("GET /rooms/K7MQ"))["slots"][0]["browsers"] is False


def test_a_newer_versions_database_is_left_alone(tmp_path):
    url = load(
        DUMPS[0].read_text("utf-8") + "UPDATE alembic_version SET version_num = '9999';", tmp_path / "new.db"
    )
    assert "newer Peerlobby" in run("ban", "zoë", status=1, DATABASE_URL=url)
