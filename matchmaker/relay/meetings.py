"""A relayed connection, from the two passes that arrange it to the copying between its ends.

A guest asks for a meeting, and it and the host each get a pass. Passes are signed, so any instance can check
what another one granted. Both then open a WebSocket to one instance, which pairs them.
"""

import itertools
import logging
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import gevent
import itsdangerous

from matchmaker.contract import RELAY_REFUSED, RELAY_WARNINGS, QuotaWarning, RelayPass
from matchmaker.errors import Refusal
from matchmaker.relay.quota import Quota
from matchmaker.relay.websocket import RelayEnd

PASS_SECONDS = 30

MAX_MEETINGS = 1000
MAX_MEETINGS_PER_PAYER = 256
"""In a takeover, every member of a full room may be at the old host, and also trying both slots."""
MAX_EARLY_BYTES = 16 * 1024
ARRIVAL_SECONDS = 15
DRAIN_SECONDS = 2

log = logging.getLogger(__name__)


class Grant(NamedTuple):
    meeting: str
    side: str
    payer: str
    """The traffic counts against the guest's quota, so that nobody can spend a host's."""
    share: bool
    """It is for a shared port, and counts against that budget."""


class Passes:
    def __init__(self, secret: str, relays: Sequence[str]) -> None:
        self._signer = itsdangerous.URLSafeTimedSerializer(secret, salt="relay pass 1")
        # Relays are taken in turn, so that a guest who could not reach one is sent to another.
        self._relays = itertools.cycle(relays)

    def issue(self, payer: str, *, share: bool) -> tuple[RelayPass, RelayPass]:
        """Return the guest's pass and the host's."""
        url, meeting = next(self._relays), secrets.token_urlsafe(12)
        guest, host = (
            RelayPass(url, self._signer.dumps(Grant(meeting, side, payer, share)))
            for side in ("guest", "host")
        )
        return guest, host

    def check(self, token: str) -> Grant:
        try:
            return Grant(*self._signer.loads(token, max_age=PASS_SECONDS))
        except itsdangerous.BadData:
            raise Refusal("bad_pass", "This pass is not valid, or has expired. Ask for another.") from None


class Meeting:
    def __init__(self, payer: str, quota: Quota) -> None:
        self.payer = payer
        self.ends: dict[str, RelayEnd] = {}
        self.ended = False
        self._quota = quota
        self._carried = 0
        self._warned: set[str] = set()
        self._early = b""
        """The first end sent this while it was alone. It is read early, so that its leaving is noticed."""
        self._waited = threading.Event()
        """This is set once the second end has been sent those early bytes, or the meeting has ended."""
        self._deadline = gevent.spawn_later(ARRIVAL_SECONDS, self._end, "relay_no_answer")

    def attend(self, side: str, own: RelayEnd) -> None:
        """Copy what this end sends to the other, until either stops."""
        self.ends[side] = own
        try:
            if len(self.ends) == 2:
                self._deadline.kill(block=False)
                while self._early:
                    early, self._early = self._early, b""
                    own.send(early)
                self._waited.set()
            self._end(self._copy(own))
        except TimeoutError:
            self._end("relay_stalled")
        except OSError:
            self._end(None)

    def _copy(self, own: RelayEnd) -> str | None:
        while not self.ended and (received := own.receive()):
            payload, size = received
            if spent := self._charge(size):
                return spent
            if not self._waited.is_set() and len(self._early) < MAX_EARLY_BYTES:
                self._early += payload
            elif payload:
                self._waited.wait()
                for other in self.ends.values():
                    if other is not own:
                        other.send(payload)
        return None

    def _charge(self, size: int) -> str | None:
        """Warn both ends of each quota that is nearly spent, and return the code of one that is."""
        self._carried += size
        self._quota.charge(self.payer, size)
        for usage in self._quota.usage(self.payer, self._carried):
            if usage.spent:
                return usage.code
            if usage.nearly_spent and usage.code not in self._warned and len(self.ends) == 2:
                self._warned.add(usage.code)
                for end in self.ends.values():
                    end.notify(QuotaWarning(usage.code, RELAY_WARNINGS[usage.code], usage.limit - usage.used))
        return None

    def _end(self, reason: str | None) -> None:
        if self.ended:
            return
        self.ended = True
        self._waited.set()
        log.info("A relayed connection ended after %d bytes: %s", self._carried, reason or "closed")
        code_and_reason = (RELAY_REFUSED, reason) if reason else ()
        # Both are closed at once, so an end that is not reading cannot keep the other from being told.
        gevent.joinall([gevent.spawn(end.close, *code_and_reason) for end in self.ends.values()])
        self._quota.flush()


class Meetings:
    def __init__(self, quota: Quota) -> None:
        self.quota = quota
        self._open: dict[str, Meeting] = {}
        self._over: set[str] = set()
        """These meetings have ended while their passes are still good. A latecomer is not kept waiting."""

    def serve(self, grant: Grant, end: RelayEnd) -> None:
        end.accept()
        if grant.meeting in self._over:
            end.close(RELAY_REFUSED, "relay_no_answer")
        elif meeting := self._admit(grant):
            try:
                meeting.attend(grant.side, end)
            finally:
                if self._open.pop(grant.meeting, None):
                    self._over.add(grant.meeting)
                    gevent.spawn_later(PASS_SECONDS + 1, self._over.discard, grant.meeting)
        else:
            end.close(RELAY_REFUSED, "relay_busy")
        # Closing a socket with unread data resets it, which could destroy the reason before it is read.
        with suppress(OSError), gevent.Timeout(DRAIN_SECONDS, TimeoutError):
            while end.receive():
                gevent.sleep(0.001)  # With 0, other sockets would wait for the whole of a turn.

    def _admit(self, grant: Grant) -> Meeting | None:
        if meeting := self._open.get(grant.meeting):
            return None if grant.side in meeting.ends or meeting.ended else meeting
        own = sum(meeting.payer == grant.payer for meeting in self._open.values() if not meeting.ended)
        if len(self._open) >= MAX_MEETINGS or own >= MAX_MEETINGS_PER_PAYER:
            return None
        self._open[grant.meeting] = Meeting(grant.payer, self.quota)
        return self._open[grant.meeting]
