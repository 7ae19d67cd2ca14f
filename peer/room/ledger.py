"""Sees what has changed in a room's state since it was last committed, so that no rule has to say so."""

from msgspec.structs import astuple

from peer.protocol.state import Advance, State


class Ledger:
    def __init__(self, state: State) -> None:
        self._state = state
        self._committed: tuple[object, ...] = ()
        self._advance: Advance | None = None

    @property
    def changed(self) -> bool:
        return astuple(self._state) != self._committed

    def advance(self, advance: Advance) -> None:
        """Apply a step of the match. If nothing else changes, the step alone is committed."""
        alone = not self.changed and not self._advance
        self._state.apply(advance)
        if alone:
            self._committed, self._advance = astuple(self._state), advance

    def commit(self) -> State | Advance | None:
        """What to save and copy, if anything."""
        advance, self._advance = self._advance, None
        if not self.changed:
            return advance
        self._state.revision += 1
        self._committed = astuple(self._state)
        return self._state
