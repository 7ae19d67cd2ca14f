"""An outside database that is far away, and paid for by the hours that it is awake."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import psycopg
import pytest
import requests

from matchmaker import accounts, logins
from matchmaker.api import lobby
from tests.directories import ROOT, DirectoryProcess
from tests.matchmaker.postgres import DistantDatabase
from tests.matchmaker.test_operator import run
from tests.matchmaker.visitors import SUMMARY, done, refusal
from tests.peers import Peers


@pytest.fixture
def outside(postgres_url):
    with closing(DistantDatabase(postgres_url, round_trip=0)) as database:
        yield database


def test_on_render_real_peers_host_join_and_relay_without_one_query(outside, tmp_path):
    outside.round_trip = 0.15
    settings = dict(re.findall(r"key: (MATCHMAKER_\w+)\s+value: (\S+)", (ROOT / "render.yaml").read_text()))
    with (
        DirectoryProcess(tmp_path, settings | {"DATABASE_URL": outside.url}) as directory,
        Peers(tmp_path) as peers,
    ):
        host = peers("Ada", "host", "--directory", directory.url, "--relay-only")
        guest = peers("Bo", "join", host.expect("hosting")["link"], "--relay-only")
        guest.expect("joined", path="relay")
        guest.send("chat", text="hello")
        host.expect("chat", text="hello")
        assert requests.get(directory.url).ok
        assert outside.requests == 0

        outside.round_trip = 0
        assert requests.get(f"{directory.url}/games").ok
        assert outside.requests > 0


def test_a_month_in_the_lobby_and_in_rooms_costs_no_query(start, outside, skip_ahead):
    site = start(outside.url, local_live_data=True)
    ada, bo, host = site.register("Ada"), site.register("Bo"), site.host()
    outside.round_trip, outside.requests = 0.15, 0
    for day in range(31):
        done(host.announce(relay=True, summary=SUMMARY))
        done(site("POST /rooms/K7MQ/relay", {"fingerprint": host.fingerprint}))
        assert len(host.knocks()) == 1
        site.services.room_relay.quota.charge("someone", 1000)
        site.services.room_relay.quota.flush()
        bo.news()
        done(ada("PUT /lobby/presence", {"state": "in_room"}))
        with site.parked(lambda: bo.news() and bo.news(wait=20)) as poll:
            done(ada.invite("Bo", id=str(day)))
            assert poll.result(10)[0]["event"] == "invitation"
        done(site.fetch("POST", "/register"))
        skip_ahead(accounts.DAY)
    assert outside.requests == 0


def test_a_wiped_disk_costs_no_login_and_an_absent_database_no_room(start, outside, tmp_path):
    ada = start(outside.url, local_live_data=True).register("Ada")
    bo = ada.register("Bo")
    ada.app = start(outside.url, local_live_data=True, instance=tmp_path / "wiped").app
    assert ada.news()[0]["online"] == 1
    assert (refusal(ada.invite("Bo")), refusal(ada.invite("Cy"))) == ("user_offline", "user_unknown")

    outside.close()
    site = start(outside.url, local_live_data=True, instance=tmp_path / "wiped")
    ada.app = bo.app = site.app
    done(site.host().announce())
    assert ada.news() == []
    assert refusal(bo("GET /lobby/users")) == refusal(site("GET /games")) == "database_unavailable"


def test_a_ban_from_another_machine_reaches_the_running_directory(start, postgres_url, tmp_path, skip_ahead):
    site = start(postgres_url, local_live_data=True)
    talker, publisher, lurker, local, ada = (
        site.enter(name) for name in ("talker", "pub", "lurker", "local", "Ada")
    )
    done(lurker.say("spam"))

    beside = {"MATCHMAKER_LIVE_DATA": "local", "MATCHMAKER_INSTANCE": str(tmp_path / "instance")}
    run("ban", "local", DATABASE_URL=postgres_url, **beside)
    assert refusal(local("GET /lobby/users")) == "not_logged_in"

    run("ban", "pub", DATABASE_URL=postgres_url)
    assert refusal(publisher.publish()) == "not_logged_in"

    run("ban", "lurker", DATABASE_URL=postgres_url)
    skip_ahead(logins.CATCH_UP_SECONDS)
    site.fetch("GET", "/games")
    assert refusal(lurker("GET /lobby/users")) == "not_logged_in"
    ada.cursor = ""
    (snapshot,) = ada.news()
    assert [user["name"] for user in snapshot["users"]] == ["Ada", "talker"]

    run("ban", "talker", DATABASE_URL=postgres_url)
    skip_ahead(lobby.CHAT_TRUST_SECONDS)
    assert refusal(talker.say("spam")) == "not_logged_in"


def test_on_a_shared_database_guests_do_not_queue_behind_one_lock(start, outside, postgres_url):
    site = start(outside.url)
    host = site.host()
    done(host.announce(relay=True))
    outside.round_trip = 0.07

    def ask(_):
        return done(site("POST /rooms/K7MQ/relay", {"fingerprint": host.fingerprint}))

    # Whoever holds the lock over a round trip is seen here, as a transaction that has written and is idle.
    holders = (
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = current_setting('application_name') "
        "AND state = 'idle in transaction' AND backend_xid IS NOT NULL"
    )
    with ThreadPoolExecutor(30) as pool, psycopg.connect(postgres_url, autocommit=True) as watcher:
        asking = [pool.submit(ask, guest) for guest in range(30)]
        while wait(asking, timeout=0.02).not_done:
            assert watcher.execute(holders).fetchone() == (0,)
    assert len({each.result()["pass"] for each in asking}) == len(host.knocks()) == 30
