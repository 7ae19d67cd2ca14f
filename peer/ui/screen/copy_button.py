"""A button that puts a text on the clipboard, and says whether that worked."""

from peer.ui import links
from peer.ui.screen.widgets import Action


class CopyButton(Action):
    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        super().__init__("Copy", lambda: self.copy(by_request=True), id=id, classes="small")
        self.text = text

    def copy(self, *, by_request: bool = False) -> None:
        self.rename("Copy")
        self.run_worker(self._copy(by_request))

    async def _copy(self, by_request: bool) -> None:
        if await links.copy(self.text):
            self.rename("✓ Copied")
        elif by_request:
            self.app.copy_to_clipboard(self.text)
            self.notify("Asked your terminal to copy it. If it would not, hold Shift and select it.")
