"""What a member does without a host, as named states. `docs/code.md` draws them."""

import logging
from enum import Enum, auto
from random import Random
from typing import TYPE_CHECKING

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import SEAT_HELD_SECONDS
from peer.room.member import Member

if TYPE_CHECKING:
    from peer.room.room import HostedRoom

# The heir first tries the host again, in case only the connection was lost.
HEIR_WAIT_SECONDS = 1
# How long a former host gives its successor to appear, and a leaving member the room to come back.
HANDOVER_WAIT_SECONDS = 6
# How long to hold out for a host that knows all that this member has seen.
STALE_HOST_SECONDS = 30
# One host that does not know our seat may be a stale one. If no other turns up, the seat is gone.
UNKNOWN_SEAT_SECONDS = 4
RETRY_SECONDS = 0.2

LOST = events.Left("lost", "The host did not come back, and nobody took over.")

log = logging.getLogger(__name__)


class Stage(Enum):
    HOLDING_OUT = auto()
    """It looks for a host that knows all that it has seen."""
    SEEKING_ANY = auto()
    """It looks for any host of the room."""
    REJOINING = auto()
    """The host that it finds never gave it a seat, so it asks for a new one, by the code."""
    TAKING_OVER = auto()
    LEAVING = auto()
    GIVING_UP = auto()

    @property
    def searching(self) -> bool:
        return self in (Stage.HOLDING_OUT, Stage.SEEKING_ANY, Stage.REJOINING)


class Reconnection:
    """From the loss of a host until the next seat, or the end."""

    def __init__(self, member: Member, now: float) -> None:
        assert member.seated
        self._member, self._seated, self._lost_at = member, member.seated, now
        self._unknown_since: float | None = None
        self._must_watch = False
        self._turned_away: events.Left | None = None
        self._explained: set[str] = set()

    def explain(self, cause: Failure | None) -> list[events.Status]:
        why = "The host is changing." if self._member.moving else "Lost the connection to the host."
        why = cause.message if cause and cause.code.startswith("relay_") else why
        return [events.Status("reconnecting", f"{why} Reconnecting."), *self._quota_notice(cause)]

    def stage(self, now: float) -> Stage:
        member, adrift = self._member, now - self._lost_at
        copy, moving, queue = member.copy, member.moving, member.queue
        if self._turned_away:
            return Stage.GIVING_UP
        if copy and moving and moving.to == self._seated.seat:
            return Stage.TAKING_OVER
        # An heir who is leaving has the only copy, so it first hosts, and hands on to whoever is left.
        others = copy and sum(seat.role == "player" and seat is not copy.host for seat in copy.seats) > 1
        if commands.Leave() in queue and not others:
            nothing_to_finish = queue[0] == commands.Leave() and not moving
            if nothing_to_finish or adrift > HANDOVER_WAIT_SECONDS:
                return Stage.LEAVING
        if copy and adrift > (HANDOVER_WAIT_SECONDS if moving else HEIR_WAIT_SECONDS):
            return Stage.TAKING_OVER
        if adrift > SEAT_HELD_SECONDS:
            return Stage.GIVING_UP
        if self._unknown_since is not None and now - self._unknown_since >= UNKNOWN_SEAT_SECONDS:
            return Stage.REJOINING
        return Stage.HOLDING_OUT if adrift < STALE_HOST_SECONDS else Stage.SEEKING_ANY

    def credential(self, now: float) -> tuple[str | None, str]:
        """The claim and the password for the next search."""
        seated = self._seated
        return (
            (None, seated.code.secret) if self.stage(now) is Stage.REJOINING else (seated.seat, seated.token)
        )

    def greeting(self, now: float) -> messages.Greeting:
        enter, ready = self._member.greeting()
        seen = enter.seen if self.stage(now) is Stage.HOLDING_OUT else None
        return replace(enter, seen=seen, watch=enter.watch or self._must_watch), ready

    def hear_refusal(self, failure: Failure, claim: str | None, now: float) -> list[events.Status]:
        """A search that showed `claim` has ended without a seat."""
        code = failure.code
        log.debug("No seat while %s: %s", self.stage(now).name, code)
        if code == "unknown_seat":
            self._unknown_since = now if self._unknown_since is None else self._unknown_since
        elif claim is None and code in ("room_started", "room_full") and not self._must_watch:
            self._must_watch = True
        elif code in ("kicked", "room_full", "room_locked", "wrong_code"):
            self._turned_away = events.Left("kicked" if code == "kicked" else "lost", failure.message)
        else:
            self._unknown_since = None
        if not code.startswith("relay_") or code in self._explained:
            return []
        notices = [
            events.Status("reconnecting", f"{failure.message} Still trying."),
            *self._quota_notice(failure),
        ]
        self._explained.add(code)
        return notices

    def farewell(self, now: float) -> events.Left:
        """Why the stay ends, in a stage that neither searches nor takes over."""
        return events.Left("left") if self.stage(now) is Stage.LEAVING else self._turned_away or LOST

    def take_over(self, random: Random, now: float) -> "HostedRoom":
        from peer.room import succession  # The host's rules take 8 ms, and few guests need them.

        member = self._member
        assert member.copy
        member.seen, member.copy.key = None, member.key
        return succession.take_over(member.copy, self._seated.seat, member.moving, random, now)

    def _quota_notice(self, failure: Failure | None) -> list[events.Status]:
        if not failure or not failure.code.startswith("relay_quota") or failure.code in self._explained:
            return []
        self._explained.add(failure.code)
        return [events.Status("relay_quota", failure.message, done=True)]
