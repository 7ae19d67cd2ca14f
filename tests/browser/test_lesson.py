"""A whole lesson in real Chromium, in which nearly everyone comes and goes, the teacher included."""

import csv
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.phone import Phone
from tests.peers import environment, run_peer

QUESTIONS = "".join(f"Question {word}?,Right,Wrong\n" for word in ("one", "two", "three", "four"))


@contextmanager
def hosting(home, *arguments):
    """Yields the teacher's program, and the URL that it prints for her browser."""
    command = [sys.executable, "-m", "peer", "host", *map(str, arguments)]
    env = environment(home, {"BROWSER": "true"})
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield (
                process,
                next(found[1] for line in process.stdout if (found := re.search(r"browser: (\S+)", line))),
            )
        finally:
            process.kill()


class Pupil(Phone):
    def answer(self, word, choice):
        self.sees(f"Question {word}?")
        self.button(choice).click()

    def lock(self):
        """A locked phone runs no script, so its host hears nothing more, and is not told why."""
        self._debugger = self.context.new_cdp_session(self.page)
        self._debugger.send("Debugger.enable")
        self._debugger.send("Debugger.pause")

    def unlock(self):
        self._debugger.detach()

    def close_tab(self):
        self.page.close()

    def reopen(self, link):
        self.page = self.context.new_page()
        self.page.goto(link)


@pytest.mark.timeout(300)
def test_every_mark_is_what_that_pupil_earned(browser, tmp_path):
    home, questions = tmp_path / "teacher", tmp_path / "questions.csv"
    questions.write_text(QUESTIONS)
    options = "--set", f"questions=@{questions}", "--set", "seconds=600", "--set", "pause=-1"
    with ExitStack() as stack:
        program, url = stack.enter_context(
            hosting(home, "quiz", "--watch", "--web", "--name", "Ms T", *options)
        )
        projector = stack.enter_context(Phone(browser, "laptop"))
        amy, ben, cat, dan, eve, eves_other, rude = (stack.enter_context(Pupil(browser)) for _ in range(7))
        projector.page.goto(url)
        link = projector.field("Link").input_value()
        for pupil, name in [(amy, "Amy"), (ben, "Ben"), (cat, "Cat"), (eve, "Eve"), (rude, "Rudename")]:
            pupil.join(link, name)

        def reveal(tally):
            projector.sees(f"{tally} got it.")
            projector.button("Next").click()

        # Ben's phone is locked at Start, and he plays on unlocking it. Dan comes late.
        ben.lock()
        expect(projector.button("Ben away")).to_be_visible()
        projector.button("Start").click()
        projector.sees("Question one?")
        ben.unlock()
        dan.join(link, "Dan")
        for pupil, choice in [
            (ben, "Right"),
            (amy, "Right"),
            (cat, "Wrong"),
            (eve, "Right"),
            (rude, "Right"),
        ]:
            pupil.answer("one", choice)

        # A kick takes a name and its chat off every screen, and a reload does not undo it.
        projector.sees("4 of 5 got it.")
        rude.type("Chat", "it is always Right")
        amy.sees("it is always Right")
        projector.button("Rudename").click()
        projector.button("Remove from the room").click()
        rude.sees("The host removed you")
        rude.page.reload()
        rude.type("Your name", "Angel")
        rude.sees("The host removed you")
        for screen in (projector, amy):
            expect(screen.page.locator("#page")).not_to_contain_text(re.compile("Rudename|always Right"))

        # Cat closes her tab, and the class does not wait out her clock.
        cat.close_tab()
        projector.button("Next").click()
        for pupil, choice in [(amy, "Right"), (ben, "Wrong"), (dan, "Right"), (eve, "Right")]:
            pupil.answer("two", choice)
        projector.sees("3 of 4 got it.")

        # Cat reopens the link, and Eve comes back in another browser.
        cat.reopen(link)
        expect(cat.button("Leave")).to_be_visible()
        eve.close_tab()
        eves_other.join(link, "Eve")
        projector.button("Give them Eve’s seat").click()
        eves_other.sees("Your name here is now Eve.")
        projector.button("Next").click()
        for pupil, choice in [
            (amy, "Right"),
            (ben, "Right"),
            (cat, "Right"),
            (dan, "Wrong"),
            (eves_other, "Wrong"),
        ]:
            pupil.answer("three", choice)
        reveal("3 of 5")

        # The teacher presses Ctrl-C with one answer in. Every screen comes back by itself.
        amy.answer("four", "Right")
        projector.sees("Waiting for Ben, Cat, Eve and Dan")
        program.send_signal(signal.SIGINT)
        ben.sees("Ms T has paused the room")
        projector.sees("peer host --resume")
        assert program.wait(40) == 0
        stack.enter_context(hosting(home, "--resume"))
        projector.sees("Question four?")
        for pupil, choice in [(ben, "Right"), (cat, "Right"), (dan, "Wrong"), (eves_other, "Right")]:
            pupil.answer("four", choice)
        reveal("4 of 5")
        projector.sees("Missed most")
        projector.button("Next").click()
        amy.sees("You win!")
        projector.sees("Amy wins!")

    marks = list(
        csv.DictReader(run_peer(home, "history", "--csv").stdout.removeprefix("\ufeff").splitlines())
    )
    assert sorted((row["player"], row["result"], row["right"], row["asked"]) for row in marks) == [
        ("Amy", "won", "4", "4"),
        ("Ben", "lost", "3", "4"),
        ("Cat", "lost", "2", "3"),
        ("Dan", "lost", "1", "3"),
        ("Eve", "lost", "3", "4"),
        ("Rudename", "left", "1", "1"),
    ]
    assert all(500 <= int(row["score"]) / int(row["right"]) <= 1000 for row in marks)
