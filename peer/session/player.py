"""The front door for every front end: commands go in, in order, and events come out."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Self, TypeVar

import msgspec

from peer.directory import Directory
from peer.errors import Failure
from peer.home import Home
from peer.protocol import commands
from peer.protocol.events import Error, Event, Left, Room, Status
from peer.session import entrances
from peer.session.context import Context
from peer.session.lobby.accounts import Account
from peer.session.lobby.lobby import Lobby
from peer.session.room_session import RoomSession
from peer.settings import Settings
from peer.tasks import Tasks, supervise

C = TypeVar("C", bound=commands.Command)

MAX_QUEUED = 256
# A `leave` that comes this long into a search calls it off. One that comes sooner was sent ahead, and waits.
CANCEL_AFTER_SECONDS = 0.5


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
    ) -> None:
        """Without a `lobby`, the player is done on leaving a room. `visible` is to others on the LAN."""
        self.failed = False
        """The `opening` command failed, or a player with no lobby lost its room."""
        self._opening = opening
        directory = Directory(settings.directory) if settings.directory else None
        self._has_lobby, self._on_lan = lobby, lobby and visible and not settings.relay_only
        self._account = Account(home, directory, name, self._emit)
        self._context = Context(
            home, settings, directory, self._emit, self._account.token, lambda job: self._lobby.deliver(job)
        )
        self._lobby: Lobby = Lobby(self._context, self._account, shown=lobby)
        self._commands: asyncio.Queue[commands.AnyCommand | None] = asyncio.Queue()
        self._has_space = asyncio.Event()
        self._events: deque[Event] = deque()
        self._woken = asyncio.Event()
        self._stay: RoomSession | None = None
        self._entering: tuple[float, asyncio.Task[RoomSession]] | None = None
        self._errands: asyncio.Queue[commands.AnyCommand] = asyncio.Queue(MAX_QUEUED)
        self._tasks, self._partings = Tasks(), Tasks()
        self._done = False
        self._crash: BaseException | None = None

    async def __aenter__(self) -> Self:
        supervise(self._on_crash)
        for work in (self._run(), self._run_errands()):
            self._tasks.start_awaited(work).add_done_callback(self._on_task_done)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._tasks.close()
        if self._stay:
            self._partings.start(self._stay.close())
        await asyncio.gather(self._partings.join(), self._lobby.close())

    async def send(self, command: commands.AnyCommand) -> None:
        if isinstance(command, commands.Leave) and self._entering and self._commands.empty():
            began, entering = self._entering
            if self._has_lobby and time.monotonic() - began > CANCEL_AFTER_SECONDS and entering.cancel():
                return
        while self._commands.qsize() >= MAX_QUEUED and not self._done:
            self._has_space.clear()
            await self._has_space.wait()
        self._commands.put_nowait(command)

    def finish(self) -> None:
        self._commands.put_nowait(None)

    async def events(self) -> AsyncIterator[Event]:
        while self._events or not self._done:
            if self._events:
                yield self._events.popleft()
            else:
                self._woken.clear()
                await self._woken.wait()
        if self._crash:
            raise self._crash

    def has_events(self) -> bool:
        return bool(self._events)

    def _emit(self, event: Event) -> None:
        self._events.append(event)
        self._woken.set()
        if isinstance(event, Room):
            self._lobby.set_state("playing" if event.phase == "playing" else "in_room")
        elif isinstance(event, Left):
            self._on_left(event)

    def _on_left(self, left: Left) -> None:
        stay, self._stay = self._stay, None
        if stay:
            self._partings.start(stay.close())
        if self._has_lobby:
            self._lobby.set_state("idle")
            self._lobby.show_again()
        else:
            self._end(failed=left.reason in ("lost", "replaced"))

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._crash = self._crash or (None if task.cancelled() else task.exception())
        self._end()

    def _on_crash(self, error: BaseException) -> None:
        self._crash = self._crash or error
        self._end()

    def _end(self, *, failed: bool = False) -> None:
        self._done, self.failed = True, self.failed or failed
        self._woken.set()
        self._has_space.set()

    async def _run(self) -> None:
        if self._has_lobby:
            self._emit(self._account.profile)
        if self._on_lan:
            self._lobby.watch_lan()
        await self._lobby.follow()
        if self._opening:
            try:
                await self._enter(_checked(self._opening))
            except Failure as failure:
                self._emit(Error(failure.code, failure.message, self._opening.action))
                self.failed = True
                return
        while (command := await self._commands.get()) and not self._done:
            self._has_space.set()
            with self._reporting(command):
                await self._perform(_checked(command))
        await self._errands.join()
        if self._stay:
            await self._perform(commands.Leave())
        elif self._has_lobby:
            await self._lobby.settled.wait()
        await self._lobby.inbox.declining.join()

    async def _perform(self, command: commands.AnyCommand) -> None:
        if isinstance(command, commands.EntryCommand | commands.Invite | commands.SetGame):
            await self._errands.join()  # These may need a login, or a game, that an errand brings.
        stay = self._stay
        if isinstance(command, commands.EntryCommand):
            if stay:
                raise Failure("already_in_room", "You are in a room already. Leave it first.")
            await self._enter(command)
        elif not isinstance(command, commands.RoomCommand):
            # In a room, what waits for the directory must not hold up the match.
            await self._errands.put(command)
            if not stay:
                await self._errands.join()
        elif stay:
            await stay.carry_out(command)
        elif isinstance(command, commands.Invite):
            await self._invite_from_lobby(command)
        else:
            raise Failure("not_in_room", "You are not in a room.")

    async def _run_errands(self) -> None:
        while command := await self._errands.get():
            with self._reporting(command):
                if isinstance(command, commands.LobbyCommand):
                    await self._lobby.perform(command)
                elif isinstance(command, commands.GamesCommand):
                    await self._context.game_store.perform(command)
                elif isinstance(command, commands.AccountCommand):
                    await self._account.perform(command)
                    self._emit(self._account.profile)
                    await self._lobby.follow()
            self._errands.task_done()

    async def _enter(self, command: commands.EntryCommand) -> None:
        entering = self._tasks.start_awaited(self._way_in(command))
        self._entering = time.monotonic(), entering
        await asyncio.wait([entering])
        self._entering = None
        if entering.cancelled():
            self._emit(Status("finding", "No longer looking for the room.", done=True))
            return
        stay = entering.result()
        await stay.until(lambda: stay.view)

    async def _way_in(self, command: commands.EntryCommand) -> RoomSession:
        context, name = self._context, self._account.name
        match command:
            case commands.Host(game, public):
                stay: RoomSession = entrances.host(
                    context, await context.game_store.find(game), name, public=public
                )
            case commands.Resume():
                stay = entrances.resume(context)
            case commands.Join():
                stay = await entrances.join(context, command, name, insisted=self._account.insists)
            case commands.Accept(which):
                await self._lobby.settled.wait()
                stay = await self._lobby.inbox.accept(which, name)
            case commands.Play(game, bots, players):
                from peer.session.local_play import LocalPlay

                stay = LocalPlay(context, await context.game_store.find(game), name, players, bots)
            case commands.Quick():
                from peer.session.lobby.quick import Quick

                quick = Quick(context, command, name)
                stay = membership = await quick.enter()
                self._tasks.start(quick.keep_looking(membership, self._settle))
        self._settle(stay)
        return stay

    def _settle(self, stay: RoomSession) -> None:
        """Make this the player's room, in place of any other."""
        if self._stay:
            self._stay.emit = lambda event: None
            self._partings.start(self._stay.close())
        if stay.left:
            self._partings.start(stay.close())
        self._stay = None if stay.left else stay

    async def _invite_from_lobby(self, command: commands.Invite) -> None:
        await self._enter(commands.Host())
        if stay := self._stay:
            stay.submit(command)
            await stay.until(lambda: not stay.backlog)
            if stay.alone:
                await self._perform(commands.Leave())

    @contextmanager
    def _reporting(self, command: commands.Command) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self._emit(Error(failure.code, failure.message, command.action))


def _checked(command: C) -> C:
    """A struct's limits hold only when it is decoded, and a front end may have built this one."""
    try:
        return msgspec.json.decode(msgspec.json.encode(command), type=type(command))
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise Failure("bad_command", f"That command cannot be sent: {error}") from None
