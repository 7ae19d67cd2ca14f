"""The page's screens and controls, on scripted events."""

import re

import pytest
from playwright.sync_api import expect

from matchmaker import static
from tests.browser.match_scenes import MATCH_SCENES
from tests.browser.scenes import (
    ENTRANCE,
    NOUGHTS,
    SCENES,
    ask,
    chat,
    event,
    hosting,
    joined,
    over,
    refusal,
    room,
    say,
    show,
)
from tests.browser.scripted import Scripted

SIDEWAYS_SCROLL = """[document.documentElement, document.querySelector("main")]
  .some((box) => box.scrollWidth > box.clientWidth)"""
# A board's cells and its columns' buttons are as large as the board allows.
SMALL_TARGETS = """[...document.querySelectorAll("button:not(.cell, .column), input:not([type=checkbox])")]
  .filter((control) => control.offsetWidth && Math.min(control.offsetWidth, control.offsetHeight) < 44)
  .map((control) => control.outerHTML)"""


def answer(value, question):
    return [{"action": "answer", "value": value, "id": question["id"]}]


@pytest.mark.parametrize(("screen", "scheme"), [("small", "light"), ("laptop", "dark")])
def test_every_screen_fits_and_axe_finds_nothing_serious(browser, link, screen, scheme):
    with Scripted(browser, screen, color_scheme=scheme) as phone:
        phone.open(link)
        for name, events in (SCENES | MATCH_SCENES).items():
            # A television needs a wide screen, and the door is the same at any width.
            if name.startswith("watching") if screen == "small" else ENTRANCE in events[:-1]:
                continue
            phone.restart(*events)
            assert not phone.page.evaluate(SIDEWAYS_SCROLL), name
            assert screen != "small" or phone.page.evaluate(SMALL_TARGETS) == [], name
            assert phone.accessibility_faults() == [], name


def test_all_that_the_page_loads_is_under_70_kb(browser, link):
    with Scripted(browser) as phone:
        paths = phone.open(link, *NOUGHTS).page.evaluate("performance.getEntries().map(each => each.name)")
    names = [static.INDEX, *(path.partition("/play/")[2] for path in paths if "/play/" in path)]
    assert any(name.endswith("main.js") for name in names)
    assert sum(len(static.play().answer(name, takes_gzip=True)[0]) for name in names) < 70_000


def test_the_door_takes_a_name_a_mended_code_and_a_wish_to_watch(phone, link):
    phone.open(link, ENTRANCE).type("Your name", "   ")
    assert phone.sent() == []
    phone.type("Your name", " Bob ")
    assert phone.sent() == [{"action": "join", "name": "Bob", "watch": False}]
    phone.tell(refusal("wrong_code", "Check it with the host.")).sees("Check it with the host.")
    phone.type("Code", "K7MQ-4XPB")
    assert phone.sent() == [{"action": "join", "name": "Bob", "code": "K7MQ-4XPB"}]
    phone.tell(refusal("room_started", "It has begun.")).button("Watch").click()
    assert phone.sent() == [{"action": "join", "name": "Bob", "watch": True}]

    phone.open(link.replace("#", "?watch#"), ENTRANCE).field("Your name").press("Enter")
    assert phone.sent() == [{"action": "join", "name": "Bob", "watch": True}]


def test_typing_is_never_lost(phone, link):
    question = ask("Your guess?")
    phone.open(link, joined(), room(waiting_for=["Ann"])).field("Chat").fill("half a tho")
    phone.tell(room(waiting_for=["Bob"]), question)
    phone.page.keyboard.type("ught\n")
    assert phone.sent() == [{"action": "chat", "text": "half a thought", "audience": 0}]
    too_fast = event("error", action="chat", code="too_fast", message="Slow down.", text="half a thought")
    phone.tell(too_fast).sees("Slow down.")
    expect(phone.field("Chat")).to_have_value("half a thought")

    phone.type("Your answer", "1123")
    phone.tell(event("error", action="answer", code="bad_answer", message="Four different digits."), question)
    phone.sees("Four different digits.")
    expect(phone.field("Your answer")).to_have_value("1123")
    phone.type("Your answer", "")
    assert phone.sent() == answer("1123", question) + answer("", question)


def test_text_that_is_sent_before_the_page_has_drawn_it_goes_whole(phone, link):
    type_and_send = """(field) => {
      field.value = "quick";
      field.dispatchEvent(new Event("input"));
      field.form.requestSubmit();
    }"""
    question = ask("Your guess?")
    phone.open(link, joined(), room(waiting_for=["Bob"]), question)
    for name in ("Chat", "Your answer"):
        phone.field(name).evaluate(type_and_send)
    assert phone.sent() == [{"action": "chat", "text": "quick", "audience": 0}, *answer("quick", question)]
    expect(phone.field("Chat")).to_be_empty()


def test_a_question_takes_a_phones_keyboard_from_an_empty_chat(phone, link):
    phone.open(link, joined(), room(waiting_for=["Ann"])).type("Chat", "good luck")
    phone.tell(room(waiting_for=["Bob"]), ask("Which?", choices=["a", "b"]))
    expect(phone.page.get_by_role("heading", name="Which?")).to_be_focused()


def test_a_guest_mutes_for_good_and_a_host_hands_the_room_over(phone, link):
    talk = [*NOUGHTS, chat("Ann", "boo"), chat("Bob", "shh")]
    phone.open(link, *talk).button("Menu").click()
    phone.button("People").click()
    phone.button("Ann to play").click()
    phone.button("Mute their chat").click()
    phone.open(link, *talk, room())
    expect(phone.page.get_by_role("log")).to_have_text("Bob shh")
    phone.button("Ann host · muted").click()
    phone.button("Unmute").click()
    phone.sees("boo")

    phone.restart(*hosting(), room()).button("Bob").click()
    expect(phone.button("Remove from the room")).to_be_visible()
    expect(phone.button("Make them the host")).to_have_count(0)
    phone.tell(room(heir="Bob")).button("Make them the host").click()
    assert phone.sent() == [{"action": "give_host", "user": "Bob"}]


def test_clocks_count_down_and_leaving_a_match_can_be_taken_back(browser, link):
    with Scripted(browser) as phone:
        phone.open(link)
        phone.page.clock.install()
        phone.tell(joined(), room(waiting_for=["Ann", "Bob"]), ask("Quick?", choices=["a", "b"], seconds=90))
        phone.page.clock.fast_forward(60_000)
        expect(phone.page.get_by_role("timer")).to_have_text(re.compile(r"^(30|2\d)$"))

        phone.button("Leave").click()
        phone.button("Stay").click()
        phone.page.clock.fast_forward(5000)
        assert phone.sent() == []
        phone.button("Leave").click()
        phone.page.clock.fast_forward(5000)
        assert phone.sent() == [{"action": "leave"}]


def test_a_turn_buzzes_unless_it_is_secret_and_the_screen_is_kept_awake(phone, link):
    phone.open(link).page.evaluate("""() => {
      window.calls = [];
      navigator.vibrate = () => calls.push("buzz");
      navigator.wakeLock.request = async () => (calls.push("awake"), { release: () => calls.push("asleep") });
    }""")
    question = ask("Where?")
    phone.tell(*NOUGHTS).button("Menu").click()
    phone.tell(room(waiting_for=["Bob"]), question, question)
    expect(phone.page.locator("#announcer")).to_have_text("Your turn. Where?")
    phone.tell(ask("Eat whom?", secret=True))
    phone.page.get_by_label("Sound and buzz").uncheck()
    phone.tell(ask("And now?"), event("left", reason="closed"))
    assert phone.page.evaluate("calls") == ["awake", "buzz", "asleep"]


def test_a_file_is_handed_to_the_player_as_it_is_and_a_refusal_keeps_the_dialog_open(phone, link):
    phone.open(link, *hosting(), room())

    def choose(content):
        phone.page.get_by_label("Choose a file").set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
        )

    def next_command():
        phone.page.wait_for_function("() => sent.length")
        return phone.sent()

    phone.button("Change questions").click()
    choose(b"x" * 1_000_001)
    phone.sees("mine.csv is too large")
    choose(b"Caf\xe9")
    assert next_command() == [{"action": "read_file", "name": "mine.csv", "data": "Q2Fm6Q=="}]
    phone.tell(event("file_text", text="Café"))
    assert next_command() == [{"action": "set_option", "name": "questions", "value": "Café"}]
    phone.tell(event("error", code="bad_option", message="It is too long.", action="set_option"))
    expect(phone.page.get_by_role("dialog").get_by_role("alert")).to_have_text("It is too long.")


def test_whatever_a_hostile_host_sends_is_drawn_as_text_and_leaves_the_controls_in_reach(phone, link):
    evil = '<img src=x onerror="alert(1)">\u202e' + "W" * 300
    spans = [
        {"start": -5, "end": 1e9, "color": "url(//example.invalid)", "background": "red;position:fixed"},
        {"start": 3, "end": 1, "color": "constructor"},
    ]
    styles = dict.fromkeys(["text", "caption", "prompt", "choices/0", "grid/0/0"], spans)
    people = ["Bob", evil, "constructor", "__proto__"]
    hostile = {"title": evil, "players": people, "host": evil, "description": evil, "seats": 1e9}
    steps = [
        [joined(), room(**hostile, min_players=1e9), chat(evil, evil)],
        [room(**hostile, waiting_for=people), event("score", points={evil: 1e308, "Bob": -1})],
        [say(evil, styles=styles), show(evil, evil, name=evil, styles=styles)],
        [show([[evil] * 150, []], evil, rows=[evil], columns=[], styles=styles)],
        [ask(evil, choices=[evil, ""], cells=[(-1, -1), (10**15, 10**15)], seconds=-1e300, styles=styles)],
        [event("status", kind=evil, message=evil), event("error", code="x", message=evil)],
        [over(evil, reason="error", message=evil), room(**hostile)],
    ]
    phone.open(link)
    for events in steps:
        phone.tell(*events).sees("<img src=x")
        assert not phone.page.evaluate(SIDEWAYS_SCROLL), events[0]["event"]
        assert phone.page.locator("img, [style*=url], [style*=fixed]").count() == 0
        phone.button("Leave").click(trial=True)
    assert "function" not in phone.text()


@pytest.mark.parametrize(
    ("shown", "label", "command"),
    [
        (room(), "Start", {"action": "start"}),
        (room(waiting_for=["Bob"], away=["Bob"]), "Replace Bob", {"action": "replace", "user": "Bob"}),
    ],
)
def test_a_double_click_sends_one_command(phone, link, shown, label, command):
    phone.open(link, *hosting(), shown).sent()
    phone.button(label).dblclick()
    assert phone.sent() == [command]


def test_a_host_is_asked_for_a_name_in_the_lobby_and_not_over_a_result(phone, link):
    unnamed = event("profile", named=False, logged_in=False)
    phone.open(link, *SCENES["watching-result"], unnamed).sees("Chidi wins!")
    expect(phone.field("Your name")).to_have_count(0)
    phone.button("Back to the room").click()
    expect(phone.field("Your name")).to_be_visible()


def test_a_short_television_shrinks_the_qr_code_and_keeps_the_link_whole(browser, link):
    with Scripted(browser, "laptop") as television:
        television.open(link, *SCENES["watching-lobby"], event("profile", named=False, logged_in=False))
        assert television.field("Link").evaluate("link => link.scrollHeight <= link.clientHeight")
