"""Keeps a guest fit to take over: its ports reserved, and its sandbox built and known to start."""

import asyncio
from collections.abc import Callable

from games.script import GameError, Script
from peer.network import HeirPorts
from peer.protocol import events, messages
from peer.protocol.state import NO_GAME
from peer.room.guest import Member
from peer.session import match_runner
from peer.session.context import Context
from peer.tasks import Tasks


class Standby:
    def __init__(self, context: Context, member: Member, on_change: Callable[[], None]) -> None:
        """`on_change` is told when `readiness` may have changed."""
        self._context, self._member, self._on_change = context, member, on_change
        self._runner = match_runner.MatchRunner(context.platform.sandboxes)
        self._ports: HeirPorts | None = None
        self._built = self._failed = False
        self._tried: Script | None = None
        """The game that the sandbox was last started for."""
        self._needed = asyncio.Event()
        self._tasks = Tasks()
        self._tasks.start(self._build_sandbox())

    @property
    def readiness(self) -> messages.Ready:
        private = self._member.seated and self._member.seated.code.secret
        return self._member.ready(
            sandbox=self._built and not self._failed,
            lan_only=self._context.settings.lan_only,
            address=self._ports.address if self._ports and private else None,
        )

    def reserve_ports(self) -> None:
        self._ports = self._ports or self._context.network.reserve_heir_ports()

    def follow_copy(self) -> None:
        """The member's copy of the room may have come, changed or gone."""
        if not (copy := self._member.copy):
            self._tried = None
            self._runner.close()
        elif (script := copy.state.script) != NO_GAME:
            self._needed.set()
            if self._built and copy.state.match and script != self._tried:
                self._tried = script
                self._tasks.start(self._try_out(self._runner, script))

    def hand_over(self, script: Script) -> tuple[match_runner.MatchRunner, HeirPorts | None]:
        """Give the runner and the ports to this peer's own host, which closes them."""
        if script != NO_GAME:
            self._needed.set()
        handed, self._tried = (self._runner, self._ports), None
        self._runner, self._ports = match_runner.MatchRunner(self._context.platform.sandboxes), None
        return handed

    async def close(self) -> None:
        self._runner.close()
        if self._ports:
            self._ports.close()
        await self._tasks.close()

    async def _build_sandbox(self) -> None:
        """Only a host or an heir needs one, so nobody else pays for building it."""
        if not await match_runner.is_built(self._context):
            await self._needed.wait()
            if not await match_runner.build(self._context):
                return
        self._built = True
        self._on_change()
        self.follow_copy()

    async def _try_out(self, runner: match_runner.MatchRunner, script: Script) -> None:
        try:
            await runner.try_out(script)
            failure = None
        except GameError as error:
            failure = error
        if script is not self._tried:
            return  # The sandbox was closed or handed over meanwhile.
        if self._failed != (failure is not None):
            self._failed = failure is not None
            self._on_change()
        if failure:
            warning = f"If the host were lost, this machine could not carry the match on. {failure}"
            self._context.emit(events.Status("sandbox", warning, done=True))
