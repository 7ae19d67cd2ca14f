"""`peer --web`: the start page, from which every room is entered, and to which leaving returns."""

import re

import pytest
from playwright.sync_api import expect

from games.library import Library
from tests.browser.phone import Phone
from tests.directories import DirectoryProcess
from tests.peers import run_peer
from tests.session.test_marks import sheets
from tests.test_option_files import xlsx

COIN = '''"""<b>Call</b> it. A coin is tossed."""
TITLE = "{title}"
def play(table):
    table.ask(table.players[0], "Heads or tails?", ["Heads", "Tails"])
    return table.players[0]
'''


def box(phone, title):
    return phone.page.get_by_role("button", name=re.compile(f"^{re.escape(title)}"))


def fits(phone):
    return phone.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_teacher_prepares_a_quiz_pauses_resumes_and_finds_the_marks(browser, web, tmp_path):
    (tmp_path / "mine.xlsx").write_bytes(
        xlsx([["Which animal barks?", "Dog", "Cat"], ["And moos?", "Cow", "Hen"]])
    )
    with Phone(browser, "laptop") as ann, Phone(browser) as bob:
        ann.page.goto(web())
        for script in Library(tmp_path).scripts():
            expect(ann.page.get_by_role("region", name="Games", exact=True)).to_contain_text(script.title)
        assert ann.accessibility_faults() == []

        box(ann, "Quiz").press("Enter")
        expect(ann.page.get_by_role("heading", name="Quiz")).to_be_focused()
        ann.button("Change questions").click()
        ann.page.get_by_label("Choose a file").set_input_files(tmp_path / "mine.xlsx")
        ann.sees(re.compile("^2 questions$"))
        ann.page.go_back()
        expect(box(ann, "Quiz")).to_be_focused()
        ann.page.reload()
        box(ann, "Quiz").click()
        ann.sees(re.compile("^2 questions$"))

        ann.page.get_by_role("radio", name="Television").check()
        ann.field("Your name").fill("")
        ann.button("Open the room").click()
        expect(ann.field("Your name")).to_be_focused()
        ann.field("Your name").fill("Ms Lee")
        seconds = ann.page.get_by_role("spinbutton", name="Seconds")
        seconds.fill("9999")
        seconds.press("Tab")
        ann.sees("seconds must be from 0 to 3,600")
        assert ann.accessibility_faults() == []
        seconds.fill("300")
        ann.button("Open the room").click(delay=200)  # The number is checked while the button is down.

        bob.join(ann.field("Link").input_value(), "bob")
        bob.sees("Waiting for Ms Lee to start")
        ann.button("Start").click()
        expect(ann.page.get_by_role("timer")).to_have_text(re.compile(r"^(2\d\d|300|[45]:\d\d)$"))
        bob.button("Dog").click()
        bob.sees("And moos?")
        ann.button("Leave").click()
        ann.button("Pause").click()
        ann.sees("The match goes on where it stopped.")
        assert ann.accessibility_faults() == []
        ann.button("Resume").click()
        ann.sees("And moos?")
        bob.button("Hen").click()
        ann.sees("bob wins!")
        ann.button("Leave").click()
        ann.button("Close the room").click()

        ann.page.get_by_text("Quiz: bob won").click()
        with ann.page.expect_download() as download:
            ann.button("Download the marks").click()
        expect(ann.button("Resume")).to_be_hidden()
        marks = sheets(download.value.path().read_bytes())["Marks"]
        assert [[row[3], *row[5:]] for row in marks[1:]] == [["bob", "won", 1, 2]]

        assert not bob.page.evaluate("performance.getEntries().some(({name}) => /own\\.(js|css)/.test(name))")


@pytest.fixture
def directory(tmp_path):
    """It has one published game."""
    with DirectoryProcess(tmp_path / "directory") as directory:
        at = "--directory", directory.url
        (game := tmp_path / "toss.py").write_text(COIN.format(title="Published toss"))
        run_peer(tmp_path / "ada", "register", "ada", "--password-stdin", *at, input="long enough")
        assert run_peer(tmp_path / "ada", "games", "publish", game, *at).returncode == 0
        yield directory


def test_a_small_screen_plays_its_own_game_hosts_a_published_one_and_joins(
    browser, web, peer, directory, tmp_path
):
    with Phone(browser, color_scheme="dark") as ann:
        ann.page.goto(web("--directory", directory.url))
        (game := tmp_path / "my coin.py").write_text("print('hello')")
        ann.page.get_by_label("Add a game’s file").set_input_files(game)
        ann.sees("my coin.py has no `def play(table):`")
        game.write_text(COIN.format(title="My coin"), encoding="utf-8-sig")
        ann.page.get_by_label("Add a game’s file").set_input_files(game)
        ann.sees("<b>Call</b> it.")
        assert fits(ann) and ann.accessibility_faults() == []
        ann.button("Play the computer").click()
        ann.sees(re.compile("Heads or tails|wins"))
        ann.button("Leave").dblclick()

        ann.button("Search").click()
        expect(box(ann, "Published toss")).to_be_visible()
        expect(box(ann, "My coin")).to_be_visible()
        assert fits(ann) and ann.accessibility_faults() == []
        box(ann, "Published toss").click()
        ann.page.get_by_role("checkbox", name="Public").check()
        ann.button("Open the room").click()
        cat = peer("cat", "join", ann.field("Link").input_value())
        cat.expect("room", game="ada/toss@1", public=True, players=["ann", "cat"])
        ann.button("Leave").click()
        ann.button("Hand over").click()
        code = cat.expect("hosting")["code"]

        ann.type("Code", "K7MQ-4XPA")
        ann.sees("No code has the character A")
        cat.send("add_bot")
        cat.send("start")
        cat.expect("room", phase="playing")
        ann.type("Code", code)
        ann.button("Watch").click()
        expect(ann.button("Leave")).to_be_visible()
        cat.send("kick", user="ann")
        ann.sees("The host removed you from the room.")
        box(ann, "My coin").click()
        ann.button("Remove from your games").click()
        expect(box(ann, "Chess")).to_be_visible()
        expect(box(ann, "My coin")).to_be_hidden()


def test_an_invitation_outlasts_a_reload_and_leads_into_its_room(browser, web, peer):
    with Phone(browser) as ann:
        cat = peer("cat", "lobby")
        cat.expect("lobby")
        ann.page.goto(web())
        cat.expect("notice", kind="online", user="ann")
        cat.send("invite", user="ann")
        ann.sees("cat invites you to Tic-tac-toe")
        ann.page.reload()
        ann.button("Accept").click()
        cat.expect("room", players=["cat", "ann"])
