"""What goes wrong with a share, in words for the host and for the guest."""

import time
from collections.abc import Callable

from peer.errors import Failure
from peer.protocol import events
from peer.share import frames, limits

REPEAT_SECONDS = 30
"""A game tries again many times a second, and the player need hear of it only now and then."""

NOTHING_LISTENS, TOO_MANY, TOO_LARGE = "nothing_listens", "too_many", "too_large"

_LIMITS = (
    f"a guest may have {limits.MAX_CONNECTIONS} TCP connections and {limits.MAX_FLOWS} UDP sockets at once, "
    f"and a room {limits.MAX_SOCKETS} in all"
)
_DROPPED = f"The game sent a datagram of more than {frames.MAX_DATAGRAM} bytes on {{port}}. It was dropped."
_FOR_HOST = {
    NOTHING_LISTENS: "{guest} tried {port}, but nothing listens there. "
    "Start the game's server, and have it listen on 127.0.0.1 or on every address.",
    TOO_MANY: f"{{guest}} was refused on {{port}}: {_LIMITS}.",
    TOO_LARGE: _DROPPED,
}
_FOR_GUEST = {
    NOTHING_LISTENS: "Nothing listens on the host's {port}. Ask the host to start the game's server.",
    TOO_MANY: f"The game was refused on {{port}}: {_LIMITS}.",
    TOO_LARGE: _DROPPED,
}
_CURE = "The room carries on. For a direct path, turn on UPnP at either router, or forward the host's --port."


class Notices:
    def __init__(self, emit: Callable[[events.Event], None]) -> None:
        self._emit = emit
        self._told_at: dict[str, float] = {}

    def trouble(self, trouble: frames.Trouble, guest: str | None = None) -> bool:
        """With the `guest`'s name, it is for the host. Return False if it was said just now."""
        words = (_FOR_HOST if guest else _FOR_GUEST).get(trouble.kind)
        port = f"{trouble.protocol.upper()} port {trouble.port}"
        return bool(words and self.tell(f"share_{trouble.kind}", words.format(guest=guest, port=port)))

    def budget_low(self, guest: str | None = None) -> None:
        whose = f"{guest}'s game has" if guest else "Your game has"
        self.tell(
            "share_quota",
            f"{whose} only the relay, whose budget for shared ports is nearly spent for today (UTC). "
            f"When it is, the game will be cut off. {_CURE}",
        )

    def tunnel_lost(self, cause: Failure | None, guest: str | None = None) -> None:
        if cause and cause.code.startswith("relay_quota"):
            self.no_path(cause, guest)

    def no_path(self, cause: Failure, guest: str | None = None) -> None:
        whose = f"{guest}'s game" if guest else "Your game"
        if cause.code.startswith("relay_quota"):
            spent = "the relay's budget for shared ports is spent for today (UTC)"
            self.tell("share_quota", f"{whose} is cut off: it has no direct path, and {spent}. {_CURE}")
        else:
            self.tell("share_no_path", f"{whose} has no direct path to the host. {cause.message} {_CURE}")

    def tell(self, kind: str, message: str) -> bool:
        now = time.monotonic()
        self._told_at = {said: at for said, at in self._told_at.items() if now - at < REPEAT_SECONDS}
        if message in self._told_at:
            return False
        self._told_at[message] = now
        self._emit(events.Status(kind, message, done=True))
        return True
