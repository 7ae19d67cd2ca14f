"""What a tab is told: each event as it comes, and on opening, the few that rebuild the present."""

from collections import deque
from collections.abc import Iterator

import segno
from msgspec.structs import replace

from peer.protocol import commands, events
from peer.protocol.state import HISTORY_LINES
from peer.ui import share
from peer.ui.view import View


class Qr(events.Event, frozen=True, tag="qr"):
    link: str
    modules: list[str]
    """Rows of `0` and `1`, without the quiet border."""


class Recap:
    def __init__(self) -> None:
        self._view = View()
        self._arrival: dict[type[events.Event], events.Event] = {}
        self._lines: deque[events.Chat | events.Say] = deque(maxlen=HISTORY_LINES)
        self._qr: Qr | None = None

    def fold(self, event: events.Event) -> list[events.Event]:
        """Returns what to tell the tabs that are open."""
        self._view.fold(event)
        match event:
            case events.Hosting() | events.Joined():
                self._arrival[type(event)] = event
            case events.Chat() | events.Say():
                self._lines.append(event)
            case events.Status(kind="pass_keyboard"):
                self._lines = deque((line for line in self._lines if not line.private), HISTORY_LINES)
        link = self._view.room and share.browser_link(self._view.room)
        if not link or (self._qr and self._qr.link == link):
            return [event]
        self._qr = Qr(link, ["".join(map(str, row)) for row in segno.make_qr(link).matrix])
        return [event, self._qr]

    def sent(self, command: commands.Command) -> None:
        self._view.sent(command)

    def events(self) -> Iterator[events.Event]:
        if room := self._view.room:
            yield from self._arrival.values()
            yield from filter(None, [room.reach, self._qr, room.state, events.Connections(room.connections)])
            yield from [events.Shares(room.shares, room.share_users)] if room.shares else []
            yield events.Options(room.options)
            if room.pass_keyboard:
                yield events.Status("pass_keyboard", room.pass_keyboard, done=True)
            yield from [*self._lines, *room.boards.values(), events.Score(room.score)]
            yield events.Clock(room.seconds_left)
            yield from filter(None, [room.result, room.ask and replace(room.ask, seconds=room.seconds_left)])
        yield from (events.Status(kind, message) for kind, message in self._view.waits.items())
