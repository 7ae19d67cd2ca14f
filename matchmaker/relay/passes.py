"""Signed passes, which let any instance check what another one granted."""

import itertools
import secrets
from collections.abc import Sequence
from typing import NamedTuple

import itsdangerous

from matchmaker.contract import RelayPass
from matchmaker.errors import Refusal

PASS_SECONDS = 30


class Grant(NamedTuple):
    meeting: str
    side: str
    payer: str
    """Whose quota the traffic counts against: the guest's, so that nobody can spend a host's."""
    share: bool = False
    """It is for a shared port, and counts against that budget."""


class Passes:
    def __init__(self, secret: str, relays: Sequence[str]) -> None:
        self._signer = itsdangerous.URLSafeTimedSerializer(secret, salt="relay pass 1")
        # In turn, so that a guest who could not reach one is sent to another.
        self._relays = itertools.cycle(relays)

    def issue(self, payer: str, *, share: bool = False) -> tuple[RelayPass, RelayPass]:
        """The guest's and the host's."""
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
