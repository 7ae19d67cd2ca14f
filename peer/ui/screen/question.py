"""A game's question, and the way to answer it."""

import math

from textual.app import ComposeResult
from textual.containers import ItemGrid, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui import slash, wording
from peer.ui.screen.widgets import Action, Label, Row, Rows, perform, styled

MAX_BUTTONS = 24
MAX_EVEN_BUTTONS = 4
MAX_LISTED = 200


class Choice(Action):
    """With the focus it drops the game's colours, which might not be readable on the highlight."""

    def __init__(self, label: Content, answer: commands.Answer) -> None:
        super().__init__(label.plain, answer)
        self.text_width = label.cell_length
        self._plain = self.label
        self.label = self._colored = label if label.plain.strip() else self._plain

    def watch_has_focus(self, focused: bool) -> None:
        super().watch_has_focus(focused)
        self.label = self._plain if focused else self._colored


class ChoiceGrid(ItemGrid):
    """As many columns as fit. The fewer the rows, the taller the buttons and the more space between them."""

    def __init__(self, buttons: list[Choice], *, compact: bool) -> None:
        self._button_width = max(button.text_width for button in buttons) + 4
        super().__init__(
            *buttons, min_column_width=self._button_width, regular=len(buttons) <= MAX_EVEN_BUTTONS
        )
        self._compact = compact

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
    """For one question: buttons, or a line to type, with a list when there are many choices."""

    class Ready(Message):
        pass

    def __init__(self, ask: events.Ask, *, compact: bool) -> None:
        super().__init__()
        self.ask = ask
        self._compact = compact
        self._listed = Rows(self._answer, empty="No choice reads like that.")

    def compose(self) -> ComposeResult:
        choices = self.ask.choices or ()
        if 0 < len(choices) <= MAX_BUTTONS:
            yield self._buttons(choices)
            return
        placeholder = wording.span(choices) or "Type your answer"
        yield Input(placeholder=placeholder, id="answer", compact=self._compact)
        if choices:
            yield self._listed

    def on_mount(self) -> None:
        self._narrow("")
        self.post_message(self.Ready())

    def on_input_changed(self, changed: Input.Changed) -> None:
        self._narrow(changed.value.strip().casefold())

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        """An empty line answers too, as in "Press Enter to begin"."""
        if (text := submitted.value.strip()) or not (self.ask.choices or self.ask.cells):
            self._answer(text)

    def _buttons(self, choices: tuple[str, ...]) -> ChoiceGrid:
        buttons = [
            Choice(self._label(index, choice), commands.Answer(choice, self.ask.id))
            for index, choice in enumerate(choices)
        ]
        return ChoiceGrid(buttons, compact=self._compact)

    def _label(self, index: int, choice: str) -> Content:
        return styled(choice, self.ask.styles.get(f"choices/{index}"), single_line=True)

    def _narrow(self, wanted: str) -> None:
        if self._listed.is_attached:
            found = [each for each in enumerate(self.ask.choices or ()) if wanted in each[1].casefold()]
            self._listed.put(
                [Row(choice, self._label(index, choice)) for index, choice in found[:MAX_LISTED]]
            )

    def _answer(self, text: str) -> None:
        try:
            perform(self, slash.SLASHES["answer"].build({"value": text, "id": self.ask.id}))
        except Failure as failure:
            self.notify(failure.message, severity="error", markup=False)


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

    def draw(self, ask: events.Ask | None, *, beside_grid: bool, compact: bool) -> None:
        self._prompt.put(styled(ask.prompt, ask.styles.get("prompt")) if ask else Content())
        if ask and ask.cells and beside_grid and not ask.choices:
            ask = None  # The board takes the answer.
        if self.controls and ask and _same_question(self.controls.ask, ask):
            return
        if self.controls:
            if self.controls.has_focus_within:
                self.screen.set_focus(self._fallback)
            self.controls.remove()
        self.controls = AnswerControls(ask, compact=compact) if ask else None
        if self.controls:
            self.mount(self.controls)


def _same_question(one: events.Ask, other: events.Ask) -> bool:
    """A question comes again when its clock is reset, and that must not wipe a half-typed answer."""
    return (one.id, one.player, one.choices) == (other.id, other.player, other.choices)
