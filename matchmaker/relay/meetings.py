"""Pairs the two ends that hold passes for one meeting, and copies between them."""

import logging
import threading
from contextlib import suppress

import gevent

from matchmaker.contract import RELAY_REFUSED, RELAY_WARNINGS, QuotaWarning
from matchmaker.relay.passes import PASS_SECONDS, Grant
from matchmaker.relay.quota import Quota
from matchmaker.relay.websocket import WebSocket

MAX_MEETINGS = 1000
MAX_MEETINGS_PER_PAYER = 256
"""In a takeover, each of a room's 64 may be at the old host, and trying both slots of the listing."""
MAX_EARLY_BYTES = 16 * 1024
ARRIVAL_SECONDS = 15
FAREWELL_SECONDS = 2

log = logging.getLogger(__name__)


class Meeting:
    def __init__(self, payer: str, quota: Quota) -> None:
        self.payer = payer
        self.ends: dict[str, WebSocket] = {}
        self.ended = False
        self._quota = quota
        self._carried = 0
        self._warned: set[str] = set()
        self._early = b""
        """What the first end sent while it was alone. It is read, so that its leaving is noticed."""
        self._waited = threading.Event()
        """Set once the second end has come and been sent all that, or the meeting has ended."""
        self._deadline = gevent.spawn_later(ARRIVAL_SECONDS, self._end, "relay_no_answer")

    def attend(self, side: str, own: WebSocket) -> None:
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

    def _copy(self, own: WebSocket) -> str | None:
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
        """Warns both ends of each quota that is nearly spent, and returns the code of one that is."""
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
        farewell = (RELAY_REFUSED, reason) if reason else ()
        # At the same time, because an end that is not reading must not keep the other from being told.
        gevent.joinall([gevent.spawn(end.close, *farewell) for end in self.ends.values()])
        self._quota.flush()


class Meetings:
    def __init__(self, quota: Quota) -> None:
        self.quota = quota
        self._open: dict[str, Meeting] = {}
        self._over: set[str] = set()
        """Those whose passes may still be good. Whoever comes late to one is not kept waiting."""

    def serve(self, grant: Grant, end: WebSocket) -> None:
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
        with suppress(OSError), gevent.Timeout(FAREWELL_SECONDS, TimeoutError):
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
