"""A member's rules from the loss of a host until its next seat: where to look, and when to stop or take over.

The page has the same rules in JavaScript, and shared transcripts hold the two to the same behaviour.
"""

import logging
from enum import Enum, auto
from random import Random

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.claims import Claim, CodeClaim, SeatClaim
from peer.protocol.state import seat_held_seconds
from peer.room import failover
from peer.room.guest import Member
from peer.room.model import HostedRoom, HostSetup

# The heir first tries the host again, in case only the connection was lost.
HEIR_WAIT_SECONDS = 0.5
# How long a former host gives its successor to appear, and a leaving member the room to come back.
HANDOVER_WAIT_SECONDS = 6
# How long to hold out for a host that knows all that this member has seen.
STALE_HOST_SECONDS = 30
# One host that does not know our seat may be a stale one. If no other turns up, the seat is gone.
UNKNOWN_SEAT_SECONDS = 4
# Each search by the code gives whoever answers some guesses at its secret, which no host counts.
MAX_CODE_SEARCHES = 5
RETRY_SECONDS = 0.2
# A host that has paused, or been gone for long, may be a while yet.
SLOW_RETRY_SECONDS = 2

LOST = events.Left("lost", "The host did not come back, and nobody took over.")

log = logging.getLogger(__name__)


class GuestState(Enum):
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
        return self in (GuestState.HOLDING_OUT, GuestState.SEEKING_ANY, GuestState.REJOINING)


class Reconnection:
    """What a member does from the loss of a host until its next seat, or the end of its stay."""

    def __init__(self, member: Member, now: float) -> None:
        assert member.seated
        self._member, self._seated, self._lost_at = member, member.seated, now
        self._unknown_since: float | None = None
        self._must_watch = False
        self._code_searches = 0
        self._turned_away: events.Left | None = None
        self._explained: set[str] = set()

    def explain(self, cause: Failure | None) -> list[events.Status]:
        if self._member.host_paused:
            return self._say_paused()
        if cause and cause.code.startswith("relay_"):
            why = cause.message
        elif self._member.moving:
            why = "The host is changing."
        else:
            why = "Lost the connection to the host."
        return [events.Status("reconnecting", f"{why} Reconnecting."), *self._say_quota(cause)]

    def state(self, now: float) -> GuestState:
        member, seconds_lost = self._member, now - self._lost_at
        copy, moving, queue = member.copy, member.moving, member.queue
        if self._turned_away:
            return GuestState.GIVING_UP
        if copy and moving and moving.to == self._seated.seat:
            return GuestState.TAKING_OVER
        if any(isinstance(command, commands.Leave) for command in queue) and not self._others_need_copy():
            nothing_to_finish = isinstance(queue[0], commands.Leave) and not moving
            if nothing_to_finish or seconds_lost > HANDOVER_WAIT_SECONDS:
                return GuestState.LEAVING
        if copy and seconds_lost > (HANDOVER_WAIT_SECONDS if moving else HEIR_WAIT_SECONDS):
            return GuestState.TAKING_OVER
        if seconds_lost > seat_held_seconds(self._seated.code):
            return GuestState.GIVING_UP
        if self._unknown_since is not None and now - self._unknown_since >= UNKNOWN_SEAT_SECONDS:
            return GuestState.REJOINING
        return GuestState.HOLDING_OUT if seconds_lost < STALE_HOST_SECONDS else GuestState.SEEKING_ANY

    def credential(self, now: float) -> tuple[Claim, str]:
        """The claim and the password for the next search."""
        if self.state(now) is GuestState.REJOINING:
            return CodeClaim(), self._seated.code.secret
        return SeatClaim(self._seated.seat), self._seated.token or ""

    def retry_seconds(self, now: float) -> float:
        is_slow = self._member.host_paused or now - self._lost_at > STALE_HOST_SECONDS
        return SLOW_RETRY_SECONDS if is_slow else RETRY_SECONDS

    def greeting(self, now: float) -> messages.Greeting:
        enter, ready = self._member.greeting()
        seen = enter.seen if self.state(now) is GuestState.HOLDING_OUT else None
        return replace(enter, seen=seen, watch=enter.watch or self._must_watch), ready

    def hear_refusal(self, failure: Failure, claim: Claim, now: float) -> list[events.Status]:
        """A search that showed `claim` has ended without a seat. Return what the player is to be told."""
        code = failure.code
        log.debug("No seat while %s: %s", self.state(now).name, code)
        self._note_refusal(failure, now, by_code=claim == CodeClaim())
        if code == "room_paused":
            return self._say_paused()
        if not code.startswith("relay_") or code in self._explained:
            return []
        notices = [
            events.Status("reconnecting", f"{failure.message} Still trying."),
            *self._say_quota(failure),
        ]
        self._explained.add(code)
        return notices

    def farewell(self, now: float) -> events.Left:
        """Why the stay ends, in a state that neither searches nor takes over."""
        return events.Left("left") if self.state(now) is GuestState.LEAVING else self._turned_away or LOST

    def take_over(self, setup: HostSetup, random: Random, now: float) -> HostedRoom:
        member, copy = self._member, self._member.copy
        assert copy
        member.seen, copy.state.key = None, member.key
        return failover.take_over(copy, self._seated.seat, member.moving, setup, random, now)

    def _others_need_copy(self) -> bool:
        """An heir who is leaving has the only copy. If other players remain, it first takes over."""
        if not (copy := self._member.copy):
            return False
        guests = [seat for seat in copy.state.seats if seat.role == "player" and seat is not copy.state.host]
        return len(guests) > 1

    def _note_refusal(self, failure: Failure, now: float, *, by_code: bool) -> None:
        code = failure.code
        if by_code:
            self._code_searches += 1
        if self._code_searches >= MAX_CODE_SEARCHES:
            self._turned_away = LOST
        elif code == "unknown_seat":
            if self._unknown_since is None:
                self._unknown_since = now
        elif by_code and code in ("room_started", "room_full") and not self._must_watch:
            self._must_watch = True
        elif code == "kicked":
            self._turned_away = events.Left("kicked", failure.message)
        elif code == "room_full" or (by_code and code in ("room_locked", "wrong_code")):
            self._turned_away = events.Left("lost", failure.message)
        else:
            self._unknown_since = None

    def _say_paused(self) -> list[events.Status]:
        if "room_paused" in self._explained:
            return []
        self._explained.add("room_paused")
        return [
            events.Status("room_paused", "The host has paused the room. Your seat is held until it is back.")
        ]

    def _say_quota(self, failure: Failure | None) -> list[events.Status]:
        if not failure or not failure.code.startswith("relay_quota") or failure.code in self._explained:
            return []
        self._explained.add(failure.code)
        return [quota_notice(failure)]


def quota_notice(warning: Failure) -> events.Status:
    return events.Status("relay_quota", warning.message, done=True)
