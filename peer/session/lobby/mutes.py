"""The people whose chat and invitations a player does not want to see."""

from msgspec.structs import replace

from peer.errors import Failure
from peer.home import Home
from peer.room import names

MAX_MUTED = 1000


class Mutes:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._keep(home.config().muted)

    def __contains__(self, user: str) -> bool:
        return bool(self._folded) and names.fold(names.tidy(user)) in self._folded

    def set(self, user: str, *, muted: bool) -> None:
        config = self._home.config()  # Another peer of this home may have changed it.
        others = [other for other in config.muted if names.fold(other) != names.fold(user)]
        if muted and len(others) >= MAX_MUTED:
            raise Failure("too_many_muted", f"You can mute {MAX_MUTED} players at most.")
        config = replace(config, muted=(*others, user) if muted else (*others,))
        self._home.save_config(config)
        self._keep(config.muted)

    def _keep(self, users: tuple[str, ...]) -> None:
        self.users, self._folded = users, frozenset(map(names.fold, users))
