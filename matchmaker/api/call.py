"""One request, as a view sees it: who is asking, and what they may spend."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import gevent
import msgspec
from flask import Response, request

from matchmaker import accounts, services
from matchmaker.contract import key_hash
from matchmaker.database import Database
from matchmaker.errors import Refusal
from matchmaker.rates import Rate

T = TypeVar("T")

MAX_BODY_BYTES = 16 * 1024
BODY_SECONDS = 30
JSON_HEADERS = [("Content-Type", "application/json"), ("Cache-Control", "no-store")]
KEY = re.compile(r"[A-Za-z0-9_=+/.~-]{16,128}")


class Call:
    def __init__(self) -> None:
        self.services, self.client = services.current()
        self.live = self.services.live

    def spend(self, rate: Rate, who: str | None = None) -> None:
        """Against the caller's address, unless `who` names an account."""
        self.services.rates.spend(rate, who or self.client.network)

    @contextmanager
    def guessing(self, code: str) -> Iterator[None]:
        """Around whatever shows if a code is in use. Once guesses run out, hits are refused like misses."""
        self.services.rates.check(Rate.GUESS, self.client.network)
        try:
            yield
        except Refusal as refusal:
            if refusal.status == 404:
                self.services.rates.note_guess(self.client.network, code)
            raise

    def key_hash(self) -> str:
        if not KEY.fullmatch(key := bearer()):
            raise Refusal("bad_key", "Send `Authorization: Bearer KEY`, with 16 to 128 URL-safe characters.")
        return key_hash(key)

    def login(self) -> accounts.Login:
        return self.services.logins.authenticate(bearer())

    def confirm(self, login: accounts.Login, within: float = 0) -> None:
        """Before a login changes something, make sure that it has not been revoked behind our back."""
        self.services.logins.confirm(bearer(), login.account, within)

    @property
    def lasting(self) -> Database:
        return self.services.logins.wake()


def bearer() -> str:
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


def read_body(limit: int = MAX_BODY_BYTES) -> bytes:
    too_large = Refusal("too_large", f"This request's body can be at most {limit // 1024} KiB.")
    if (request.content_length or 0) > limit:
        raise too_large
    request.max_content_length = limit + 1  # A chunked body declares no length, and is cut off here.
    with gevent.Timeout(BODY_SECONDS, Refusal("too_slow", "The request's body took too long to arrive.")):
        data = request.get_data()
    if len(data) > limit:
        raise too_large
    return data


def decode(data: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_request", f"The request is not valid: {error}") from None


def reply(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, JSON_HEADERS)
