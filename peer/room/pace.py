"""How fast a member may send. A host refuses more, and a player's own peer waits instead."""

from peer.protocol import commands, messages

BURST = 200
COMMANDS_PER_SECOND = 50

# Answers and acknowledgements are paced by the match itself, and anyone may always leave.
_FREE = {commands.Answer, messages.Ack, commands.Leave}


class Pace:
    def __init__(self) -> None:
        self._busy_until = 0.0

    def allow(self, message: commands.Command, now: float, share: float = 1) -> bool:
        """A sender uses only a `share` of the burst, since the network may bunch its messages up."""
        if type(message) in _FREE:
            return True
        busy_until = max(self._busy_until, now) + 1 / COMMANDS_PER_SECOND
        if (busy_until - now) * COMMANDS_PER_SECOND > share * BURST + 0.5:
            return False
        self._busy_until = busy_until
        return True
