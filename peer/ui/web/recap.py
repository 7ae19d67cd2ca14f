"""What a tab is told: each event as it comes, and on opening, the few that rebuild the present."""

from collections import deque
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from peer.protocol import commands, events
from peer.protocol.state import HISTORY_LINES
from peer.ui import links, qr
from peer.ui.view import View

Line = events.Chat | events.Say


class Qr(events.Event, frozen=True, tag="qr"):
    link: str
    modules: list[str]
    """Rows of `0` and `1`, without the quiet border."""


class Recap:
    def __init__(self) -> None:
        self._view = View()
        self._lines: deque[Line] = deque(maxlen=HISTORY_LINES)
        self._qr: Qr | None = None

    def fold(self, event: events.Event) -> list[events.Event]:
        """Returns what to tell the tabs that are open."""
        match_before = self._view.room and self._view.room.match_number
        self._view.fold(event)
        room = self._view.room
        if room and room.match_number != match_before:
            self._keep_lines(lambda line: isinstance(line, events.Chat))
        match event:
            case events.Chat() | events.Say():
                self._lines.append(event)
            case events.Status(kind="pass_keyboard"):
                self._keep_lines(lambda line: not line.private)
        link = links.browser_link(room) if room else None
        if link == (self._qr and self._qr.link):
            return [event]
        self._qr = Qr(link, ["".join(map(str, row)) for row in qr.modules(link)]) if link else None
        return [event, self._qr] if self._qr else [event]

    def sent(self, command: commands.Command) -> None:
        self._view.sent(command)

    def events(self) -> Iterator[events.Event]:
        if room := self._view.room:
            yield from [events.Hosting(room.code, room.link, room.lan_link)] if not room.local else []
            yield events.Joined(room.code, room.you, room.path)
            yield from filter(None, [room.reach, self._qr, room.state, events.Connections(room.connections)])
            yield from [events.Shares(room.shares, room.share_users)] if room.shares else []
            yield events.Options(room.options)
            if room.pass_keyboard:
                yield events.Status("pass_keyboard", room.pass_keyboard, done=True)
            yield from [*self._lines, *room.boards.values(), events.Score(room.score)]
            yield events.Clock(room.seconds_left)
            yield from filter(None, [room.result, room.ask and replace(room.ask, seconds=room.seconds_left)])
        yield from (events.Status(kind, message) for kind, message in self._view.waits.items())

    def _keep_lines(self, wanted: Callable[[Line], bool]) -> None:
        self._lines = deque(filter(wanted, self._lines), HISTORY_LINES)
