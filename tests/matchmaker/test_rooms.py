import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaker import listing, rooms
from matchmaker.contract import LEASE_SECONDS, MAX_ENDPOINTS, Announcement
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from tests.matchmaker.visitors import SUMMARY, done, refusal


def fingerprints(site):
    return [slot["fingerprint"] for slot in done(site("GET /rooms/K7MQ"))["slots"]]


@pytest.fixture
def pair(site):
    host, heir = site.host(), site.host()
    done(host.announce(heir=heir.key_hash))
    return host, heir


def test_a_look_up_gives_what_was_announced_and_never_the_address_that_was_seen(site):
    host, endpoints = site.at("11.0.0.7").host(), [{"host": "192.168.1.4", "port": 4000}]
    lease = done(host.announce(endpoints=endpoints, relay=True))
    assert lease == {
        "slot": "host",
        "seconds": LEASE_SECONDS,
        "address": "11.0.0.7",
        "relay": True,
        "browsers": True,
        "stun": None,
    }
    slot = {"endpoints": endpoints, "relay": True, "reverse": False, "provisional": False}
    slot |= {"browsers": False, "noise_key": None, "lan_pages": []}
    assert done(site("GET /rooms/K7MQ")) == {
        "slots": [{"fingerprint": host.fingerprint} | slot],
        "public": False,
        "stun": None,
        "paused": False,
        "summary": None,
    }


def test_a_stranger_can_do_nothing_to_a_live_room(site):
    host, stranger = site.host(), site.host()
    done(host.announce())
    assert refusal(stranger.announce()) == "locator_taken"
    assert refusal(stranger.announce(provisional=True, heir=stranger.key_hash)) == "locator_taken"
    assert refusal(stranger("DELETE /rooms/K7MQ")) == "locator_taken"
    assert refusal(stranger("DELETE /rooms/K7MQ/slot")) == "locator_taken"
    assert refusal(stranger("GET /rooms/K7MQ/feed")) == "room_not_found"
    assert refusal(site("DELETE /rooms/K7MQ")) == "bad_key"
    assert fingerprints(site) == [host.fingerprint]


def test_polls_keep_a_room_listed_and_a_crash_frees_its_code(site, skip_ahead):
    host = site.host()
    done(host.announce())
    for _ in range(3):
        skip_ahead(LEASE_SECONDS - 5)
        host.knocks()
    assert fingerprints(site) == [host.fingerprint]
    skip_ahead(LEASE_SECONDS + 1)
    assert refusal(site("GET /rooms/K7MQ")) == refusal(host("GET /rooms/K7MQ/feed")) == "room_not_found"
    done(site.host().announce())


def test_a_lapsed_code_is_free_before_it_is_swept(site, skip_ahead):
    done(site.host().announce())
    skip_ahead(LEASE_SECONDS - 1)
    done(site("GET /rooms"))
    skip_ahead(2)
    done(site.host().announce())


def test_closing_is_at_once_and_can_be_repeated(site, pair):
    done(pair[0]("DELETE /rooms/K7MQ"))
    assert refusal(site("GET /rooms/K7MQ")) == "room_not_found"
    done(pair[0]("DELETE /rooms/K7MQ"))


def test_a_provisional_heir_stands_beside_the_host_until_it_is_confirmed(site, pair):
    host, heir = pair
    assert done(heir.announce(provisional=True, summary=SUMMARY))["slot"] == "heir"
    done(host.announce(heir=heir.key_hash))
    assert fingerprints(site) == [host.fingerprint, heir.fingerprint]
    assert done(site("GET /rooms"))["rooms"] == []

    assert done(heir.announce())["slot"] == "host"
    assert fingerprints(site) == [heir.fingerprint]
    assert refusal(host.announce()) == refusal(host("DELETE /rooms/K7MQ")) == "locator_taken"


def test_a_replaced_heir_keeps_no_hold(site, pair):
    host, heir = pair
    done(heir.announce(provisional=True))
    done(host.announce(heir=site.host().key_hash))
    assert fingerprints(site) == [host.fingerprint]
    assert refusal(heir.announce()) == refusal(heir("DELETE /rooms/K7MQ")) == "locator_taken"


def test_a_handover_keeps_the_code_for_the_heir(site, pair):
    host, heir = pair
    done(host("DELETE /rooms/K7MQ/slot"))
    assert fingerprints(site) == []
    assert refusal(site.host().announce()) == "locator_taken"
    done(heir.announce())
    assert fingerprints(site) == [heir.fingerprint]
    done(heir("DELETE /rooms/K7MQ/slot"))
    assert refusal(site("GET /rooms/K7MQ")) == "room_not_found"


def test_each_slot_lapses_by_itself(site, pair, skip_ahead):
    _, heir = pair
    done(heir.announce(provisional=True))
    skip_ahead(LEASE_SECONDS - 10)
    heir.knocks()
    skip_ahead(20)
    assert fingerprints(site) == [heir.fingerprint]


KEYS = st.sampled_from("abc")


@given(st.lists(st.tuples(KEYS, st.booleans(), st.none() | KEYS, st.booleans())))
def test_a_listing_changes_hands_only_to_the_heir_that_its_host_named(steps):
    record, host, named = None, None, None
    for key, provisional, heir, vacating in steps:
        announcement = Announcement(fingerprint=key, provisional=provisional, heir=heir)
        try:
            if record and vacating:
                record = listing.vacate(record, key)
                continue
            claimed, record = record, listing.announce(record, key, announcement, 0)
        except Refusal:
            assert key not in (host, named)
            continue
        assert not claimed or key in (host, named)
        if not claimed or key == host or not provisional:
            host, named = key, heir
        assert record.host.key_hash == host
        assert all(holder.key_hash == slot.fingerprint for holder, slot in record.live(0))


def test_only_public_rooms_are_listed_and_those_with_a_seat_come_first(site):
    done(site.host("1111").announce(summary=SUMMARY))
    done(site.host("2222").announce(summary=SUMMARY | {"players": 2}))
    done(site.host("3333").announce())
    assert done(site("GET /rooms"))["rooms"] == [
        SUMMARY | {"locator": "1111"},
        SUMMARY | {"locator": "2222", "players": 2},
    ]


def test_a_locked_public_room_is_on_no_list_and_its_look_up_still_says_that_it_is_public(site):
    done(site.host().announce(public=True))
    found = done(site("GET /rooms/K7MQ"))
    assert (found["public"], found["summary"], done(site("GET /rooms"))["rooms"]) == (True, None, [])


def test_a_dial_knock_names_the_askers_own_address_and_reaches_one_slot(site, pair):
    host, heir = pair
    done(heir.announce(provisional=True, reverse=True))
    guest, request = site.at("11.0.0.9"), {"fingerprint": heir.fingerprint, "port": 5000}
    done(guest("POST /rooms/K7MQ/dial", request | {"address": "11.0.0.66"}))
    assert heir.knocks() == [{"event": "dial", "address": "11.0.0.9", "port": 5000}]
    assert heir.knocks() == host.knocks() == []
    assert refusal(guest("POST /rooms/K7MQ/dial", request | {"port": 1023})) == "bad_request"
    assert refusal(guest("POST /rooms/K7MQ/dial", request | {"fingerprint": host.fingerprint})) == "dial_off"
    assert refusal(guest("POST /rooms/K7MQ/dial", request | {"fingerprint": "0" * 64})) == "room_not_found"


def test_a_stale_knock_is_not_delivered(sqlite_site, skip_ahead):
    host = sqlite_site.host()
    done(host.announce(reverse=True))
    done(host("POST /rooms/K7MQ/dial", {"fingerprint": host.fingerprint, "port": 5000}))
    skip_ahead(rooms.KNOCK_SECONDS + 1)
    assert host.knocks() == []


def test_an_address_may_hold_so_many_rooms(sqlite_site):
    for number in range(rooms.MAX_ROOMS_PER_NETWORK):
        done(sqlite_site.at(f"2001:db8::{number + 1:x}").host(f"{number:04}").announce())
    assert refusal(sqlite_site.at("2001:db8::ffff").host().announce()) == "too_many_rooms"
    done(sqlite_site.at("2001:db8:1::1").host().announce())


def test_endpoints_are_limited(sqlite_site):
    host, endpoint = sqlite_site.host(), {"host": "11.0.0.1", "port": 1}
    done(host.announce(endpoints=[endpoint] * MAX_ENDPOINTS))
    assert refusal(host.announce(endpoints=[endpoint] * (MAX_ENDPOINTS + 1))) == "bad_request"


def is_paused(site):
    found = done(site("GET /rooms/K7MQ"))
    assert bool(found["slots"]) != found["paused"]
    return found["paused"]


@pytest.mark.parametrize("crashes", [False, True])
@pytest.mark.parametrize(("summary", "kept"), [(None, 30 * 60), (SUMMARY, 2 * 60)])
def test_a_stopped_host_keeps_its_locator_for_as_long_as_a_seat_is_held(
    site, skip_ahead, crashes, summary, kept
):
    host, stranger = site.host(), site.host()
    for resumes in (True, False):
        done(host.announce(resumable=True, summary=summary))
        if crashes:
            skip_ahead(LEASE_SECONDS)
        else:
            done(host("POST /rooms/K7MQ/pause"))
        assert is_paused(site)
        skip_ahead(kept - 20)
        assert is_paused(site)
        assert refusal(stranger.announce()) == refusal(stranger("POST /rooms/K7MQ/pause")) == "locator_taken"
        assert refusal(host("GET /rooms/K7MQ/feed")) == "room_not_found"
        if resumes:
            assert done(host.announce(provisional=True, summary=summary))["slot"] == "host"
            assert not is_paused(site)
    skip_ahead(20)
    assert refusal(site("GET /rooms/K7MQ")) == "room_not_found"
    done(stranger.announce())


@pytest.mark.parametrize("crashes", [False, True])
def test_a_paused_public_room_leaves_the_lists_once_and_returns_with_its_host(site, skip_ahead, crashes):
    host, ada = site.host(), site.enter("Ada")

    def news_and_list():
        notices = [event["kind"] for event in ada.news() if event["event"] == "room"]
        return notices, len(done(site("GET /rooms"))["rooms"]), "open now" in site.fetch("GET", "/live").text

    def stop():
        done(host.announce(resumable=True, summary=SUMMARY))
        assert news_and_list() == (["opened"], 1, True)
        if crashes:
            skip_ahead(LEASE_SECONDS)
        else:
            done(host("POST /rooms/K7MQ/pause"))
        assert news_and_list() == (["closed"], 0, False)

    stop()
    stop()
    skip_ahead(2 * 60)
    assert news_and_list() == ([], 0, False)


def test_a_paused_room_can_be_closed(site):
    host = site.host()
    done(host.announce())
    done(host("POST /rooms/K7MQ/pause"))
    done(host("DELETE /rooms/K7MQ"))
    assert refusal(site("GET /rooms/K7MQ")) == "room_not_found"


def test_a_room_with_an_heir_is_not_kept_after_a_crash(site, skip_ahead):
    host, heir = site.host(), site.host()
    done(host.announce(resumable=True, heir=heir.key_hash))
    skip_ahead(LEASE_SECONDS)
    done(site.host().announce())


def test_a_host_that_pauses_does_not_stop_an_heir_who_has_taken_over(site, pair):
    host, heir = pair
    done(heir.announce(provisional=True))
    done(host("POST /rooms/K7MQ/pause"))
    assert not is_paused(site) and fingerprints(site) == [heir.fingerprint]


def test_waiting_for_a_paused_room_uses_up_no_rate(sqlite_site, monkeypatch):
    host, phones = sqlite_site.host(), sqlite_site.at("11.0.0.9")
    done(host.announce())
    done(host("POST /rooms/K7MQ/pause"))
    for rate in Rate:
        monkeypatch.setattr(rate, "allowance", 1)
    assert all(is_paused(phones) for _ in range(30))
    assert refusal(phones("GET /rooms/0000")) == "room_not_found"
