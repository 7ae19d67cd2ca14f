"""The front door for every front end: commands go in, in order, and events come out."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, Self, TypeVar

import msgspec
from msgspec.structs import replace

from peer.directory import Directory
from peer.errors import Failure
from peer.lobby.account import Account
from peer.lobby.invitations import send_invitation
from peer.lobby.lobby import LobbyClient
from peer.platform import Platform
from peer.protocol import commands
from peer.protocol.events import Chat, Error, Event, Games, Joined, Left, Room, Status
from peer.protocol.messages import Results
from peer.protocol.state import NO_GAME
from peer.session import entrances, files
from peer.session.context import Context
from peer.session.game_store import list_game_files, remember_game_file
from peer.session.history import MatchHistory, PastMatch
from peer.session.local_play import LocalPlay
from peer.session.matchmaking import QuickMatch, accept_invitation, send_decline
from peer.session.room_session import EventStream, PendingCommand, RoomSession
from peer.settings import Settings
from peer.tasks import Tasks, at_most, supervise

C = TypeVar("C", bound=commands.Command)

MAX_QUEUED = 256
# A `leave` that comes this long into a search calls it off. One that comes sooner was sent ahead, and waits.
CANCEL_AFTER_SECONDS = 0.5
LAST_INVITATION_SECONDS = 2

log = logging.getLogger(__name__)


class Player:
    def __init__(
        self,
        platform: Platform,
        settings: Settings,
        name: str | None = None,
        *,
        opening: commands.EntryCommand | None = None,
        lobby: bool = True,
        visible: bool = True,
        attended: bool = False,
        front_end: Mapping[str, str] = {},
    ) -> None:
        """Without a `lobby`, the player is done on leaving a room. One who is `visible` shows on the LAN.

        `attended` says that a person is there, and not a program. They are shown their own game files, asked
        to pass the keyboard, and may yet watch a room that had no seat for the `opening` command.
        `front_end` is saved with any room that the player hosts, for `last_front_end` to give back.
        """
        self.failed = False
        """Whether the `opening` command failed, or a player with no lobby lost its room."""
        self.paused = False
        """Whether the last room that it hosted is paused, for `resume` to bring back."""
        self._opening, self._attended = opening, attended
        directory = Directory(settings.directory, platform.http()) if settings.directory else None
        self._lan = platform.lan(settings)
        self._has_lobby, self._visible = lobby, lobby and visible
        self._account = Account(platform.home, directory, name, self._emit)
        self._context = Context(
            platform,
            settings,
            directory,
            self._emit,
            self._account.token,
            lambda job: send_invitation(job, self._account, directory, self._lan),
            front_end,
        )
        self._lobby = LobbyClient(self._account, directory, self._emit, shown=lobby)
        self._commands: asyncio.Queue[PendingCommand | None] = asyncio.Queue()
        self._numbers = count(1)
        self._has_space = asyncio.Event()
        self._leave_queued = asyncio.Event()
        self._stream = EventStream()
        self._session: RoomSession | None = None
        self._name_in_room = ""
        self._entering: tuple[float, asyncio.Task[RoomSession]] | None = None
        self._side_commands: asyncio.Queue[PendingCommand] = asyncio.Queue(MAX_QUEUED)
        """Commands for the lobby, an account or the games. In a room, they run beside the match."""
        self._tasks, self._closings, self._declining = Tasks(), Tasks(), Tasks()
        self._crash: BaseException | None = None

    async def __aenter__(self) -> Self:
        supervise(self._on_crash)
        self._tasks.start(self._run_side_commands())
        self._tasks.start(self._run()).add_done_callback(lambda _: self._end())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._tasks.close()
        if self._session:
            self._closings.start(self._session.close())
        await asyncio.gather(self._closings.join(), self._lobby.close(), self._declining.close())

    async def send(self, command: commands.AnyCommand) -> asyncio.Future[Error | None]:
        """Queue a command, and return its receipt, which gives the error if it was refused."""
        pending = self._number(self._session.addressed(command) if self._session else command)
        if isinstance(command, commands.Leave):
            if self._call_off_search():
                pending.finish()
                return pending.receipt
            self._leave_queued.set()
        while self._commands.qsize() >= MAX_QUEUED and not self._stream.closed:
            self._has_space.clear()
            await self._has_space.wait()
        self._commands.put_nowait(pending)
        return pending.receipt

    def finish(self) -> None:
        """No more commands will come. The player carries out those that are queued, and then leaves."""
        self._commands.put_nowait(None)

    async def events(self) -> AsyncIterator[Event]:
        async for event in self._stream:
            yield event
        if self._crash:
            raise self._crash

    def _number(self, command: commands.AnyCommand) -> PendingCommand:
        return PendingCommand(replace(command, seq=next(self._numbers)), self._stream)

    def _emit(self, event: Event) -> None:
        if isinstance(event, Chat):
            if event.sender == self._name_in_room or event.sender not in self._account.mutes:
                self._stream.put(event)
            return
        if isinstance(event, Results):
            self._record(event)
            return
        self._stream.put(event)
        match event:
            case Room():
                self._lobby.set_state("playing" if event.phase == "playing" else "in_room")
            case Joined():
                self._name_in_room, self.failed, self.paused = event.you, False, False
            case Left():
                self._on_left(event)

    def _record(self, results: Results) -> None:
        try:
            MatchHistory(self._context.home.history).add(PastMatch.of(results))
        except Failure as failure:
            self._emit(Status("history", f"The match is not in your history. {failure.message}", done=True))

    def _on_left(self, left: Left) -> None:
        session, self._session, self.paused = self._session, None, left.reason == "paused"
        if session:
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
        profile = self._account.profile
        if self._has_lobby or (self._attended and (profile.muted or not profile.named)):
            self._emit(profile)
        if self._lan and self._visible:
            self._lobby.watch_lan(self._lan)
        await self._lobby.follow()
        if self._opening:
            await self._take(pending := self._number(self._opening))
            if pending.error:
                self.failed = True
                if not (self._attended and pending.error.code in ("room_full", "room_started")):
                    return
        while (queued := await self._commands.get()) and not self._stream.closed:
            self._has_space.set()
            await self._take(queued)
        await self._side_commands.join()
        if session := self._session:
            # A `leave` overtakes invitations, and these were not meant to be called off.
            await at_most(LAST_INVITATION_SECONDS, session.until(lambda: not session.is_inviting))
            await self._leave()
        elif self._has_lobby:
            await self._lobby.ready.wait()
        await self._declining.join()

    async def _take(self, pending: PendingCommand) -> None:
        """Carry out a command, or pass it on to what will."""
        log.debug("Command %s", pending.command.action)
        with self._reporting(pending):
            pending.command = command = _checked(pending.command)
            if isinstance(command, commands.Leave):
                self._leave_queued.clear()
            elif isinstance(command, commands.EntryCommand | commands.Invite | commands.SetGame):
                # These may need a login, or a game, that a side command brings.
                joining = self._side_commands.join()
                await (self._unless_leaving(joining) if self._session else joining)
            if isinstance(command, commands.Resume | commands.FindSavedRoom):
                await self._closings.join()  # A room that was just paused is locked until it has closed.
            if isinstance(command, commands.Host | commands.Play | commands.SetGame) and command.game:
                remember_game_file(self._context.home, command.game)

            if isinstance(command, commands.EntryCommand):
                await self._enter(command)
                pending.finish()
            elif isinstance(command, commands.Mute | commands.Unmute):
                self._lobby.mute(command.user, muted=isinstance(command, commands.Mute))
                self._emit(self._account.profile)
                pending.finish()
            elif not isinstance(command, commands.RoomCommand):
                await self._side_commands.put(pending)
                if not self._session:
                    await self._side_commands.join()
            elif self._session:
                await self._session.carry_out(pending)
            elif isinstance(command, commands.Invite):
                await self._invite_from_lobby(pending)
            else:
                raise Failure("not_in_room", "You are not in a room.")

    async def _run_side_commands(self) -> None:
        while pending := await self._side_commands.get():
            with self._reporting(pending):
                if isinstance(command := pending.command, commands.LobbyChat):
                    await self._lobby.chat(command.text)
                elif isinstance(command, commands.Decline):
                    await self._decline(command)
                elif isinstance(command, commands.GamesCommand):
                    if isinstance(command, commands.ListGames) and self._attended:
                        await self._list_game_files()
                    await self._context.game_store.perform(command)
                elif isinstance(command, commands.FileCommand):
                    self._emit(await files.answer(self._context, command))
                elif isinstance(command, commands.AccountCommand):
                    await self._account.perform(command)
                    self._emit(self._account.profile)
                    await self._lobby.follow()
                pending.finish()
            self._side_commands.task_done()

    async def _decline(self, command: commands.Decline) -> None:
        await self._lobby.ready.wait()
        invitation = self._lobby.inbox.find(command.id)
        self._lobby.inbox.end(invitation.id, "declined")
        self._declining.start(send_decline(self._context, invitation))

    async def _list_game_files(self) -> None:
        if games := await self._context.platform.run_blocking(list_game_files, self._context.home):
            self._emit(Games("files", games))

    async def _unless_leaving(self, waiting: Coroutine[Any, Any, None]) -> None:
        """Wait, but never keep a person in a room that they have asked to leave."""
        waits = [self._tasks.start(waiting), self._tasks.start(self._leave_queued.wait())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()

    def _call_off_search(self) -> bool:
        if not (self._entering and self._has_lobby and self._commands.empty()):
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
                session = await accept_invitation(context, self._lobby.inbox, which, name)
            case commands.Play(game):
                script = await context.game_store.find(game)
                session = LocalPlay(context, script, name, command, attended=self._attended)
            case commands.Quick():
                quick = QuickMatch(context, self._lan, command, name)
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
            await self._session.carry_out(self._number(commands.Leave()))

    async def _invite_from_lobby(self, pending: PendingCommand) -> None:
        await self._enter(commands.Host())
        if not (session := self._session):
            raise Failure("not_in_room", "The room for the invitation was not opened.")
        await session.carry_out(pending)
        await self._unless_leaving(session.until(lambda: pending.finished))
        if pending.finished and session.alone:
            await self._leave()

    @contextmanager
    def _reporting(self, pending: PendingCommand) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            pending.error = Error(failure.code, failure.message, pending.command.action)
            log.info("%s failed: %s", pending.error.action, failure.code)
            self._stream.put(pending.error)
            pending.finish()


def _checked(command: C) -> C:
    """A struct's limits hold only when it is decoded, and a front end may have built this one."""
    try:
        return msgspec.json.decode(msgspec.json.encode(command), type=type(command))
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise Failure("bad_command", f"That command cannot be sent: {error}") from None
