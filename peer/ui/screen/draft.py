"""An answer that is not sent yet, which the board and the question's controls build together."""

from dataclasses import dataclass, field

from games.answers import RawAnswer
from games.match import Cell
from peer.protocol.events import Ask
from peer.ui.grid import open_moves

Pick = int | Cell
"""A pick is a cell, or the index of a choice, since two choices may read alike."""


@dataclass
class AnswerDraft:
    """It lasts as long as its question, which may be put again, so that nothing typed or ticked is lost."""

    ask: Ask
    text: str = ""
    picks: list[Pick] = field(default_factory=list)
    origin: Cell | None = None
    """This is where the piece stands that is about to be moved."""
    sent: RawAnswer | None = None
    """This was sent last. If the question is still open, it was refused, and is not worth handing in."""

    def is_for(self, ask: Ask) -> bool:
        return (self.ask.id, self.ask.player, self.ask.choices) == (ask.id, ask.player, ask.choices)

    @property
    def origins(self) -> list[Cell]:
        return [origin for origin, _ in open_moves(self.ask)]

    @property
    def destinations(self) -> list[Cell]:
        return [to for origin, to in open_moves(self.ask) if origin == self.origin]

    @property
    def has_enough(self) -> bool:
        return self.ask.many is not None and len(self.picks) >= self.ask.many[0]

    @property
    def is_full(self) -> bool:
        return self.ask.many is not None and len(self.picks) >= self.ask.many[1]

    @property
    def picked(self) -> tuple[str | Cell, ...]:
        choices = self.ask.choices or ()
        return tuple(choices[pick] if isinstance(pick, int) else pick for pick in self.picks)

    @property
    def so_far(self) -> RawAnswer | None:
        """This is what to send when the time is up, if there is anything."""
        value = self.picked if self.picks and self.has_enough else self.text.strip()
        return value if value and value != self.sent else None

    def toggle(self, pick: Pick) -> None:
        if pick in self.picks:
            self.picks.remove(pick)
        elif not self.is_full:
            self.picks.append(pick)
