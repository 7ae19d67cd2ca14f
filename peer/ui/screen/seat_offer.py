"""For someone who finds a room playing or full: the offer to watch, and then to take the next free seat."""

from collections.abc import Callable

from msgspec.structs import replace

from peer.protocol import commands, events
from peer.ui.screen.dialogs import Menu
from peer.ui.view import View

_REASONS = {"room_started": "A match is under way", "room_full": "Every seat is taken"}


class SeatOffer:
    def __init__(self, view: View, send: Callable[[commands.AnyCommand], object]) -> None:
        self.waiting = False
        """The offer was taken, and no seat has come free yet."""
        self._view, self._send = view, send
        self._join: commands.Join | None = None
        self._accepted: commands.Join | None = None

    def sent(self, command: commands.AnyCommand | None) -> None:
        if isinstance(command, commands.EntryCommand):
            self._join = command if isinstance(command, commands.Join) else None
            self.waiting = command is self._accepted

    def offer(self, error: events.Error) -> Menu | None:
        if not (self._join and not self._join.watch and error.action == "join" and error.code in _REASONS):
            return None
        self._accepted = replace(self._join, watch=True)
        note = "You can watch and chat meanwhile, and take a seat as soon as one is free."
        return Menu(_REASONS[error.code], {"Watch, and play next": self._accepted}, note)

    def sit_if_free(self) -> None:
        if self.waiting and (room := self._view.room) and (room.can_sit or room.seated):
            self.waiting = False
            if not room.seated:
                self._send(commands.Sit())
