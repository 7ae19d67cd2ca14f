"""Follows a player's events, so that a tab that opens later can be told the few that rebuild the present."""

from collections import deque
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from peer.protocol import commands, events
from peer.protocol.state import HISTORY_LINES
from peer.ui import links
from peer.ui.view import RoomView, View

SpokenLine = events.Chat | events.Say


class Qr(events.Event, frozen=True, tag="qr"):
    link: str
    modules: list[str]
    """Each row is a string of `0` and `1`, without the quiet border."""


class Recap:
    def __init__(self) -> None:
        self._view = View()
        self._lines: deque[SpokenLine] = deque(maxlen=HISTORY_LINES)
        self._qr: Qr | None = None
        self._questions_option: str | None = None

    def fold(self, event: events.Event) -> list[events.Event]:
        """Return what to tell the tabs that are open."""
        match_before = self._view.room and self._view.room.match_number
        self._view.fold(event)
        room = self._view.room
        if room and room.match_number != match_before:
            self._keep_lines(lambda line: isinstance(line, events.Chat))
        match event:
            case events.Chat() | events.Say():
                self._lines.append(event)
            case events.Retract():
                self._keep_lines(lambda line: line.id not in event.lines)
            case events.Options():
                self._questions_option = event.questions_option
            case events.Status(kind="pass_keyboard"):
                self._keep_lines(lambda line: not line.private)
            case events.Left():
                self._lines.clear()
        return [event, *self._follow_link(links.browser_link(room) if room else None)]

    def sent(self, command: commands.Command) -> None:
        self._view.sent(command)

    def replay(self) -> Iterator[events.Event]:
        yield from filter(None, [self._view.profile])
        yield from self._view.lobby.invitations.values()
        if room := self._view.room:
            yield from self._room(room)
            yield from self._match(room)
        yield from (events.Status(kind, message) for kind, message in self._view.waits.items())

    def _room(self, room: RoomView) -> Iterator[events.Event]:
        if not room.local:
            yield events.Hosting(room.code, room.link, room.lan_link)
        yield events.Joined(room.code, room.you, room.path)
        yield from filter(None, [room.reach, self._qr, room.state])
        yield from [events.Connections(room.connections), room.controls, room.audience]
        if room.shares:
            yield events.Shares(room.shares, room.share_users)
        yield events.Options(room.options, self._questions_option)

    def _match(self, room: RoomView) -> Iterator[events.Event]:
        if room.pass_keyboard:
            yield events.Status("pass_keyboard", room.pass_keyboard, done=True)
        yield from [*self._lines, *room.boards.values(), events.Score(room.score)]
        yield events.Clock(room.seconds_left)
        if room.result:
            yield room.result
        if room.ask:
            yield replace(room.ask, seconds=room.seconds_left)
        if room.wait:
            yield replace(room.wait, seconds=room.wait_seconds_left)

    def _follow_link(self, link: str | None) -> list[Qr]:
        """Return a new QR code if the room's link has changed."""
        if not link:
            self._qr = None
        elif not self._qr or self._qr.link != link:
            self._qr = Qr(link, ["".join(map(str, row)) for row in links.qr_modules(link)])
            return [self._qr]
        return []

    def _keep_lines(self, wanted: Callable[[SpokenLine], bool]) -> None:
        self._lines = deque(filter(wanted, self._lines), HISTORY_LINES)
