"""The classic client's messages: JSON objects with nothing between them, answered in blocks of one size."""

import json
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from peer.protocol.commands import CommandText

MAX_REQUEST_BYTES = 8192
REPLY_BYTES = 1024
"""The client reads this much at a time, and gives up for good on anything but exactly one object."""

_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|[{}]', re.DOTALL)
_NESTING = {b"{": 1, b"}": -1}


class ClassicRequest(Struct, tag_field="action"):
    pass


class RegisterRequest(ClassicRequest, tag="register"):
    username: CommandText
    password: CommandText


class LoginRequest(ClassicRequest, tag="login"):
    username: CommandText
    password: CommandText


class LogoutRequest(ClassicRequest, tag="logout"):
    pass


class ListUsersRequest(ClassicRequest, tag="list_users"):
    pass


class InviteRequest(ClassicRequest, tag="invite"):
    to_user: CommandText


class AcceptInviteRequest(ClassicRequest, tag="accept_invite"):
    from_user: CommandText


class MakeMoveRequest(ClassicRequest, tag="make_move"):
    game_id: int
    move_index: int


class QuitGameRequest(ClassicRequest, tag="quit_game"):
    game_id: int


AnyRequest = (
    RegisterRequest
    | LoginRequest
    | LogoutRequest
    | ListUsersRequest
    | InviteRequest
    | AcceptInviteRequest
    | MakeMoveRequest
    | QuitGameRequest
)
ClassicReply = dict[str, object]

_requests: msgspec.json.Decoder[AnyRequest] = msgspec.json.Decoder(AnyRequest)


class GarbledStream(Exception):
    """There is no telling where the next request starts, so the connection has to end."""


class RequestRefused(Exception):
    """One request failed. The client shows the message in a dialog."""


class RequestSplitter:
    """Finds the objects in a stream, however it was cut up on the way."""

    def __init__(self) -> None:
        self._held = b""

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self._held = (self._held + chunk).lstrip()
        while self._held:
            # This also turns away a web page that posts to the port.
            if not self._held.startswith(b"{"):
                raise GarbledStream("Requests must be JSON objects.")
            if (end := _end_of_object(self._held[:MAX_REQUEST_BYTES])) is None:
                if len(self._held) >= MAX_REQUEST_BYTES:
                    raise GarbledStream(f"A request may be at most {MAX_REQUEST_BYTES} bytes long.")
                return
            request, self._held = self._held[:end], self._held[end:].lstrip()
            yield request


def _end_of_object(data: bytes) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(data):
        depth += _NESTING.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def decode(request: bytes) -> AnyRequest:
    try:
        return _requests.decode(request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RequestRefused(f"Invalid request: {error}") from None


def success(message: str) -> ClassicReply:
    return {"status": "success", "message": message}


def logged_in(name: str) -> ClassicReply:
    return {"status": "success", "username": name}


def error(message: str) -> ClassicReply:
    return {"status": "error", "message": message}


def encode(reply: ClassicReply) -> bytes:
    """Return exactly one block. A message or a list of users is cut short to fit."""
    while len(block := json.dumps(reply).encode()) > REPLY_BYTES:
        key = "users" if "users" in reply else "message"
        value = reply[key]
        assert isinstance(value, str | list)
        reply = {**reply, key: value[: min(len(value) - 1, REPLY_BYTES // 4)]}
    return block.ljust(REPLY_BYTES)
