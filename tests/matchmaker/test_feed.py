from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from sqlalchemy import event

from matchmaker import feed
from matchmaker.contract import ChatNotice
from tests.matchmaker.visitors import Player, done
from tests.support import wait_until


def publish(site, *texts):
    with site.services.live.write() as connection:
        for text in texts:
            feed.publish(connection, feed.CHAT, ChatNotice(text, "Bo", text))


def texts(events):
    return [each["text"] for each in events if each["event"] == "chat"]


def test_writers_on_two_instances_lose_no_event_and_repeat_none(start, database_url):
    sites = [start(database_url), start(database_url)]
    reader = sites[0].enter("Ada")

    def write(writer):
        for number in range(40):
            publish(sites[writer % 2], f"{writer}:{number}")

    heard = []
    with ThreadPoolExecutor(6) as pool:
        writers = pool.map(write, range(6))
        while len(heard) < 240:
            news = texts(reader.news(wait=20))
            assert news, f"{240 - len(heard)} events were lost"
            heard += news
    assert len(list(writers)) == 6
    for writer in range(6):
        assert [text for text in heard if text.startswith(f"{writer}:")] == [
            f"{writer}:{n}" for n in range(40)
        ]
    assert reader.news() == []


def test_a_parked_poll_hears_what_another_instance_writes(start, database_url):
    here, there = start(database_url), start(database_url)
    ada = here.enter("Ada")
    with here.parked(lambda: ada.news(wait=20)) as poll:
        publish(there, "hello")
        assert texts(poll.result(10)) == ["hello"]


def test_a_cursor_survives_a_restart_and_the_expiry_of_every_event(start, database_url, skip_ahead):
    site = start(database_url)
    ada = site.enter("Ada")
    for _ in range(12):
        skip_ahead(60)
        assert ada.news() == []
    publish(site, "after")
    ada.app = start(database_url).app
    assert ada.news() == [{"event": "chat", "id": "after", "from": "Bo", "text": "after"}]


def test_a_cursor_that_is_foreign_old_or_nonsense_gets_a_snapshot(sqlite_site, skip_ahead):
    ada = sqlite_site.enter("Ada")
    identity, position, issued = ada.cursor.split(".")
    for cursor in (f"0123456789ab.{position}.{issued}", f"{identity}.999.{issued}", "٣.٣.٣", "\0"):
        ada.cursor = cursor
        assert ada.news()[0]["event"] == "snapshot"
    skip_ahead(feed.CURSOR_SECONDS + 1)
    assert ada.news()[0]["event"] == "snapshot"


def test_a_long_backlog_comes_in_pages(site):
    ada = site.enter("Ada")
    sent = [str(number) for number in range(feed.PAGE_EVENTS + 5)]
    publish(site, *sent)
    assert [texts(ada.news()), texts(ada.news())] == [sent[:-5], sent[-5:]]


def test_a_wait_capped_at_zero_is_short_polling(start):
    ada = start(max_wait=0).enter("Ada")
    assert done(ada("GET /lobby/feed", cursor=ada.cursor, wait=3600))["pause"] > 0


def test_a_server_that_takes_one_request_at_a_time_never_parks_a_poll(start):
    ada = start(standalone=False).enter("Ada")
    assert done(ada("GET /lobby/feed", cursor=ada.cursor, wait=3600))["pause"] > 0


def test_one_reader_can_park_only_so_many_polls(sqlite_site):
    ada = sqlite_site.enter("Ada")
    with ExitStack() as stack:
        for _ in range(feed.MAX_POLLS_PER_READER):
            twin = Player(sqlite_site, {"name": "Ada", "token": ada.bearer})
            twin.cursor = ada.cursor
            stack.enter_context(sqlite_site.parked(lambda twin=twin: twin.news(wait=20)))
        assert done(ada("GET /lobby/feed", cursor=ada.cursor, wait=20))["pause"] > 0
        publish(sqlite_site, "go home")


def test_a_crowd_hears_a_first_message_at_once_and_the_next_in_a_batch(sqlite_site, monkeypatch):
    monkeypatch.setattr(feed, "UNBATCHED_POLLS", 0)
    monkeypatch.setattr(feed, "POLLS_PER_SECOND", 0.001)
    late, bo, ada = (sqlite_site.enter(name) for name in ("Late", "Bo", "Ada"))
    late.news()
    with sqlite_site.parked(lambda: ada.news(wait=25)) as poll:
        publish(sqlite_site, "first")
        assert texts(poll.result(20)) == ["first"]
    publish(sqlite_site, "second")

    with ThreadPoolExecutor(1) as pool:
        # Whoever was between two polls is not made to wait for what the others have.
        assert texts(pool.submit(late.news, wait=25).result(20)) == ["first", "second"]
    with sqlite_site.parked(lambda: ada.news(wait=25)) as poll:
        done(bo.invite("Ada"))
        assert [each["event"] for each in poll.result(20)] == ["chat", "invitation"]


def test_quiet_events_and_other_readers_wake_nobody():
    poll = feed.LongPoll(["user:ada", *feed.LOBBY_WIDE], 0, [])
    poll.take({topic: [feed.Entry(1, topic, b"{}", 0)] for topic in (feed.QUIET, "user:bo")}, 1)
    assert (len(poll.entries), poll.has_news(), poll.is_due(1)) == (1, False, False)


def test_with_nobody_there_nothing_touches_the_database(sqlite_site, skip_ahead):
    ada = sqlite_site.enter("Ada")
    with sqlite_site.parked(lambda: ada.news(wait=20)):
        publish(sqlite_site, "bye")
    wait_until(lambda: not sqlite_site.services.hub.running)
    statements = []
    with sqlite_site.services.live.connect() as connection:
        event.listen(
            connection.engine, "before_cursor_execute", lambda *details: statements.append(details[2])
        )
    skip_ahead(3600)
    assert sqlite_site.fetch("GET", "/healthz").json == {"status": "ok"}
    assert statements == []
    done(sqlite_site("GET /rooms"))
    assert statements
