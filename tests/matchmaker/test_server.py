"""Real processes: starting, stopping, being killed, and running under other servers."""

import asyncio
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psycopg
import pytest
import requests
from sqlalchemy import make_url

from matchmaker.contract import API, Announcement, ChatNotice, ChatRequest, Snapshot
from peer.directory import patiently
from tests.directories import ROOT, DirectoryProcess, directory_at
from tests.matchmaker.visitors import PASSWORD, done, refusal
from tests.support import free_port, wait_until

UPLOAD = {"name": "duel", "title": "Duel", "description": "", "min_players": 2, "max_players": 2}


def test_two_instances_start_at_once_and_kill_9_loses_nothing_acknowledged(tmp_path, database_url, start):
    env = {"DATABASE_URL": database_url.replace("postgresql://", "postgres://")}
    instances = [DirectoryProcess(tmp_path / name, env) for name in "ab"]
    registered, uploaded = [], []

    def stream(writer):
        url = instances[writer % 2].url + API
        with suppress(requests.RequestException):
            for number in range(20):
                name = f"u{writer}-{number}"
                session = requests.post(f"{url}/accounts", json={"name": name, "password": PASSWORD}).json()
                bearer = {"Authorization": f"Bearer {session['token']}"}
                registered.append(session)
                for version in range(3):
                    source = f"# {name} {version}\n" * 500
                    answer = requests.post(f"{url}/games", json=UPLOAD | {"source": source}, headers=bearer)
                    uploaded.append((name, answer.json()["release"]["version"], source))
            pytest.fail("The stream ended before the kill")

    with ThreadPoolExecutor(4) as pool, ExitStack() as stack:
        for instance in instances:
            stack.callback(instance.kill)
        list(pool.map(DirectoryProcess.start, instances))
        streams = pool.map(stream, range(4))
        wait_until(lambda: len(uploaded) >= 25, timeout=60)
    list(streams)

    site = start(database_url)
    for session in registered:
        site.bearer = session["token"]
        done(site("GET /lobby/users"))
    for name, version, source in uploaded:
        assert done(site(f"GET /games/{name}/duel", version=version))["source"] == source


async def test_writes_of_every_kind_at_once_never_lock_one_another_out(running):
    """A request may give way in mid-transaction, and one that waited for SQLite's own lock would not."""
    directory = directory_at(running.url)
    token = (await directory.register("Busy", PASSWORD)).token

    async def host(number):
        locator, key = f"B{number:03}", f"{number:016}"
        await directory.announce(locator, key, Announcement(fingerprint="0" * 64))
        await directory.set_presence(token, "in_room")
        await directory.close_room(locator, key)

    await asyncio.gather(*map(host, range(30)), anext(directory.lobby(token, lambda: "idle")))
    await directory.delete_account(token, PASSWORD)
    assert "locked" not in running.log()


def test_dropped_database_connections_go_unnoticed(start, postgres_url, postgres_server):
    site = start(postgres_url)
    ada, bo = site.enter("Ada"), site.enter("Bo")
    with (
        site.parked(lambda: bo.news(wait=20)) as poll,
        psycopg.connect(postgres_server, autocommit=True) as admin,
    ):
        cut = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = %s"
        assert admin.execute(cut, [make_url(postgres_url).query["application_name"]]).fetchall()
        done(ada.say("still here"))
        assert poll.result(15)[0]["text"] == "still here"


def test_a_database_that_is_away_is_a_clear_503(start, postgres_url, tmp_path):
    site = start(postgres_url)
    database = site.services.live
    good, database.url = database.url, database.url.update_query_dict({"host": str(tmp_path)})
    database.close()
    away = site("GET /rooms")
    assert (away.status_code, refusal(away), away.headers["Retry-After"]) == (
        503,
        "database_unavailable",
        "2",
    )
    database.url = good
    database.close()
    done(site("GET /rooms"))


@contextmanager
def gunicorn(tmp_path, *options):
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "--no-control-socket", "-b", f"127.0.0.1:{port}", *options]
    server = DirectoryProcess(tmp_path, port=port)
    server.process = subprocess.Popen(
        [*command, "matchmaker:create_app()"], env=server.env, cwd=ROOT, start_new_session=True
    )
    try:
        yield directory_at(server.url)
    finally:
        server.kill()


@pytest.mark.parametrize("options", ["--workers 1", "--preload --workers 2 --worker-class gevent"])
async def test_the_application_works_under_other_servers_without_a_relay(tmp_path, options):
    with gunicorn(tmp_path, *options.split()) as directory:
        token = (await patiently(lambda: directory.register("Ada", PASSWORD))).token
        feeds = [directory.lobby(token, lambda: "idle") for _ in range(4)]
        for feed in feeds:
            assert isinstance(await anext(feed), Snapshot)
        hearing = asyncio.gather(*map(anext, feeds))
        lease = await directory.announce("K7MQ", "k" * 16, Announcement(fingerprint="0" * 64, relay=True))
        assert not lease.relay
        await directory.chat(token, ChatRequest("1", "hello"))
        assert await asyncio.wait_for(hearing, 20) == [ChatNotice("1", "Ada", "hello")] * 4


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_stops_it_without_waiting_for_parked_polls(tmp_path, stop):
    with DirectoryProcess(tmp_path) as server:
        directory = directory_at(server.url)
        token = (await directory.register("Ada", PASSWORD)).token
        cut = asyncio.Event()
        feed = directory.lobby(token, lambda: "idle", lambda failure: cut.set())
        await anext(feed)
        parked = asyncio.ensure_future(anext(feed))
        await directory.who(token)
        server.process.send_signal(stop)
        assert await asyncio.to_thread(server.process.wait, 10) == 0
        await asyncio.wait_for(cut.wait(), 10)
        parked.cancel()
    assert "Traceback" not in server.log()
    assert "ERROR" not in server.log()


def test_closing_the_terminal_frees_the_port(tmp_path):
    with DirectoryProcess(tmp_path) as server:
        assert requests.get(f"{server.url}/healthz").ok
        os.killpg(server.process.pid, signal.SIGHUP)
        assert server.process.wait(10) == -signal.SIGHUP


def test_a_taken_port_is_explained(running):
    second = subprocess.run(running.command(), env=running.env, capture_output=True, text=True)
    assert second.returncode == 1
    assert second.stderr.startswith(f"Error: Cannot listen on 127.0.0.1, port {running.port}")
