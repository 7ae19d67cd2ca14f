"""A player's place in the lobby: presence, news, chat, and sending invitations."""

import asyncio
import secrets
from contextlib import suppress
from typing import TYPE_CHECKING

from matchmaker import contract
from peer.directory import Directory, is_passing
from peer.errors import Failure
from peer.protocol import commands, events
from peer.room import names
from peer.room.effects import Deliver
from peer.session.context import Context
from peer.session.lobby.accounts import Account
from peer.session.lobby.inbox import Inbox
from peer.session.lobby.roster import Roster
from peer.session.timing import at_most
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.session.lobby.nearby import NearbyRooms
    from peer.session.lobby.neighbours import Neighbours

LAN_SECONDS = 0.4
SNAPSHOT_SECONDS = 3
ROOMS_POLL_SECONDS = 10
RESTART_SECONDS = 30
"""How long a message waits for a directory that is restarting."""
PARTING_SECONDS = 0.5


class LobbySession:
    def __init__(self, context: Context, account: Account, *, shown: bool) -> None:
        """A player who came only to host or join is present, but is not `shown` the lobby."""
        self._context, self._account, self._shown = context, account, shown
        self.inbox = Inbox(context, account.mutes)
        self.ready = asyncio.Event()
        """The first news is in, so a snapshot would be whole."""
        self._roster = Roster(has_directory=context.directory is not None)
        self._state: contract.State = "idle"
        self._state_changed = asyncio.Event()
        self._token: str | None = None
        self._heard = asyncio.Event()
        self._following = Tasks()
        self._neighbours: Neighbours | None = None
        self._nearby: NearbyRooms | None = None

    def watch_lan(self) -> None:
        # These take 90 ms to import, which a player who only joins or hosts does not spend.
        from peer.session.lobby.nearby import NearbyRooms
        from peer.session.lobby.neighbours import Neighbours

        interface = self._context.settings.interface
        self._neighbours = Neighbours(interface, self._tell, self._on_lan_invitation)
        self._nearby = NearbyRooms(interface, self._tell)

    async def follow(self) -> None:
        """Start, or start again as whoever the player now is."""
        self._appear()
        token, directory = self._account.token(), self._context.directory
        if self._following and token == self._token:
            return
        await self._stop_following()
        self._token, self._roster = token, Roster(has_directory=directory is not None)
        self.ready.clear()
        self._heard.clear()
        if directory and token:
            self._following.start(self._read_feed(directory, token))
            self._following.start(self._report_presence(directory, token))
        elif directory and self._shown:
            self._following.start(self._poll_rooms(directory))
        else:
            self._heard.set()
        self._following.start(self._await_first_news())

    def set_state(self, state: contract.State) -> None:
        if state != self._state:
            self._state = state
            self._state_changed.set()
            self._appear()

    def show_again(self) -> None:
        self._roster.told = None
        self._tell()

    async def perform(self, command: commands.LobbyChat | commands.Decline) -> None:
        await self.ready.wait()
        match command:
            case commands.LobbyChat(text):
                message = contract.ChatRequest(secrets.token_hex(8), text)
                await self._account.ask(
                    "Lobby chat", lambda at, token: at.chat(token, message), RESTART_SECONDS
                )
            case commands.Decline(which):
                self.inbox.decline(which)

    def mute(self, user: str, *, muted: bool) -> None:
        user = names.tidy(user)
        self._account.mutes.set(user, muted=muted)
        self.inbox.drop_muted()
        remark = f"{user} is {'' if muted else 'no longer '}muted."
        self._context.emit(events.Status("mute", remark, done=True))

    async def deliver(self, job: Deliver) -> None:
        """An account's invitation goes through the directory; any other, straight across the LAN."""
        invitation, directory, token = job.invitation, self._context.directory, self._account.token()
        if not (directory and token):
            if not await self._invite_on_lan(job):
                hint = " Log in to invite players elsewhere." if directory else ""
                raise Failure("user_offline", f"{invitation.user} is not in the lobby on this network.{hint}")
            return
        request = contract.InvitationRequest(
            invitation.id,
            invitation.user,
            invitation.ticket,
            job.locator,
            job.game[: contract.MAX_GAME_LABEL],
            job.lifetime,
            None if job.directory == directory.url else job.directory,
        )
        try:
            await directory.invite(token, request)
        except Failure as failure:
            if (failure.code == "user_unknown" or is_passing(failure)) and await self._invite_on_lan(job):
                return
            if not is_passing(failure):
                raise
            await self._account.ask("Inviting", lambda at, token: at.invite(token, request), RESTART_SECONDS)

    async def close(self) -> None:
        parts = (self.inbox, self._neighbours, self._nearby)
        await asyncio.gather(self._stop_following(), *(part.close() for part in parts if part))

    async def _stop_following(self) -> None:
        await self._following.close()
        if self._token and self._context.directory:
            with suppress(Failure):  # Then the lease runs out.
                await at_most(PARTING_SECONDS, self._context.directory.go_offline(self._token))

    async def _await_first_news(self) -> None:
        await asyncio.sleep(LAN_SECONDS if self._nearby else 0)
        await at_most(SNAPSHOT_SECONDS, self._heard.wait())
        self.ready.set()
        self._tell()

    async def _read_feed(self, directory: Directory, token: str) -> None:
        emit = self._context.emit
        try:
            async for event in directory.lobby(token, lambda: self._state, self._on_outage):
                if isinstance(event, contract.Chat):
                    if event.sender not in self._account.mutes:
                        emit(events.LobbyChat(event.sender, event.text))
                elif isinstance(event, contract.Invitation):
                    self.inbox.receive(event, verified=True)
                else:
                    self._roster.fold(event)
                    if not self._heard.is_set():
                        self._heard.set()
                        self._roster.told = None
                        self.ready.set()
                    self._tell()
        except Failure as failure:
            if not self._account.busy:
                await self._lose_login(failure)

    async def _lose_login(self, failure: Failure) -> None:
        emit = self._context.emit
        if failure.code == "not_logged_in":
            self._account.forget()
            message = "The directory no longer knows your login. Log in again; if it lost its data, register."
            emit(events.Error(failure.code, message, "login"))
            if self._shown:
                emit(self._account.profile)
            await self.follow()
        else:
            emit(events.Error(failure.code, failure.message, "login"))

    async def _report_presence(self, directory: Directory, token: str) -> None:
        while await self._state_changed.wait():
            self._state_changed.clear()
            try:
                await directory.set_presence(token, self._state)
            except Failure as failure:
                if is_passing(failure):
                    await asyncio.sleep(1)
                    self._state_changed.set()

    async def _poll_rooms(self, directory: Directory) -> None:
        """Without an account there is no feed."""
        while True:
            if self._state == "idle":
                with suppress(Failure):
                    self._roster.list_rooms(await directory.open_rooms())
                    self._tell()
            self._heard.set()
            await asyncio.sleep(ROOMS_POLL_SECONDS)

    def _on_outage(self, failure: Failure | None) -> None:
        if self._shown:
            message = "Waiting for the directory." if failure else "The directory is back."
            self._context.emit(events.Status("lobby", message, done=failure is None))

    def _tell(self) -> None:
        if not self.ready.is_set():
            return
        if self._neighbours and self._nearby:
            self._roster.nearby_users, self._roster.nearby_rooms = self._neighbours.users, self._nearby.rooms
        for news in self._roster.news():
            if self._shown or isinstance(news, events.Notice):
                self._context.emit(news)

    def _appear(self) -> None:
        if self._neighbours:
            self._neighbours.appear_as(self._account.profile.name, self._state)

    def _on_lan_invitation(self, invitation: contract.Invitation) -> None:
        if self._state != "idle":
            raise Failure("user_busy", "That player is in another room.")
        self.inbox.receive(invitation, verified=False)

    async def _invite_on_lan(self, job: Deliver) -> bool:
        from peer.session.lobby import neighbours  # As in `watch_lan`.

        settings, invitation = self._context.settings, job.invitation
        letter = contract.Invitation(
            invitation.id,
            self._account.name,
            invitation.ticket,
            job.locator,
            job.game,
            job.lifetime,
            job.directory,
        )
        return not settings.relay_only and await neighbours.deliver(
            settings.interface, invitation.user, letter
        )
