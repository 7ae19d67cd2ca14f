"""A player's place in the lobby: their presence, the news of who comes and goes, and lobby chat."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

from matchmaker import contract
from peer.directory import Directory, is_passing
from peer.errors import Failure
from peer.lobby.account import RESTART_SECONDS, Account
from peer.lobby.invitations import Inbox
from peer.lobby.roster import Roster
from peer.network import LISTEN_SECONDS, Lan, NearbyRooms, Neighbours
from peer.protocol import events
from peer.room import names
from peer.tasks import Tasks, at_most

SNAPSHOT_SECONDS = 3
ROOMS_POLL_SECONDS = 10
GO_OFFLINE_SECONDS = 0.5


class LobbyClient:
    def __init__(
        self,
        account: Account,
        directory: Directory | None,
        emit: Callable[[events.Event], None],
        *,
        shown: bool,
    ) -> None:
        """A player who came only to host or join is present, but is not `shown` the lobby."""
        self._account, self._directory, self._emit, self._shown = account, directory, emit, shown
        self.inbox = Inbox(account.mutes, emit)
        self.ready = asyncio.Event()
        """The first news is in, so a snapshot would be whole."""
        self._roster = Roster(has_directory=directory is not None)
        self._state: contract.Activity = "idle"
        self._state_changed = asyncio.Event()
        self._token: str | None = None
        self._directory_answered = asyncio.Event()
        self._following = Tasks()
        self._neighbours: Neighbours | None = None
        self._nearby: NearbyRooms | None = None

    def watch_lan(self, lan: Lan) -> None:
        self._neighbours = lan.meet_neighbours(self._emit_news, self._on_lan_invitation)
        self._nearby = lan.watch_rooms(self._emit_news)

    async def follow(self) -> None:
        """Start, or start again as whoever the player now is."""
        self._appear_on_lan()
        token, directory = self._account.token(), self._directory
        if self._following and token == self._token:
            return
        await self._stop_following()
        self._token, self._roster = token, Roster(has_directory=directory is not None)
        self.ready.clear()
        self._directory_answered.clear()
        if directory and token:
            self._following.start(self._read_feed(directory, token))
            self._following.start(self._report_presence(directory, token))
        elif directory and self._shown:
            self._following.start(self._poll_rooms(directory))
        else:
            self._directory_answered.set()
        self._following.start(self._await_first_news())

    def set_state(self, state: contract.Activity) -> None:
        if state != self._state:
            self._state = state
            self._state_changed.set()
            self._appear_on_lan()

    def show_again(self) -> None:
        self._roster.told = None
        self._emit_news()

    async def chat(self, text: str) -> None:
        await self.ready.wait()
        message = contract.ChatRequest(secrets.token_hex(8), text)
        await self._account.ask("Lobby chat", lambda at, token: at.chat(token, message), RESTART_SECONDS)

    def mute(self, user: str, *, muted: bool) -> None:
        user = names.tidy(user)
        self._account.mutes.set(user, muted=muted)
        self.inbox.drop_muted()
        remark = f"{user} is muted." if muted else f"{user} is no longer muted."
        self._emit(events.Status("mute", remark, done=True))

    async def close(self) -> None:
        self.inbox.close()
        parts = (self._neighbours, self._nearby)
        await asyncio.gather(self._stop_following(), *(part.close() for part in parts if part))

    async def _stop_following(self) -> None:
        await self._following.close()
        if self._token and self._directory:
            with suppress(Failure):  # Then the lease runs out.
                await at_most(GO_OFFLINE_SECONDS, self._directory.go_offline(self._token))

    async def _await_first_news(self) -> None:
        await asyncio.sleep(LISTEN_SECONDS if self._nearby else 0)
        await at_most(SNAPSHOT_SECONDS, self._directory_answered.wait())
        self.ready.set()
        self._emit_news()

    async def _read_feed(self, directory: Directory, token: str) -> None:
        try:
            async for event in directory.lobby(token, lambda: self._state, self._on_outage):
                if isinstance(event, contract.ChatNotice):
                    if event.sender not in self._account.mutes:
                        self._emit(events.LobbyChat(event.sender, event.text))
                elif isinstance(event, contract.InvitationNotice):
                    self.inbox.receive(event, verified=True)
                else:
                    self._roster.apply(event)
                    if not self._directory_answered.is_set():
                        self._directory_answered.set()
                        self._roster.told = None
                        self.ready.set()
                    self._emit_news()
        except Failure as failure:
            if not self._account.busy:
                await self._lose_login(failure)

    async def _lose_login(self, failure: Failure) -> None:
        if failure.code == "not_logged_in":
            self._account.forget()
            message = "The directory no longer knows your login. Log in again; if it lost its data, register."
            self._emit(events.Error(failure.code, message, "login"))
            if self._shown:
                self._emit(self._account.profile)
            await self.follow()
        else:
            self._emit(events.Error(failure.code, failure.message, "login"))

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
        """A player without an account has no feed, and so asks for the public rooms now and then."""
        while True:
            if self._state == "idle":
                with suppress(Failure):
                    self._roster.list_rooms(await directory.open_rooms())
                    self._emit_news()
            self._directory_answered.set()
            await asyncio.sleep(ROOMS_POLL_SECONDS)

    def _on_outage(self, failure: Failure | None) -> None:
        if self._shown:
            message = "Waiting for the directory." if failure else "The directory is back."
            self._emit(events.Status("lobby", message, done=failure is None))

    def _emit_news(self) -> None:
        if not self.ready.is_set():
            return
        if self._neighbours and self._nearby:
            self._roster.nearby_users, self._roster.nearby_rooms = self._neighbours.users, self._nearby.rooms
        for news in self._roster.news():
            if self._shown or isinstance(news, events.Notice):
                self._emit(news)

    def _appear_on_lan(self) -> None:
        if self._neighbours:
            self._neighbours.appear_as(self._account.profile.name, self._state)

    def _on_lan_invitation(self, invitation: contract.InvitationNotice) -> None:
        if self._state != "idle":
            raise Failure("user_busy", "That player is in another room.")
        self.inbox.receive(invitation, verified=False)
