"""The one way out of a room: nothing is shown to anyone until the heir holds the state that it shows."""

from collections import deque

from peer.room.effects import Close, Effect

HEIR_PATIENCE_SECONDS = 2


class Outbox:
    def __init__(self) -> None:
        self.acknowledged = 0
        """The latest revision that the heir holds, or that was committed while there was none."""
        self._drafts: list[Effect] = []
        self._ready: list[Effect] = []
        # For each revision that the heir has yet to acknowledge: when it was sent, and what waits for it.
        self._held: deque[tuple[int, float, list[Effect]]] = deque()

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def holds_back(self, revision: int) -> bool:
        """Whether anything that was posted at this revision, or before, has yet to go out."""
        return bool(self._held) and self._held[0][0] <= revision

    def put(self, effect: Effect) -> None:
        """It may show a change that is not committed yet, so it waits for `post`."""
        self._drafts.append(effect)

    def send_now(self, effect: Effect) -> None:
        """For what shows nothing to a player: the copy itself, the disk, the sandbox."""
        self._ready.append(effect)

    def hold(self, revision: int, now: float) -> None:
        self._held.append((revision, now, []))

    def post(self) -> None:
        """Queue what was put, behind the latest revision that the heir has yet to acknowledge."""
        (self._held[-1][2] if self._held else self._ready).extend(self._drafts)
        self._drafts.clear()

    def release(self, revision: int) -> None:
        self.acknowledged = revision
        while self._held and self._held[0][0] <= revision:
            self._ready += self._held.popleft()[2]

    def discard(self) -> None:
        """Drop what is held, but for hanging up: the next host may know nothing of it."""
        self._ready += [effect for *_, held in self._held for effect in held if isinstance(effect, Close)]
        self._held.clear()

    def overdue(self, now: float, heir_since: float) -> bool:
        return self.holding and now - max(self._held[0][1], heir_since) > HEIR_PATIENCE_SECONDS

    def take(self) -> list[Effect]:
        self.post()
        ready, self._ready = self._ready, []
        return ready
