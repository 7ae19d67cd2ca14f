"""A game's question, and the way to answer it."""

import math
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, ItemGrid, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from games.answers import RawAnswer
from peer.errors import Failure
from peer.protocol import commands
from peer.ui import slash, wording
from peer.ui.grid import takes_any_text
from peer.ui.screen import parts
from peer.ui.screen.draft import AnswerDraft
from peer.ui.screen.widgets import (
    ActionButton,
    Handler,
    KeyedList,
    Label,
    ListRow,
    Redraw,
    perform,
    plain,
    styled,
)

MAX_BUTTONS = 24
MAX_DRAWINGS = 40
MAX_EVEN_BUTTONS = 4
MAX_LISTED = 200
DRAWING_COLUMNS, LARGE_DRAWING_COLUMNS = 18, 24


class ChoiceButton(ActionButton):
    """With the focus it drops the game's colours, which might not be readable on the highlight.

    A choice that is a drawing shows it above its label.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "change_row(-1)", show=False),
        Binding("down", "change_row(1)", show=False),
        Binding("space", "press", show=False),
    ]

    def __init__(self, label: Content, handler: Handler, drawing: Content | None = None) -> None:
        super().__init__(label.plain, handler)
        self._colored = label if label.plain.strip() else Content(str(self.label))
        self._drawing = drawing + "\n" if drawing else Content()
        self._tick = ""
        self._relabel(focused=False)

    @property
    def text_width(self) -> int:
        return max(line.cell_length for line in (self._drawing + self._tick + self._colored).split())

    def set_ticked(self, ticked: bool) -> None:
        self._tick = "✓ " if ticked else "○ "
        self.set_class(ticked, "ticked")
        self._relabel(self.has_focus)

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self._relabel(focused)

    def action_change_row(self, down: int) -> None:
        """Go to the nearest button in the next row that way, or from the last row to whatever is next."""
        x, y = self.virtual_region.offset
        beyond = [each for each in self.siblings if (each.virtual_region.y - y) * down > 0]
        if beyond:
            min(
                beyond, key=lambda each: (abs(each.virtual_region.y - y), abs(each.virtual_region.x - x))
            ).focus()
        elif down > 0:
            self.screen.focus_next()
        else:
            self.screen.focus_previous()

    def _relabel(self, focused: bool) -> None:
        self.label = self._drawing + self._tick + (self._colored.plain if focused else self._colored)


class ChoiceGrid(ItemGrid):
    """Has as many columns as fit. The fewer the rows, the taller the buttons and the wider their gaps."""

    def __init__(self, buttons: list[ChoiceButton], *, compact: bool, drawings: bool = False) -> None:
        self._button_width = max(button.text_width for button in buttons) + 4
        regular = len(buttons) <= MAX_EVEN_BUTTONS and not drawings
        super().__init__(*buttons, min_column_width=self._button_width, regular=regular)
        self._compact = compact or drawings

    def on_resize(self) -> None:
        columns = max((self.size.width + 1) // (self._button_width + 1), 1)
        rows = math.ceil(len(self.children) / columns)
        large, spaced = (4, 8) if self.screen.has_class("tall") else (1, 4)
        self.set_class(rows <= large and not self._compact, "large")
        self.set_class(rows <= spaced and not self._compact, "spaced")
        tops = sorted({button.virtual_region.y for button in self.children})
        for button in self.children:
            odd_row = button.virtual_region.y in tops[1::2]
            button.set_class(odd_row and not self.has_class("spaced"), "striped")


class AnswerControls(VerticalGroup):
    """Takes one answer: by buttons, or by a line to type, with a list when there are many choices.

    `on_board` says that a board takes the question's cells or moves.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "go_to_send", show=False)]

    class Ready(Message):
        pass

    def __init__(self, draft: AnswerDraft, *, on_board: bool, compact: bool) -> None:
        super().__init__()
        self.draft, self.on_board = draft, on_board
        self._ask, self._compact = draft.ask, compact
        self._buttons: list[ChoiceButton] = []
        self._listed = KeyedList(lambda index: self._choose(int(index)), empty="No choice reads like that.")
        self._count = Label(id="picked")
        self._send = ActionButton("Send", lambda: self._answer(draft.picked), classes="small main")
        self._was_full = draft.is_full

    def compose(self) -> ComposeResult:
        ask, choices = self._ask, self._ask.choices or ()
        if ask.draw:
            yield Label(plain(wording.NO_DRAWING, "$muted"), id="no-drawing")
            yield ChoiceGrid([ChoiceButton(Content("Pass"), commands.Answer("pass", ask.id))], compact=True)
        elif 0 < len(choices) <= (MAX_DRAWINGS if ask.drawings else MAX_BUTTONS):
            self._buttons = [self._button(index, choice) for index, choice in enumerate(choices)]
            yield ChoiceGrid(self._buttons, compact=self._compact, drawings=bool(ask.drawings))
        elif choices or not self.on_board:
            placeholder = wording.number_range(choices) or "Type your answer"
            yield Input(self.draft.text, placeholder, id="answer", compact=self._compact)
            if choices:
                yield self._listed
        if ask.many:
            yield HorizontalGroup(self._count, self._send, classes="buttons")

    def on_mount(self) -> None:
        self.draw()
        self.post_message(self.Ready())

    def draw(self) -> None:
        draft = self.draft
        self._narrow()
        if many := self._ask.many:
            for index, button in enumerate(self._buttons):
                button.set_ticked(index in draft.picks)
            self._count.set_content(Content(f"Choose {wording.how_many(many)} · {len(draft.picks)} chosen"))
            self._send.disabled = not draft.has_enough
            if draft.is_full and not self._was_full and self._send.is_attached:
                self.screen.set_focus(self._send)
            self._was_full = draft.is_full

    def action_go_to_send(self) -> None:
        """Tab passes over the other choices once enough are ticked."""
        if not self.draft.has_enough or self._send.has_focus:
            raise SkipAction
        self.screen.set_focus(self._send)

    def on_input_changed(self, changed: Input.Changed) -> None:
        self.draft.text = changed.value
        self._narrow()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        """An empty line answers too, as in "Press Enter to begin"."""
        if (text := submitted.value.strip()) or takes_any_text(self._ask):
            self._answer(text)

    def _button(self, index: int, choice: str) -> ChoiceButton:
        drawing = None
        if picture := self._ask.drawings.get(choice):
            columns = LARGE_DRAWING_COLUMNS if self.screen.has_class("tall") else DRAWING_COLUMNS
            drawing = Content.from_rich_text(Text("\n").join(parts.drawing(picture, columns)))
        answer = commands.Answer(choice[: commands.MAX_TEXT], self._ask.id)
        button = ChoiceButton(
            self._label(index, choice), partial(self._choose, index) if self._ask.many else answer, drawing
        )
        if self._ask.many:
            button.set_ticked(False)
            button.active_effect_duration = 0  # Textual ignores a second press while it shows the first.
        return button

    def _label(self, index: int, choice: str) -> Content:
        return styled(choice, self._ask.styles.get(f"choices/{index}"), single_line=True)

    def _narrow(self) -> None:
        if not self._listed.is_attached:
            return
        wanted, picks = self.draft.text.strip().casefold(), self.draft.picks
        found = [each for each in enumerate(self._ask.choices or ()) if wanted in each[1].casefold()]
        self._listed.set_rows(
            [
                ListRow(str(index), Content("✓ " if index in picks else "") + self._label(index, choice))
                for index, choice in found[:MAX_LISTED]
            ]
        )

    def _choose(self, index: int) -> None:
        if self._ask.many:
            self.draft.toggle(index)
            self.post_message(Redraw())
        elif self._ask.choices:
            self._answer(self._ask.choices[index])

    def _answer(self, value: RawAnswer) -> None:
        send_answer(self, value, self._ask.id)


def send_answer(widget: Widget, value: RawAnswer, id: int) -> None:
    try:
        perform(widget, slash.SLASH_COMMANDS["answer"].build({"value": value, "id": id}))
    except Failure as failure:
        widget.notify(failure.message, severity="error", markup=False)


class QuestionPane(VerticalGroup):
    """`fallback` takes the focus when a question's controls go."""

    def __init__(self, fallback: Widget) -> None:
        super().__init__()
        self._fallback = fallback
        self.refusal = Label(id="refusal")
        self.controls: AnswerControls | None = None
        self._prompt = Label(id="prompt")

    def compose(self) -> ComposeResult:
        yield self._prompt
        yield self.refusal

    def draw(self, draft: AnswerDraft | None, *, beside_grid: bool, compact: bool) -> None:
        ask = draft and draft.ask
        self._prompt.set_content(styled(ask.prompt, ask.styles.get("prompt")) if ask else Content())
        on_board = bool(ask and beside_grid and (ask.cells or ask.moves))
        if ask and on_board and not (ask.choices or ask.many):
            draft = None
        if self.controls and self.controls.draft is draft and self.controls.on_board == on_board:
            self.controls.draw()
            return
        if self.controls:
            if self.controls.has_focus_within:
                self.screen.set_focus(self._fallback)
            self.controls.remove()
        self.controls = AnswerControls(draft, on_board=on_board, compact=compact) if draft else None
        if self.controls:
            self.mount(self.controls)
