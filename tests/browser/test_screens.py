"""The page's screens and controls, on scripted events."""

import re

import pytest
from playwright.sync_api import expect

from matchmaker import static
from tests.browser.scenes import (
    ENTRANCE,
    NOUGHTS,
    SCENES,
    ask,
    chat,
    event,
    grid,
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


@pytest.fixture(scope="module")
def shared_phone(browser):
    with Scripted(browser) as phone:
        yield phone


@pytest.fixture
def phone(shared_phone):
    yield shared_phone
    faults, shared_phone.faults[:] = list(shared_phone.faults), []
    assert faults == []


def answer(value, question):
    return [{"action": "answer", "value": value, "id": question["id"]}]


@pytest.mark.parametrize(("screen", "scheme"), [("small", "light"), ("laptop", "dark")])
def test_every_screen_fits_and_axe_finds_nothing_serious(browser, link, screen, scheme):
    with Scripted(browser, screen, color_scheme=scheme) as phone:
        phone.open(link)
        for name, events in SCENES.items():
            # A television needs a wide screen, and the door is the same at any width.
            if name.startswith("watching") if screen == "small" else ENTRANCE in events[:-1]:
                continue
            phone.restart(*events)
            assert not phone.page.evaluate(SIDEWAYS_SCROLL), name
            assert screen != "small" or phone.page.evaluate(SMALL_TARGETS) == [], name
            assert phone.accessibility_faults() == [], name


def imported(module):
    """The module and all that it needs before it can run."""
    names = re.findall(r'^import .* from "(.+)";$', module.read_text(), re.MULTILINE)
    return {module}.union(*(imported((module.parent / name).resolve()) for name in names))


def test_the_page_is_under_60_kb_and_asks_for_its_first_modules_at_once():
    names = re.findall(r'play/(\S+\.js)"', (static.PLAY / static.INDEX).read_text())
    assert {static.PLAY / name for name in names} == imported(static.PLAY / "main.js")
    files = [path for path in static.PLAY.rglob("*") if path.suffix in static.CONTENT_TYPES]
    answers = [
        static.play().answer(path.relative_to(static.PLAY).as_posix(), takes_gzip=True) for path in files
    ]
    assert sum(len(body) for body, _ in answers) < 60_000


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


def test_a_board_marks_the_last_move_stays_put_and_takes_the_keyboard(phone, link):
    phone.open(link, *NOUGHTS)
    before = phone.cell("c3").bounding_box()
    expect(phone.cell("c1")).to_be_disabled()
    question = ask("Where?", cells=[(0, 1), (0, 2)], choices=["undo"], seconds=30)
    # Each viewer's own board may follow one for everyone, and that is no move.
    moved = show(grid("O.X .X. ...")), show(grid("X.. .O. ..X"))
    phone.tell(room(waiting_for=["Bob"]), *moved, say("Ann takes a corner."), question)
    assert phone.cell("c3").bounding_box() == before
    expect(phone.page.get_by_role("button", name="last move")).to_have_accessible_name("c3, X, last move")
    assert phone.page.title() == "● Your turn · Tic-tac-toe"

    phone.tell(*moved)
    expect(phone.page.get_by_role("button", name="last move")).to_have_accessible_name("c3, X, last move")

    phone.cell("b1").press("ArrowRight")
    phone.page.keyboard.press("Enter")
    phone.page.keyboard.press("Enter")
    assert phone.sent() == answer([0, 2], question)
    assert phone.page.title() == "Tic-tac-toe · Peerlobby"
    phone.tell(question).button("undo").click()
    assert phone.sent() == answer("undo", question)


def test_labels_columns_and_a_hand_of_cards_give_the_games_own_answers(phone, link):
    turned = show(grid(".. .."), rows=["8", "7"], columns=["h", "g"])
    question = ask("Move?", cells=[(1, 0), (5, 5)])
    phone.open(link, joined(), room(waiting_for=["Bob"]), turned, show(grid("S."), name="Fleet"), question)
    expect(phone.page.get_by_role("group", name="Fleet").get_by_role("img")).to_have_count(2)
    expect(phone.button("f6")).to_be_visible()
    phone.cell("h7").click()
    assert phone.sent() == answer([1, 0], question)

    phone.restart(*SCENES["columns"]).cell("e2").click()
    assert phone.sent() == answer("e", SCENES["columns"][-1])
    phone.restart(*SCENES["cards"])
    expect(phone.button("A spades")).to_have_count(0)
    phone.button("10 diamonds").click()
    assert phone.sent() == answer("10 diamonds", SCENES["cards"][-1])

    question = ask("How many?", choices=[str(number) for number in range(10_000)])
    phone.tell(question).type("Your answer", "4711")
    assert phone.sent() == answer("4711", question)


def test_sentences_wrap_and_art_keeps_every_character_in_place(phone, link):
    drawn_as = {
        "A long question, " * 20: "div.card",
        "Who?\n\n  144\n  12 m": "div.brief ul.choices",
        " 2  a goose in a hat  (Ann)\n10  soup  (Bob)": "table.card",
        "X . O\n. X .\nThree in a row wins": "pre.card",
        "XO.\n.X.": "pre.card",
        " 1  2  3\n 4     5": "pre.card",
        "  o\n /|\\\n\n+---+": "pre.card",
        "Ann\n  1234  0A2B": "pre.card",
    }
    phone.open(link, joined(), room(waiting_for=[]))
    for text, expected in drawn_as.items():
        parts = phone.tell(show(text)).page.locator(".text > *")
        assert (
            " ".join(parts.evaluate_all("all => all.map(e => `${e.localName}.${e.classList[0]}`)"))
            == expected
        )
        assert expected != "pre.card" or parts.text_content() == text + "\n"
    # Spans count code points, where JavaScript's own strings count an emoji twice.
    phone.tell(show("🎲 first\n🎲 red", styles={"text": [{"start": 10, "end": 13, "color": "red"}]}))
    expect(phone.page.locator(".text [style*=red]")).to_have_text("red")


def test_typing_is_never_lost(phone, link):
    question = ask("Your guess?")
    phone.open(link, joined(), room(waiting_for=["Ann"])).field("Chat").fill("half a tho")
    phone.tell(room(waiting_for=["Bob"]), question)
    phone.page.keyboard.type("ught\n")
    assert phone.sent() == [{"action": "chat", "text": "half a thought"}]
    phone.tell(event("error", action="chat", code="too_fast", message="Slow down.")).sees("Slow down.")
    expect(phone.field("Chat")).to_have_value("half a thought")

    phone.type("Your answer", "1123")
    phone.tell(event("error", action="answer", code="bad_answer", message="Four different digits."), question)
    phone.sees("Four different digits.")
    expect(phone.field("Your answer")).to_have_value("1123")
    phone.type("Your answer", "")
    assert phone.sent() == answer("1123", question) + answer("", question)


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


def test_a_file_is_read_as_it_was_saved_or_refused_by_name(phone, link):
    text = "Café?;oui;non\r\n"
    phone.open(link, *hosting(), room())

    def choose(content):
        phone.page.get_by_label("Choose a file").set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
        )

    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        phone.button("Change questions").click()
        choose(text.encode(encoding))
        expect(phone.page.get_by_role("dialog")).to_have_count(0)
        assert phone.sent() == [{"action": "set_option", "name": "questions", "value": text}]
    phone.button("Change questions").click()
    for content in (text.encode("cp1252"), "Unmarked".encode("utf-16-le")):
        choose(content)
        phone.sees("mine.csv cannot be read as UTF-8 text. In Excel, save it as “CSV UTF-8”.")
        choose(b"x" * 1_000_001)
        phone.sees("mine.csv is too large")
    assert phone.sent() == []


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
