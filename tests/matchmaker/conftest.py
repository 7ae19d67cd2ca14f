"""A fresh directory for each test, on SQLite and on PostgreSQL."""

import secrets
import time

import argon2
import psycopg
import pytest
from sqlalchemy import make_url

from matchmaker import accounts
from matchmaker.app import build
from matchmaker.config import DirectoryConfig
from matchmaker.contract import RELAY_PATH
from tests.directories import DirectoryProcess
from tests.matchmaker.postgres import throwaway_server
from tests.matchmaker.visitors import Visitor


@pytest.fixture(scope="session")
def postgres_server():
    with throwaway_server() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """A schema of its own, which is far cheaper than a database. Its connections carry its name."""
    schema = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    query = {"options": f"-csearch_path={schema}", "application_name": schema}
    return make_url(postgres_server).update_query_dict(query).render_as_string(hide_password=False)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'shared.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def start(tmp_path):
    """Starts an instance in this process, and returns a visitor to it."""
    apps = []

    def start(database_url=None, **settings):
        settings = {"instance": tmp_path / "instance", "standalone": True, "relays": (RELAY_PATH,)} | settings
        apps.append(build(DirectoryConfig(database_url=database_url, **settings)))
        return Visitor(apps[-1])

    yield start
    for app in apps:
        app.extensions["matchmaker"].stores.close()


@pytest.fixture
def site(start, database_url):
    """On each database in turn."""
    return start(database_url)


@pytest.fixture
def sqlite_site(start):
    """For what has nothing to do with the database."""
    return start()


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip_ahead(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return skip_ahead


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    """In this process only. Real servers keep the real cost."""
    monkeypatch.setattr(accounts, "_hasher", argon2.PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))


@pytest.fixture(autouse=True)
def no_outside_database(monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """One real server for the tests that leave it as they found it. X-Real-IP gives each its own address."""
    env = {
        "MATCHMAKER_CLIENT_IP_HEADER": "X-Real-IP",
        "MATCHMAKER_INSTALL_URL": "git+https://example.org/peerlobby",
    }
    with DirectoryProcess(tmp_path_factory.mktemp("directory"), env) as directory:
        yield directory
    assert "Traceback" not in directory.log()
