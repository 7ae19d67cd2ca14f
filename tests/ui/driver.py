"""Works the full-screen app as a person does: by what is on the screen."""

import asyncio
from contextlib import asynccontextmanager

from textual.events import Paste
from textual.pilot import Pilot

from peer.ui.screen import PeerApp
from peer.ui.screen.boards import Boards
from peer.ui.screen.widgets import ActionButton
from tests.support import eventually

SMALL, LARGE = (80, 24), (140, 42)


class Person(Pilot):
    bells = 0

    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    async def sees(self, text, shown=True):
        try:
            async with asyncio.timeout(60):
                while (text in "\n".join(self.lines())) != shown:
                    await asyncio.sleep(0.05)
        except TimeoutError:
            raise AssertionError("\n".join([f"{text!r} shown is not {shown}:", *self.lines()])) from None

    def looks_of(self, text):
        """The style with which the first of that text on the screen starts."""
        return self.app.screen.get_style_at(*self.place_of(text))

    def place_of(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.lines()) if text in line)

    async def can_answer(self):
        await eventually(lambda: self.app.focused and self.app.focused.id == "answer")

    async def presses(self, label):
        def ready():
            buttons = [each for each in self.app.screen.query(ActionButton) if each.label.plain == label]
            return [
                each
                for each in buttons
                if each.region and not each.disabled and "-active" not in each.classes
            ]

        await eventually(ready)
        await self.pause()
        assert await self.click(ready()[0], offset=(1, 0)), f"{label} is out of reach"

    async def clicks_text(self, text):
        await self.sees(text)
        await self.pause()  # The layout may still be moving.
        await self.click(offset=self.place_of(text))

    async def clicks_cell(self, cell):
        await self.pause()
        board = self.app.screen.query_one(Boards)
        await self.click(board, offset=board.region_of(cell).offset - board.scroll_offset)

    async def enters(self, text):
        """Paste a line and press Enter."""
        await self.pause()
        self.app.post_message(Paste(text))
        await self.pause()
        await self.press("enter")


@asynccontextmanager
async def using(player, size=SMALL, **options):
    app = PeerApp(player, **options)
    app.animation_level = "none"
    person = Person(app)
    app.bell = lambda: setattr(person, "bells", person.bells + 1)
    async with app.run_test(size=size, notifications=True):
        await eventually(lambda: app.view.profile)
        yield person
