"""Pairs the two ends that hold passes for one meeting, and copies between them."""

import logging
import threading
from contextlib import suppress

import gevent

from matchmaker.contract import RELAY_REFUSED
from matchmaker.relay.passes import Grant
from matchmaker.relay.quota import Meter, Quota
from matchmaker.relay.websocket import WebSocket

MAX_MEETINGS = 1000
MAX_MEETINGS_PER_PAYER = 100
ARRIVAL_SECONDS = 15
FAREWELL_SECONDS = 2

log = logging.getLogger(__name__)


class Meeting:
    def __init__(self, payer: str, meter: Meter) -> None:
        self.payer = payer
        self.meter = meter
        self.ends: dict[str, WebSocket] = {}
        self.complete = threading.Event()
        self.ended = False

    def attend(self, side: str, own: WebSocket) -> None:
        """Copy what this end sends to the other, until either stops."""
        self.ends[side] = own
        if len(self.ends) == 2:
            self.complete.set()
        # Nothing is read until then, so what is sent early waits in the sender's own buffers.
        if not self.complete.wait(ARRIVAL_SECONDS):
            self._end("relay_no_answer")
            return
        (other,) = (end for end in self.ends.values() if end is not own)
        try:
            self._end(self._copy(own, other))
        except TimeoutError:
            self._end("relay_stalled")
        except OSError:
            self._end(None)

    def _copy(self, own: WebSocket, other: WebSocket) -> str | None:
        while not self.ended and (received := own.receive()):
            payload, size = received
            if overdrawn := self.meter.count(size):
                return overdrawn
            if payload:
                other.send(payload)
        return None

    def _end(self, reason: str | None) -> None:
        if self.ended:
            return
        self.ended = True
        log.info("A relayed connection ended after %d bytes: %s", self.meter.total, reason or "closed")
        farewell = (RELAY_REFUSED, reason) if reason else ()
        # At the same time, because an end that is not reading must not keep the other from being told.
        gevent.joinall([gevent.spawn(end.close, *farewell) for end in self.ends.values()])
        self.meter.settle()


class Meetings:
    def __init__(self, quota: Quota) -> None:
        self._quota = quota
        self._open: dict[str, Meeting] = {}

    def serve(self, grant: Grant, end: WebSocket) -> None:
        end.accept()
        if meeting := self._admit(grant):
            try:
                meeting.attend(grant.side, end)
            finally:
                if self._open.get(grant.meeting) is meeting:
                    del self._open[grant.meeting]
        else:
            end.close(RELAY_REFUSED, "relay_busy")
        # Closing a socket with unread data resets it, which could destroy the reason before it is read.
        with suppress(OSError), gevent.Timeout(FAREWELL_SECONDS, TimeoutError):
            while end.receive():
                gevent.sleep(0)

    def _admit(self, grant: Grant) -> Meeting | None:
        if meeting := self._open.get(grant.meeting):
            return None if grant.side in meeting.ends or meeting.ended else meeting
        own = sum(meeting.payer == grant.payer for meeting in self._open.values())
        if len(self._open) >= MAX_MEETINGS or own >= MAX_MEETINGS_PER_PAYER:
            return None
        self._open[grant.meeting] = Meeting(grant.payer, Meter(self._quota, grant.payer))
        return self._open[grant.meeting]
