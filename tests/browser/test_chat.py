"""A line of chat goes to those it was written for, or to nobody."""

from playwright.sync_api import expect

from tests.browser.scenes import CHANGED, NOUGHTS, audience, chat, event, hosting, joined, quiz, room

NIGHT, DAY = audience(5, "Bob", "Chidi"), audience(0)


def line(text, heard_by):
    return {"action": "chat", "text": text, "audience": heard_by["id"]}


def refused(text):
    return event("error", action="chat", code="audience_changed", message=CHANGED, text=text)


def test_a_line_keeps_the_audience_of_its_first_keystroke_until_its_writer_says_otherwise(phone, link):
    box = phone.open(link, *NOUGHTS, NIGHT).field("Chat")
    expect(box).to_have_accessible_description("To Chidi")
    box.press_sequentially("eat ")
    phone.tell(DAY).sees("Who would hear this has changed")
    expect(box).to_have_accessible_description("To everyone")
    for more, whole in [("Dana", "eat Dana"), ("!", "eat Dana!")]:
        box.press_sequentially(f"{more}\n")
        assert phone.sent() == [line(whole, NIGHT)]
        phone.tell(refused(whole)).sees(CHANGED)
        expect(box).to_have_value(whole)
    phone.button("Send it to everyone").click()
    assert phone.sent() == [line("eat Dana!", DAY)]
    expect(box).to_be_empty()


def test_typing_over_a_refused_line_begins_one_for_those_who_are_shown_now(phone, link):
    phone.open(link, *NOUGHTS, NIGHT).type("Chat", "eat Dana")
    phone.tell(DAY, refused("eat Dana")).type("Chat", "good morning")
    assert phone.sent() == [line("eat Dana", NIGHT), line("good morning", DAY)]


def test_a_refused_line_never_joins_one_that_was_begun_since(phone, link):
    phone.open(link, *NOUGHTS, NIGHT).type("Chat", "eat Dana")
    phone.tell(DAY).field("Chat").fill("good morning")
    phone.tell(refused("eat Dana")).sees("You wrote: eat Dana")
    phone.field("Chat").press("Enter")
    assert phone.sent() == [line("eat Dana", NIGHT), line("good morning", DAY)]


def test_a_closed_chat_says_so_and_takes_no_typing(phone, link):
    box = phone.open(link, *NOUGHTS, audience(5, closed=True)).field("Chat")
    expect(box).to_have_attribute("placeholder", "Chat is closed")
    expect(box).not_to_be_editable()
    expect(phone.tell(DAY).field("Chat")).to_be_editable()


def test_a_kick_takes_away_a_members_lines_and_all_news_of_their_name(phone, link):
    rude, kind = chat("Rude", "it is Jupiter"), chat("Ann", "welcome")
    retractions = event("retract", lines=[rude["id"]]), event("retract", lines=[], name="Rude")
    for kick in ([*retractions, room()], [room(), *retractions]):
        phone.open(link, joined(), room(), room(players=["Ann", "Bob", "Rude"]), rude, kind).sees("Jupiter")
        expect(phone.tell(*kick).page.get_by_role("log")).to_have_text("Ann welcome")


def test_a_watching_hosts_screen_shows_no_private_line_at_any_width(phone, link):
    seer = chat("Dana", "Bob is a wolf", private=True)
    phone.open(link, *hosting(), quiz(waiting_for=[]), seer, chat("Gus", "good night")).sees("good night")
    assert "wolf" not in phone.text()
