"""The front door for every front end: commands go in, in order, and events come out."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import msgspec

from peer.directory import Directory
from peer.errors import Failure
from peer.home import Home
from peer.protocol import commands
from peer.protocol.events import Chat, Error, Event, Games, Joined, Left, Room, Status
from peer.protocol.state import NO_GAME
from peer.session import entrances, game_files
from peer.session.context import Context
from peer.session.history import HistoryFile, MatchRecorder, PastMatch
from peer.session.lobby.accounts import Account
from peer.session.lobby.lobby import LobbySession
from peer.session.requests import EventStream, Request
from peer.session.room_session import RoomSession
from peer.session.timing import at_most
from peer.settings import Settings
from peer.tasks import Tasks, supervise
from peer.threads import in_thread

C = TypeVar("C", bound=commands.Command)

MAX_QUEUED = 256
# A `leave` that comes this long into a search calls it off. One that comes sooner was sent ahead, and waits.
CANCEL_AFTER_SECONDS = 0.5
LAST_INVITATION_SECONDS = 2

log = logging.getLogger(__name__)


class Player:
    def __init__(
        self,
        home: Home,
        settings: Settings,
        name: str | None = None,
        *,
        opening: commands.EntryCommand | None = None,
        lobby: bool = True,
        visible: bool = True,
        attended: bool = False,
    ) -> None:
        """Without a `lobby`, the player is done on leaving a room. `visible` is to others on the LAN.

        `attended` says that a person is there, and not a program. They are shown their own game files, asked
        to pass the keyboard, and may yet watch a room that had no seat for the `opening` command.
        """
        self.failed = False
        """The `opening` command failed, or a player with no lobby lost its room."""
        self._opening, self._attended = opening, attended
        directory = Directory(settings.directory) if settings.directory else None
        self._has_lobby, self._on_lan = lobby, lobby and visible and not settings.relay_only
        self._account = Account(home, directory, name, self._emit)
        self._context = Context(
            home, settings, directory, self._emit, self._account.token, lambda job: self._lobby.deliver(job)
        )
        self._lobby: LobbySession = LobbySession(self._context, self._account, shown=lobby)
        self._requests: asyncio.Queue[Request | None] = asyncio.Queue()
        self._has_space = asyncio.Event()
        self._leave_queued = asyncio.Event()
        self._stream = EventStream()
        self._session: RoomSession | None = None
        self._name_in_room = ""
        self._recorder = MatchRecorder()
        self._entering: tuple[float, asyncio.Task[RoomSession]] | None = None
        self._side_requests: asyncio.Queue[Request] = asyncio.Queue(MAX_QUEUED)
        """Those for the lobby, an account or the games, which in a room run beside the match."""
        self._tasks, self._closings = Tasks(), Tasks()
        self._crash: BaseException | None = None

    async def __aenter__(self) -> Self:
        supervise(self._on_crash)
        self._tasks.start(self._run_side_requests())
        self._tasks.start(self._run()).add_done_callback(lambda _: self._end())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._tasks.close()
        if self._session:
            self._closings.start(self._session.close())
        await asyncio.gather(self._closings.join(), self._lobby.close())

    async def send(self, command: commands.AnyCommand) -> asyncio.Future[Error | None]:
        request = Request(command, self._stream)
        if isinstance(command, commands.Leave):
            if self._call_off_search():
                request.finish()
                return request.receipt
            self._leave_queued.set()
        while self._requests.qsize() >= MAX_QUEUED and not self._stream.closed:
            self._has_space.clear()
            await self._has_space.wait()
        self._requests.put_nowait(request)
        return request.receipt

    def finish(self) -> None:
        self._requests.put_nowait(None)

    async def events(self) -> AsyncIterator[Event]:
        async for event in self._stream:
            yield event
        if self._crash:
            raise self._crash

    async def deliver(self, take: Callable[[Sequence[Event]], None]) -> None:
        await self._stream.deliver(take)
        if self._crash:
            raise self._crash

    def _emit(self, event: Event) -> None:
        if isinstance(event, Chat):
            if event.sender == self._name_in_room or event.sender not in self._account.mutes:
                self._stream.put(event)
            return
        self._stream.put(event)
        if match := self._recorder.follow(event):
            self._record(match)
        match event:
            case Room():
                self._lobby.set_state("playing" if event.phase == "playing" else "in_room")
            case Joined():
                self._name_in_room, self.failed = event.you, False
            case Left():
                self._on_left(event)
            case Error() if self._session:
                self._session.refuse(event)

    def _record(self, match: PastMatch) -> None:
        try:
            HistoryFile(self._context.home.history).add(match)
        except Failure as failure:
            self._emit(Status("history", f"The match is not in your history. {failure.message}", done=True))

    def _on_left(self, left: Left) -> None:
        session, self._session = self._session, None
        if session:
            session.notify()
            self._closings.start(session.close())
        if self._has_lobby:
            self._lobby.set_state("idle")
            self._lobby.show_again()
        else:
            self._end(failed=left.reason in ("lost", "replaced"))

    def _on_crash(self, error: BaseException) -> None:
        self._crash = self._crash or error
        self._end()

    def _end(self, *, failed: bool = False) -> None:
        self.failed = self.failed or failed
        self._stream.close()
        self._has_space.set()

    async def _run(self) -> None:
        if self._has_lobby or (self._attended and self._account.mutes.users):
            self._emit(self._account.profile)
        if self._on_lan:
            self._lobby.watch_lan()
        await self._lobby.follow()
        if self._opening:
            await self._take(request := Request(self._opening, self._stream))
            if request.error:
                self.failed = True
                if not (self._attended and request.error.code in ("room_full", "room_started")):
                    return
        while (queued := await self._requests.get()) and not self._stream.closed:
            self._has_space.set()
            await self._take(queued)
        await self._side_requests.join()
        if session := self._session:
            # A `leave` overtakes invitations, and these were not meant to be called off.
            await at_most(LAST_INVITATION_SECONDS, session.until(lambda: not session.pending("invite")))
            await self._leave()
        elif self._has_lobby:
            await self._lobby.ready.wait()
        await self._lobby.inbox.declining.join()

    async def _take(self, request: Request) -> None:
        """Carry out a request, or pass it on to what will."""
        log.debug("Command %s", request.command.action)
        with self._reporting(request):
            request.command = command = _checked(request.command)
            if isinstance(command, commands.Leave):
                self._leave_queued.clear()
            elif isinstance(command, commands.EntryCommand | commands.Invite | commands.SetGame):
                # These may need a login, or a game, that a side request brings.
                joining = self._side_requests.join()
                await (self._unless_leaving(joining) if self._session else joining)
            if isinstance(command, commands.Host | commands.Play | commands.SetGame) and command.game:
                game_files.remember(self._context.home, command.game)

            if isinstance(command, commands.EntryCommand):
                await self._enter(command)
                request.finish()
            elif isinstance(command, commands.Mute | commands.Unmute):
                self._lobby.mute(command.user, muted=isinstance(command, commands.Mute))
                self._emit(self._account.profile)
                request.finish()
            elif not isinstance(command, commands.RoomCommand):
                await self._side_requests.put(request)
                if not self._session:
                    await self._side_requests.join()
            elif self._session:
                await self._session.carry_out(request)
            elif isinstance(command, commands.Invite):
                await self._invite_from_lobby(request)
            else:
                raise Failure("not_in_room", "You are not in a room.")

    async def _run_side_requests(self) -> None:
        while request := await self._side_requests.get():
            with self._reporting(request):
                if isinstance(command := request.command, commands.LobbyChat | commands.Decline):
                    await self._lobby.perform(command)
                elif isinstance(command, commands.GamesCommand):
                    if isinstance(command, commands.ListGames) and self._attended:
                        await self._list_game_files()
                    await self._context.game_store.perform(command)
                elif isinstance(command, commands.AccountCommand):
                    await self._account.perform(command)
                    self._emit(self._account.profile)
                    await self._lobby.follow()
                request.finish()
            self._side_requests.task_done()

    async def _list_game_files(self) -> None:
        if games := await in_thread(game_files.listed, self._context.home):
            self._emit(Games("files", games))

    async def _unless_leaving(self, waiting: Coroutine[Any, Any, None]) -> None:
        """Wait, but never keep a person in a room that they have asked to leave."""
        rivals = [self._tasks.start(waiting), self._tasks.start(self._leave_queued.wait())]
        await asyncio.wait(rivals, return_when=asyncio.FIRST_COMPLETED)
        for rival in rivals:
            rival.cancel()

    def _call_off_search(self) -> bool:
        if not (self._entering and self._has_lobby and self._requests.empty()):
            return False
        began, entering = self._entering
        return time.monotonic() - began > CANCEL_AFTER_SECONDS and entering.cancel()

    async def _enter(self, command: commands.EntryCommand) -> None:
        if self._session:
            raise Failure("already_in_room", "You are in a room already. Leave it first.")
        entering = self._tasks.start_awaited(self._open_session(command))
        self._entering = time.monotonic(), entering
        await asyncio.wait([entering])
        self._entering = None
        if entering.cancelled():
            self._emit(Status("finding", "No longer looking for the room.", done=True))
            return
        session = entering.result()
        await session.until(lambda: session.view)

    async def _open_session(self, command: commands.EntryCommand) -> RoomSession:
        context, name = self._context, self._account.name
        session: RoomSession
        match command:
            case commands.Host(chosen_game=chosen):
                script = NO_GAME if chosen is None else await context.game_store.find(chosen)
                session = entrances.host(context, script, name, command)
            case commands.Resume():
                session = entrances.resume(context)
            case commands.Join():
                session = await entrances.join(context, command, name, insisted=self._account.insists)
            case commands.Accept(which):
                await self._lobby.ready.wait()
                session = await self._lobby.inbox.accept(which, name)
            case commands.Play(game):
                from peer.session.local_play import LocalPlay  # It brings all that a host imports.

                script = await context.game_store.find(game)
                session = LocalPlay(context, script, name, command, attended=self._attended)
            case commands.Quick():
                from peer.session.lobby.quick import QuickMatch  # It takes 12 ms.

                quick = QuickMatch(context, command, name)
                session = membership = await quick.enter()
                self._tasks.start(quick.keep_looking(membership, self._move_to))
        self._move_to(session)
        return session

    def _move_to(self, session: RoomSession) -> None:
        """Make this the player's room, in place of any other."""
        if self._session:
            self._session.emit = lambda event: None
            self._closings.start(self._session.close())
        if session.left:
            self._closings.start(session.close())
        self._session = None if session.left else session

    async def _leave(self) -> None:
        if self._session:
            await self._session.carry_out(Request(commands.Leave(), self._stream))

    async def _invite_from_lobby(self, request: Request) -> None:
        await self._enter(commands.Host())
        if not (session := self._session):
            raise Failure("not_in_room", "The room for the invitation was not opened.")
        await session.carry_out(request)
        await self._unless_leaving(session.until(lambda: request.finished))
        if request.finished and session.alone:
            await self._leave()

    @contextmanager
    def _reporting(self, request: Request) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            request.error = Error(failure.code, failure.message, request.command.action)
            log.info("%s failed: %s", request.error.action, failure.code)
            self._stream.put(request.error)
            request.finish()


def _checked(command: C) -> C:
    """A struct's limits hold only when it is decoded, and a front end may have built this one."""
    try:
        return msgspec.json.decode(msgspec.json.encode(command), type=type(command))
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise Failure("bad_command", f"That command cannot be sent: {error}") from None
