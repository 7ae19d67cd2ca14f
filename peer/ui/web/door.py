"""Which browsers may drive this machine's player. Any program on the machine can reach its port.

There are three ways in:

- The link's token works once, since a link shows in the history and in the list of processes.
- A browser is given a key for the token, which it stores, and shows after a reload. It lasts as long as this
  program does.
- A tab is also given a secret, which lets it come back by itself after `--resume`. While the program is
  stopped, another may take its port, and could then read whatever the tab stores or sends. So the tab keeps
  the secret only in its memory, and proves it by answering a challenge.
"""

import hmac
import secrets
from collections.abc import Awaitable, Callable

import msgspec

from peer.protocol import events

USED_LINK = events.Error(
    "bad_token", "This link has been used in another browser. The terminal shows a new one.", "join"
)


class TabHello(msgspec.Struct):
    token: str = ""
    key: str | None = None
    returning: bool = False


class TabProof(msgspec.Struct):
    proof: str
    """HMAC-SHA256 of the challenge, keyed with the secret, in hex."""


class TabDoor:
    def __init__(self, secret: str, on_new_token: Callable[[str], None]) -> None:
        self.token = new_secret()
        self._key, self._secret = new_secret(), secret
        self._on_new_token = on_new_token

    @property
    def welcome(self) -> dict[str, str]:
        """This is the first message to a tab that is let in."""
        return {"key": self._key, "secret": self._secret}

    async def admits(
        self, receive: Callable[[], Awaitable[bytes]], send: Callable[[object], Awaitable[None]]
    ) -> bool:
        """Raises `ValueError` for a line that is malformed."""
        hello = msgspec.json.decode(await receive(), type=TabHello)
        if hello.returning:
            challenge = new_secret()
            await send({"challenge": challenge})
            answer = msgspec.json.decode(await receive(), type=TabProof)
            return _same(answer.proof, hmac.digest(self._secret.encode(), challenge.encode(), "sha256").hex())
        if _same(hello.token, self.token):
            self.token = new_secret()
            self._on_new_token(self.token)
            return True
        return _same(hello.key or "", self._key)


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
