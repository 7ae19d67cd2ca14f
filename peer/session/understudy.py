"""Keeps a guest fit to take over: its ports reserved, and its sandbox built and in step with the match."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from games.script import Script
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import NO_GAME
from peer.room.member import Member
from peer.session import referee
from peer.session.context import Context
from peer.session.paths.standby import Standby
from peer.tasks import Tasks

# Looking for the sandbox takes 4 ms of imports, which must not hold up the code or the seat being shown.
FIRST_EVENTS_SECONDS = 0.05


class Understudy:
    def __init__(self, context: Context, member: Member, on_change: Callable[[], None]) -> None:
        """`on_change` is told when `readiness` may have changed."""
        self._context, self._member, self._on_change = context, member, on_change
        self._referee = referee.Referee(context.home.cache)
        self._standby: Standby | None = None
        self._built = self._failed = False
        self._needed = asyncio.Event()
        self._tasks = Tasks()
        self._tasks.start(self._build_sandbox())

    @property
    def readiness(self) -> messages.Ready:
        private = self._member.seated and self._member.seated.code.secret
        return self._member.ready(
            sandbox=self._built and not self._failed,
            lan_only=self._context.settings.lan_only,
            address=self._standby.address if self._standby and private else None,
        )

    def stand_by(self) -> None:
        with suppress(Failure):  # A guest with no port to spare is still a guest.
            self._standby = self._standby or Standby(self._context.settings)

    def keep_up(self) -> None:
        """The member's copy of the room may have come, grown or gone."""
        copy = self._member.copy
        if copy and copy.script != NO_GAME:
            self._needed.set()
        if copy and copy.match:
            if self._built:
                self._referee.follow(copy.script, copy.match.log, self._report)
        elif copy:
            self._referee.stop()
            if self._failed:
                self._failed = False
                self._on_change()
        else:
            self._referee.close()

    def hand_over(self, script: Script) -> tuple[referee.Referee, Standby | None]:
        """To this peer's own host, which closes them."""
        if script != NO_GAME:
            self._needed.set()
        handed = self._referee, self._standby
        self._referee, self._standby = referee.Referee(self._context.home.cache), None
        return handed

    async def close(self) -> None:
        self._referee.close()
        if self._standby:
            self._standby.close()
        await self._tasks.close()

    async def _build_sandbox(self) -> None:
        """Only a host or an heir needs one, so nobody else pays for building it."""
        await asyncio.sleep(FIRST_EVENTS_SECONDS)
        if not await referee.is_built(self._context):
            await self._needed.wait()
            if not await referee.build(self._context):
                return
        self._built = True
        self._on_change()
        self.keep_up()

    def _report(self, cause: str) -> None:
        self._failed = True
        self._on_change()
        warning = f"If the host were lost, this machine could not carry the match on. {cause}"
        self._context.emit(events.Status("sandbox", warning, done=True))
