import pytest

from matchmaker import lobby, presence, services
from matchmaker.contract import LEASE_SECONDS, MAX_CHAT
from matchmaker.names import AccountName
from tests.matchmaker.visitors import SUMMARY, Player, done, refusal


def notice(kind, name, state="idle"):
    return {"event": "user", "kind": kind, "user": {"name": name, "state": state}}


def test_everyone_is_told_of_arrivals_changes_and_departures(site):
    ada, bo = site.enter("Ada"), site.register("Bo")
    assert ada.news() == []
    users = [{"name": "Ada", "state": "idle"}, {"name": "Bo", "state": "in_room"}]
    assert bo.news(state="in_room") == [{"event": "snapshot", "users": users, "rooms": [], "online": 2}]
    assert done(ada("GET /lobby/users")) == {"users": users, "online": 2}
    for _ in range(2):
        done(bo("PUT /lobby/presence", {"state": "playing"}))
    bo.news(state="in_room")
    done(bo("DELETE /lobby/presence"))
    bo.news()
    done(bo("DELETE /session"))
    assert ada.news() == [
        notice("online", "Bo", "in_room"),
        notice("changed", "Bo", "playing"),
        notice("offline", "Bo", "playing"),
        notice("online", "Bo"),
        notice("offline", "Bo"),
    ]


def test_an_account_is_online_until_its_last_peer_has_gone(site, skip_ahead):
    ada, bo = site.enter("Ada"), site.register("Bo")
    laptop = Player(site, done(site.log_in("Bo")))
    bo.news(peer="first")
    assert ada.news() == [notice("online", "Bo")]
    done(ada.invite("Bo"))

    bo.news(peer="second")
    laptop.news()
    assert done(ada("GET /lobby/users"))["online"] == 2
    done(bo("DELETE /lobby/presence", peer="second"))
    done(laptop("DELETE /session"))
    assert ada.news() == []
    bo.cursor = ""
    assert bo.news(peer="first")[-1]["event"] == "invitation"

    # This one crashes in a match, and the account is again what its other peer said.
    done(bo("PUT /lobby/presence", {"state": "playing"}, peer="third"))
    assert ada.news() == [notice("changed", "Bo", "playing")]
    for _ in range(2):
        skip_ahead(LEASE_SECONDS / 2 + 1)
        bo.news(peer="first")
        news = ada.news()
    assert news == [notice("changed", "Bo")]
    done(bo("DELETE /lobby/presence", peer="first"))
    assert ada.news() == [notice("offline", "Bo")]


def test_an_account_holds_only_so_many_leases(sqlite_site):
    ada, bo = sqlite_site.enter("Ada"), sqlite_site.register("Bo")
    peers = [str(number) for number in range(presence.MAX_PEERS + 1)]
    for peer in peers:
        bo.news(peer=peer)
    for peer in peers[1:]:
        done(bo("DELETE /lobby/presence", peer=peer))
    assert ada.news() == [notice("online", "Bo"), notice("offline", "Bo")]


def test_a_crashed_peer_and_its_room_are_gone_within_90_seconds(site, skip_ahead):
    site.enter("Bo")
    done(site.host().announce(summary=SUMMARY))
    ada = site.enter("Ada")
    skip_ahead(60)
    assert ada.news() == []
    with site.parked(lambda: ada.news(wait=20)) as poll:
        skip_ahead(29)
        closed = {"event": "room", "kind": "closed", "room": SUMMARY | {"locator": "K7MQ"}}
        assert poll.result(10) == [closed, notice("offline", "Bo")]


def test_public_rooms_are_announced_and_private_ones_never(site):
    ada, public, private = site.enter("Ada"), site.host("1111"), site.host("2222")
    for players in (1, 1, 2):
        done(public.announce(summary=SUMMARY | {"players": players}))
        done(private.announce())
    done(public("DELETE /rooms/1111"))
    done(private("DELETE /rooms/2222"))
    heard = [(each["kind"], each["room"]["locator"], each["room"]["players"]) for each in ada.news()]
    assert heard == [("opened", "1111", 1), ("changed", "1111", 2), ("closed", "1111", 2)]


def test_in_a_crowd_a_count_replaces_notices_and_a_snapshot_follows_when_it_thins(site, skip_ahead):
    ada = site.enter("Ada")
    with site.services.live.write() as connection:
        for number in range(presence.CROWD + 4):
            presence.set_state(
                connection, presence.OnlinePeer(AccountName(f"u{number}", f"u{number}"), "", ""), "idle"
            )
    assert len(ada.news()) == presence.CROWD - 1
    skip_ahead(services.SWEEP_SECONDS)
    assert ada.news() == [{"event": "headcount", "online": presence.CROWD + 5}]
    for _ in range(2):
        skip_ahead(LEASE_SECONDS / 2)
        news = ada.news()
    assert news == [
        {"event": "snapshot", "users": [{"name": "Ada", "state": "idle"}], "rooms": [], "online": 1}
    ]


def test_arrivals_in_a_crowd_share_a_snapshot_until_the_next_event(sqlite_site, monkeypatch):
    monkeypatch.setattr(presence, "CROWD", 0)
    monkeypatch.setattr(presence, "MAX_LISTED", 1)
    monkeypatch.setattr(services, "SWEEP_SECONDS", 3600)

    def arrive(name):
        (snapshot,) = sqlite_site.register(name).news()
        return snapshot["online"], len(snapshot["rooms"])

    assert [arrive(name) for name in ("Ada", "Bo", "Cy")] == [(1, 0), (2, 0), (2, 0)]
    done(sqlite_site.host().announce(summary=SUMMARY))
    assert arrive("Di") == (4, 1)


def test_chat_arrives_as_typed_and_once_however_often_it_is_sent(site):
    ada, bo = site.enter("Ada"), site.enter("Bo")
    text = "\0\x1b[2J<b>'; --🎲\u202e"
    for sender in (ada, ada, bo):
        done(sender.say(text, id="same\0"))
    assert [(each["from"], each["text"]) for each in bo.news()] == [("Ada", text), ("Bo", text)]


def test_a_newcomer_gets_recent_chat_until_it_expires(site, skip_ahead):
    ada = site.enter("Ada")
    for number in range(lobby.CHAT_HISTORY + 2):
        skip_ahead(2)
        done(ada.say(str(number)))
    assert [int(each["text"]) for each in site.register("Bo").news()[1:]] == [
        *range(2, lobby.CHAT_HISTORY + 2)
    ]
    skip_ahead(lobby.CHAT_SECONDS)
    assert site.register("Cy").news()[1:] == []


def test_chat_has_a_length_and_needs_a_login(sqlite_site):
    ada = sqlite_site.enter("Ada")
    done(ada.say("🎲" * MAX_CHAT))
    assert refusal(ada.say("x" * (MAX_CHAT + 1))) == refusal(ada.say("")) == "bad_request"
    assert refusal(sqlite_site("POST /lobby/chat", {"id": "1", "text": "hi"})) == "not_logged_in"


def test_an_invitation_reaches_its_invitee_alone_and_once_with_the_time_that_is_left(site, skip_ahead):
    ada, cy, bo = site.enter("Ada"), site.enter("Cy"), site.enter("Bo")
    for _ in range(2):
        assert done(ada.invite("BO", directory="https://b.example")) == {"name": "Bo", "state": "idle"}
    skip_ahead(30)
    left = pytest.approx(85, abs=5)
    assert bo.news() == [
        {"event": "invitation", "id": "first", "from": "Ada", "ticket": "t", "locator": "K7MQ", "game": "go"}
        | {"lifetime": left, "directory": "https://b.example"}
    ]
    assert cy.news() == [notice("online", "Bo")]
    done(bo("PUT /lobby/presence", {"state": "in_room"}))
    done(ada.invite("Bo"))  # A retry whose first attempt was already accepted.


def test_a_snapshot_brings_only_invitations_that_are_still_open(site, skip_ahead):
    ada, bo = site.enter("Ada"), site.enter("Bo")
    done(ada.invite("Bo", id="brief", lifetime=10))
    done(ada.invite("Bo", id="long"))
    skip_ahead(11)
    bo.cursor = ""
    assert [each["id"] for each in bo.news()[1:]] == ["long"]
    done(bo("DELETE /lobby/presence"))
    bo.cursor = ""
    assert bo.news()[1:] == []


def test_inviting_someone_who_cannot_come_says_why(site):
    ada, bo = site.enter("Ada"), site.register("Bo")
    assert refusal(ada.invite("Nobody")) == "user_unknown"
    assert refusal(ada.invite("Bo")) == "user_offline"
    bo.news(state="playing")
    assert refusal(ada.invite("Bo")) == "user_busy"
