"""The bottom line: what is being waited for, or else which keys work."""

from itertools import cycle

from textual.content import Content

from peer.ui.screen.widgets import Label, plain
from peer.ui.view import View


class Footer(Label):
    def __init__(self, view: View) -> None:
        super().__init__(" ")
        self._view = view
        self._spinner = cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

    def on_mount(self) -> None:
        # Paused whenever nothing is awaited, so that an idle app never wakes.
        self._timer = self.set_interval(0.15, self._spin, pause=True)

    def draw(self, hint: str) -> None:
        self.set_class(bool(self._view.waits), "waiting")
        if self._view.waits:
            self._timer.resume()
            self._spin()
        else:
            self._timer.pause()
            self.put(Content(f"{hint} · Ctrl-C quit"))

    def _spin(self) -> None:
        cancel = ["Esc cancels."] * ("finding" in self._view.waits and not self._view.room)
        self.put(plain(" ".join([next(self._spinner), *reversed(self._view.waits.values()), *cancel])))
