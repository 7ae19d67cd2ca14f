"""What a host can press, and what a guest is told, as people come and go. The events are scripted."""

import pytest
from playwright.sync_api import expect

from tests.browser.scenes import (
    ENTRANCE,
    NOUGHTS,
    SCENES,
    controls,
    event,
    hosting,
    joined,
    refusal,
    room,
)
from tests.browser.scripted import Scripted


def press(phone, *names):
    for name in names:
        phone.button(name).click()
    return phone.sent()


def test_a_host_is_offered_a_namesakes_seat_and_to_replace_whoever_is_waited_for(phone, link):
    phone.open(link, *SCENES["host-waiting"])
    assert press(phone, "Give them Bob’s seat") == [{"action": "give_seat", "user": "Bob", "to": "Bob-2"}]
    assert press(phone, "Replace Chidi") == [{"action": "replace", "user": "Chidi"}]
    assert press(phone, "Menu", "Skip the question") == [{"action": "skip", "id": 7}]
    assert press(phone, "Bob-2 is someone else") == []
    expect(phone.button("Give them Bob’s seat")).to_have_count(0)

    press(phone, "Chidi away to play", "Give their seat to someone")
    phone.page.get_by_role("dialog").get_by_role("button", name="Dana").click()
    assert phone.sent() == [{"action": "give_seat", "user": "Chidi", "to": "Dana"}]


def test_a_secret_question_offers_the_host_nobody_to_replace(phone, link):
    phone.open(link, *hosting(), room(waiting_for=[], away=["Bob"]), controls(skip_id=3))
    expect(phone.page.get_by_role("button", name="Replace")).to_have_count(0)
    assert press(phone, "Menu", "Skip the question") == [{"action": "skip", "id": 3}]


def test_a_host_renames_silences_and_readmits(phone, link):
    phone.open(link, *hosting(), room(), controls(kicked=["Rude"]))
    assert "Rude" not in phone.text()
    assert press(phone, "Removed (1)", "Let back in: Rude") == [{"action": "readmit", "user": "Rude"}]
    press(phone, "Bob", "Rename")
    phone.type("New name", "Robert")
    assert phone.sent() == [{"action": "rename", "user": "Bob", "name": "Robert"}]
    assert press(phone, "Bob", "Silence their chat") == [{"action": "silence", "user": "Bob"}]
    phone.tell(controls(silenced=["Bob"]))
    assert press(phone, "Bob silenced", "Let them chat") == [{"action": "unsilence", "user": "Bob"}]
    assert press(phone, "Turn chat off") == [{"action": "silence"}]
    assert press(phone.tell(controls(all_silenced=True)), "Turn chat on") == [{"action": "unsilence"}]


def test_a_host_with_a_guessed_name_is_asked_for_one(phone, link):
    phone.open(link, *SCENES["host-unnamed"]).type("Your name", "Ms Okoye")
    assert phone.sent() == [
        {"action": "rename", "user": "Ann", "name": "Ms Okoye"},
        {"action": "set_name", "name": "Ms Okoye"},
    ]


def test_a_host_sees_who_would_sit_out_before_starting(phone, link):
    phone.open(link, *hosting(), room(players=["Ann", "Bob", "Cy"], away=["Cy"], sitting_out=["Cy"]))
    phone.sees("Ready to start, with 2 players. Cy is away, and would sit out.")


@pytest.mark.parametrize(
    ("state", "choice", "actions"),
    [
        (room(waiting_for=[]), "Pause", ["pause"]),
        (room(waiting_for=[]), "End", ["end_match", "leave"]),
        (room(waiting_for=[], heir="Bob"), "Hand over", ["leave"]),
        (room(waiting_for=[], heir="Bob"), "Pause", ["pause"]),
        (room(), "Close the room", ["leave"]),
        (room(), "Stay", []),
    ],
)
def test_leave_asks_a_host_what_becomes_of_the_room(phone, link, state, choice, actions):
    assert press(phone.open(link, *hosting(), state), "Leave") == []
    assert press(phone, choice) == [{"action": action} for action in actions]


def test_a_paused_room_keeps_a_guests_typing_and_tells_its_host_how_to_resume(phone, link):
    phone.open(link, *NOUGHTS).field("Chat").fill("half a")
    phone.tell(SCENES["paused"][-1]).sees("Ann has paused the room")
    expect(phone.tell(joined()).field("Chat")).to_have_value("half a")
    phone.tell(joined("Robert")).sees("Your name here is now Robert.")
    phone.open(link, *SCENES["host-paused"]).sees("peer host --resume")


def test_a_hosts_controls_are_in_view_beside_a_crowd_and_a_locked_room_invites_nobody(browser, link):
    with Scripted(browser, "laptop") as projector:
        projector.open(link, *SCENES["watching-locked"])
        bar = projector.page.get_by_role("region", name="Next match").bounding_box()
        for control in (projector.button("Unlock the room"), projector.page.get_by_label("rounds")):
            expect(control).to_be_in_viewport(ratio=1)
            box = control.bounding_box()
            assert box["y"] + box["height"] <= bar["y"]
        assert "Scan" not in projector.text()


def test_a_slip_in_the_code_keeps_the_name_that_is_being_typed(phone, link):
    phone.open(link, ENTRANCE).field("Your name").fill("Sam")
    phone.tell(refusal("room_not_found", "Check the code."))
    phone.page.keyboard.type("antha")
    expect(phone.field("Code")).to_be_focused()
    expect(phone.field("Your name")).to_have_value("Samantha")
    expect(phone.field("Code")).to_have_value("K7MQ-4XPD")


def test_the_door_names_a_public_rooms_game_and_host(phone, link):
    phone.open(link, *SCENES["public-entrance"]).sees("Come and play Quiz")
    assert all(words in phone.text() for words in ("Peerlobby", "Ann’s room"))


@pytest.mark.parametrize(
    "outside",
    [
        refusal("room_locked", "The room is locked. Ask the host to unlock it."),
        event("left", reason="closed", message="The host closed the room."),
        event("left", reason="left"),
    ],
)
def test_outside_a_room_the_heading_is_said_once_and_there_is_a_way_on(phone, link, outside):
    phone.open(link, ENTRANCE, outside)
    assert phone.text().count(phone.page.get_by_role("heading").inner_text()) == 1
    expect(phone.page.get_by_role("link", name="Find another room")).to_have_attribute("href", "/")
