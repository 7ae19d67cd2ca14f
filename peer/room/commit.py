"""The two halves of a commit: noticing that the state changed, and holding back what would show the change.

Nothing is shown to anyone until the heir holds the state that it shows. So whatever a player has seen, the
heir can carry on from.
"""

from collections import deque

from msgspec.structs import astuple

from peer.protocol.state import HISTORY_LINES, Addition, HistoryLine, State
from peer.room.effects import Close, Effect

HEIR_PATIENCE_SECONDS = 2


class ChangeTracker:
    """Compares the state with its last commit, so that no rule has to report what it changed."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._committed: tuple[object, ...] = ()
        self._addition: Addition | None = None
        self._chat_lines = 0
        """How many were added since the whole state was last committed."""

    @property
    def changed(self) -> bool:
        return astuple(self._state) != self._committed

    def add(self, addition: Addition) -> None:
        """Apply a step, an answer or a line of chat. If nothing else changes, that alone is committed."""
        self._chat_lines += isinstance(addition, HistoryLine)
        # Chat has no end, so the saved room is written afresh once it holds more than the history does.
        alone = not self.changed and not self._addition and self._chat_lines <= HISTORY_LINES
        self._state.apply(addition)
        if alone:
            self._committed, self._addition = astuple(self._state), addition
        else:
            self._committed = ()

    def commit(self) -> State | Addition | None:
        """Return what must be saved and copied: the whole state, one addition to it, or nothing."""
        addition, self._addition = self._addition, None
        if not self.changed:
            return addition
        self._state.revision += 1
        self._committed, self._chat_lines = astuple(self._state), 0
        return self._state


class Outbox:
    """The one way out of a room. An effect is a draft until it is posted, and then waits for the heir."""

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
        """Add an effect that may show an uncommitted change. It stays a draft until `post`."""
        self._drafts.append(effect)

    def send_now(self, effect: Effect) -> None:
        """Add an effect that shows nothing to a player, such as the heir's copy, a save or a job."""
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
        """Drop what is held, since the next host may know nothing of it. Connections are still closed."""
        self._ready += [effect for *_, held in self._held for effect in held if isinstance(effect, Close)]
        self._held.clear()

    def overdue(self, now: float, heir_since: float) -> bool:
        return self.holding and now - max(self._held[0][1], heir_since) > HEIR_PATIENCE_SECONDS

    def take(self) -> list[Effect]:
        self.post()
        ready, self._ready = self._ready, []
        return ready
