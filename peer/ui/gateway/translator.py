"""Translates for one classic client: its requests become commands, and events become messages to it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from zlib import crc32

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.gateway import classic
from peer.ui.gateway.classic import ClassicReply, RequestRefused
from peer.ui.player import PlayerHandle
from peer.ui.view import RoomView, View

GAME = "tictactoe"
REQUEST_SECONDS = 120
"""This is long enough for a sleeping directory to wake."""
ABSENCE_SECONDS = 120
"""The client cannot quit in the middle of a match, so it waits no longer than this for its opponent."""

_CONNECTION_WAITS = {"reconnecting", "room_paused", "takeover"}

_CLASSIC_WORDS = {
    "name_taken": "Username already exists.",
    "wrong_password": "Invalid username or password.",
    "user_offline": "User is not online.",
    "user_unknown": "User is not online.",
    "not_your_turn": "Not your turn.",
    "bad_answer": "Invalid move.",
    "no_match": "Invalid move.",
}


class ClassicTranslator:
    def __init__(self, player: PlayerHandle, push: Callable[[ClassicReply], None]) -> None:
        self._player = player
        self._push = push
        self._view = View()
        self._news = asyncio.Event()
        self._game_id: int | None = None
        """It is set while the client believes that it is in a game."""
        self._ended_game_id: int | None = None
        self._marks_shown: list[str] | None = None
        """This is the last board that the client was sent, which it keeps from one match to the next."""
        self._last_automatic: commands.AnyCommand | None = None
        self._inviting = False

    async def follow(self) -> None:
        """Take in the player's events until they end."""
        async for event in self._player.events():
            self._view.fold(event)
            await self._react(event)
            await self._start_or_leave()
            self._news.set()

    async def limit_absences(self) -> None:
        """Tell the client at once when its opponent is gone, and end the match if they stay away."""
        while True:
            await self._whenever(lambda: self._opponent_is_away)
            self._push(
                classic.error("Your opponent is cut off. The game ends unless they are back in two minutes.")
            )
            try:
                async with asyncio.timeout(ABSENCE_SECONDS):
                    await self._whenever(lambda: not self._opponent_is_away)
            except TimeoutError:
                self._end_game("Your opponent did not come back.")
                await self._send_once(commands.Leave())

    async def handle(self, request: classic.AnyRequest) -> ClassicReply | None:
        """Carry out one request to its end. Raises RequestRefused."""
        await self._until(lambda: self._view.profile)
        match request:
            case classic.RegisterRequest():
                return await self._register(request)
            case classic.LoginRequest():
                return await self._log_in(request)
            case _ if self._name is None:
                raise RequestRefused("User not logged in.")
            case classic.LogoutRequest():
                await self._log_out()
                return classic.success("Logged out successfully.")
            case classic.ListUsersRequest():
                return {"action": "list_users", "users": list(dict.fromkeys([self._name, *self._online]))}
            case classic.InviteRequest():
                return await self._invite(request.to_user)
            case classic.AcceptInviteRequest():
                await self._accept(request.from_user)
            case classic.MakeMoveRequest():
                await self._move(request)
            case classic.QuitGameRequest():
                return await self._quit(request.game_id)
        return None

    @property
    def _name(self) -> str | None:
        return self._view.profile.name if self._view.profile and self._view.profile.logged_in else None

    @property
    def _online(self) -> list[str]:
        return [user.name for user in self._view.lobby.users.values() if user.verified]

    @property
    def _opponent_is_away(self) -> bool:
        if not (self._game_id and (room := self._view.room) and room.state):
            return False
        is_away = any(name in room.state.players for name in room.state.away)
        return is_away or not _CONNECTION_WAITS.isdisjoint(self._view.waits)

    # Requests

    async def _register(self, request: classic.RegisterRequest) -> ClassicReply:
        await self._log_out()
        await self._carry_out(commands.Register(request.username, request.password))
        await self._log_out()  # To this client, logging in is a step of its own.
        return classic.success("User registered successfully.")

    async def _log_in(self, request: classic.LoginRequest) -> ClassicReply:
        await self._log_out()
        await self._carry_out(commands.Login(request.username, request.password))
        await self._until(lambda: self._online)  # The client may list the users next.
        return classic.logged_in(self._name or request.username)

    async def _log_out(self) -> None:
        await self._leave()
        if self._name:
            await self._carry_out(commands.Logout())

    async def _invite(self, user: str) -> ClassicReply:
        await self._require_idle()
        self._inviting = True
        try:
            await self._carry_out(commands.Invite(user))
        finally:
            self._inviting = False
            await self._start_or_leave()
        return classic.success("Invitation sent.")

    async def _accept(self, sender: str) -> None:
        await self._require_idle()
        held = [each for each in self._view.lobby.invitations.values() if each.sender == sender]
        if not held:
            raise RequestRefused(
                "That user has not invited you." if sender in self._online else "User is not online."
            )
        await self._leave()
        await self._carry_out(commands.Accept(held[-1].id))

    async def _move(self, request: classic.MakeMoveRequest) -> None:
        room = self._view.room
        if request.game_id != self._game_id or not room or not room.state:
            raise RequestRefused("Invalid move.")
        marks = _marks(room)
        if room.state.players["XO".index(_turn(marks)) :][:1] != [room.you]:
            raise RequestRefused("Not your turn.")
        if request.move_index not in range(len(marks)) or marks[request.move_index] != " ":
            raise RequestRefused("Invalid move.")
        await self._until(lambda: room.ask or not self._game_id)
        await self._carry_out(commands.Answer(divmod(request.move_index, 3)))

    async def _quit(self, game_id: int) -> ClassicReply:
        if game_id == self._game_id:
            await self._leave()
        elif game_id != self._ended_game_id:
            raise RequestRefused("You are not in that game.")
        return classic.success("Game ended.")

    async def _require_idle(self) -> None:
        if self._game_id:
            raise RequestRefused("You are in a game.")
        if isinstance(self._last_automatic, commands.Leave):
            await self._until(lambda: not self._view.room)

    async def _leave(self) -> None:
        self._game_id = None
        if self._view.room:
            await self._send_once(commands.Leave())
            await self._until(lambda: not self._view.room)

    async def _carry_out(self, command: commands.AnyCommand) -> None:
        self._view.sent(command)
        async with _time_limit():
            error = await (await self._player.send(command))
        if error:
            raise RequestRefused(_CLASSIC_WORDS.get(error.code, error.message))

    async def _until(self, condition: Callable[[], object]) -> None:
        async with _time_limit():
            await self._whenever(condition)

    async def _whenever(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._news.clear()
            await self._news.wait()

    # Events

    async def _react(self, event: events.Event) -> None:
        room = self._view.room
        match event:
            case events.Invitation() if self._name and event.game == GAME:
                self._push({"action": "invite", "from_user": event.sender})
            case events.Invitation():
                await self._player.send(commands.Decline(event.id))
            case events.InvitationEnded(user=str()) if (
                event.reason in ("declined", "expired") and not self._game_id
            ):
                self._push(classic.error(wording.narrate(event, self._view)[0].text))
            case events.Room(phase="playing") if (
                room and event.game == GAME and self._can_announce_start(room)
            ):
                self._game_id = crc32(room.code.encode()) % 999_999 + 1
                self._push({"action": "start_game", "game_id": self._game_id, "turn": "X"})
                if self._marks_shown:
                    self._show([" "] * 9)
            case events.Show() if room and self._game_id and set(marks := _marks(room)) != {" "}:
                self._show(marks)
            case events.Over() if self._game_id:
                self._end_game(None if event.reason == "finished" else wording.outcome(event, room))
            case events.Left():
                self._last_automatic = None
                self._end_game(None if event.reason == "left" else wording.farewell(event))

    def _show(self, marks: list[str]) -> None:
        self._marks_shown = marks
        self._push({"action": "update_game", "game_state": marks, "turn": _turn(marks)})

    def _end_game(self, problem: str | None) -> None:
        if problem:
            self._push(classic.error(problem))
            # The client disables Quit on an unfinished board. Only a login takes it back to its menu.
            if self._game_id and self._marks_shown and self._name:
                self._push(classic.logged_in(self._name))
        self._ended_game_id, self._game_id = self._game_id or self._ended_game_id, None

    def _can_announce_start(self, room: RoomView) -> bool:
        return room.playing and not self._game_id and not isinstance(self._last_automatic, commands.Leave)

    async def _start_or_leave(self) -> None:
        """The client knows nothing of rooms, so start its match, and leave once none is to come."""
        room = self._view.room
        if not room or not (state := room.state):
            return
        alone = len(state.players) < 2 and not state.invited and not self._inviting
        if room.result or alone or state.game != GAME:
            await self._send_once(commands.Leave())
        elif room.hosting and len(state.players) == 2:
            await self._send_once(commands.Start())

    async def _send_once(self, command: commands.AnyCommand) -> None:
        if self._last_automatic not in (command, commands.Leave()):
            self._last_automatic = command
            await self._player.send(command)


@asynccontextmanager
async def _time_limit() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(REQUEST_SECONDS):
            yield
    except TimeoutError:
        raise RequestRefused("That took too long. Try again.") from None


def _marks(room: RoomView) -> list[str]:
    """Return nine marks, row by row, whatever the host sent."""
    texts = [text for row in (room.board and room.board.grid) or () for text in row]
    return [text if text in ("X", "O") else " " for text in (texts + [" "] * 9)[:9]]


def _turn(marks: list[str]) -> str:
    return "O" if marks.count("X") > marks.count("O") else "X"
