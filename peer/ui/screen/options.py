"""The form in which a host sets a game's options, and the picker that fills one from a file."""

import os
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, Static

from games.match import Option
from peer.errors import Failure
from peer.protocol import commands
from peer.ui import wording
from peer.ui.options import read_option_file
from peer.ui.screen.dialogs import Dialog
from peer.ui.screen.widgets import (
    ActionButton,
    KeyedList,
    ListRow,
    SearchInput,
    Toggle,
    dropped_path,
    plain,
)
from peer.ui.text import one_line
from peer.ui.view import View

MAX_TYPED_TEXT = 200
MAX_FILES_LISTED = 500


class OptionField(HorizontalGroup):
    """Edits one option. Text of many lines is only described, and stays as it is until something is typed."""

    def __init__(self, option: str, value: Option) -> None:
        super().__init__()
        self.option = option
        self._is_text = isinstance(value, str)
        self._long_text: str | None = None
        self._control: Toggle | Input
        if isinstance(value, bool):
            self._control = Toggle(value=value)
        else:
            self._control = Input(compact=True)
            self._show(value if isinstance(value, str) else wording.number(value))
        self._saved = self.value

    @property
    def value(self) -> Option:
        """A number is given as it was typed, and the room converts it."""
        if self._long_text and not self._control.value:
            return self._long_text
        return self._control.value

    @property
    def changed(self) -> bool:
        return self.value != self._saved

    def mark_saved(self) -> None:
        self._saved = self.value

    def compose(self) -> ComposeResult:
        yield Static(plain(self.option))
        yield self._control
        if self._is_text:
            yield ActionButton("File…", self._pick_file, classes="small")

    def _show(self, text: str, source: str = "") -> None:
        assert isinstance(self._control, Input)
        typable = len(text) <= MAX_TYPED_TEXT and text == one_line(text)
        self._long_text = None if typable else text
        with self._control.prevent(Input.Changed):
            self._control.value = text if typable else ""
        self._control.placeholder = "" if typable else one_line(source) + wording.option(text)

    def _pick_file(self) -> None:
        self.app.push_screen(FilePicker(f"A file for {self.option}", self._load))

    def _load(self, path: str) -> None:
        self._show(read_option_file(path), f"{Path(path).name}: ")
        self._control.focus()


class OptionsForm(Dialog):
    AUTO_FOCUS = "Input, Toggle"

    def __init__(self, view: View) -> None:
        super().__init__("Options for the next match")
        options = view.room.options if view.room else {}
        self._fields = [OptionField(name, value) for name, value in options.items()]

    def body(self) -> ComposeResult:
        yield VerticalScroll(*self._fields, can_focus=False)

    def buttons(self) -> ComposeResult:
        yield ActionButton("Save", self._save, id="submit", classes="main")

    def on_input_submitted(self) -> None:
        self._save()

    def _save(self) -> None:
        """Save one option at a time, so that the form stays open on the first that is refused."""
        if self.pending:
            return
        if field := next((field for field in self._fields if field.changed), None):
            self.send_command(commands.SetOption(field.option, field.value), partial(self._saved, field))
        else:
            self.action_close()

    def _saved(self, field: OptionField) -> None:
        field.mark_saved()
        self._save()


class FilePicker(Dialog):
    """`use` is given the chosen path. If it raises a `Failure`, the picker stays open and shows it."""

    AUTO_FOCUS = "Input"

    def __init__(self, heading: str, use: Callable[[str], None]) -> None:
        super().__init__(heading)
        self._use = use
        self._files = KeyedList(self._choose, empty="No file is named like that.")
        self._path = SearchInput(self._files, "Type a path, drop a file here, or choose below")

    def body(self) -> ComposeResult:
        yield self._path
        yield self._files

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._files.set_rows(
            [ListRow(path, plain(path)) for path in _completions(dropped_path(self._path.value))]
        )

    def on_input_submitted(self) -> None:
        self._choose(self._files.key or dropped_path(self._path.value))

    def _choose(self, path: str) -> None:
        if path.endswith(os.sep):
            self._path.value = path
            self._path.focus().action_end()
            return
        try:
            self._use(path)
        except Failure as failure:
            self.show_error(failure.message)
        else:
            self.action_close()


def _completions(typed: str) -> list[str]:
    """Return the files, and then the folders, whose paths start as typed.

    A folder's path ends in a separator.
    """
    folder, start = os.path.split(typed)
    try:
        with os.scandir(os.path.expanduser(folder) or os.curdir) as entries:  # noqa: PTH111
            wanted = (entry for entry in entries if entry.name.casefold().startswith(start.casefold()))
            shown = (entry for entry in wanted if start or not entry.name.startswith("."))
            found = sorted((entry.is_dir(), entry.name) for entry in islice(shown, MAX_FILES_LISTED))
    except (OSError, ValueError):
        return []
    return [typed.removesuffix(start) + name + (os.sep if is_folder else "") for is_folder, name in found]
