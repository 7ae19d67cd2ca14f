"""A member's view of the room's lines: each is shown once, and none of its own is lost with a connection."""

from collections import deque

from peer.protocol import commands, events
from peer.protocol.state import HISTORY_LINES
from peer.room.pace import BURST


class Conversation:
    def __init__(self) -> None:
        self._shown: dict[int, str] = {}
        """Texts, by id: an older host passes a line on without the keys that it does not know."""
        self._unechoed: deque[commands.Chat] = deque(maxlen=BURST)
        self._unwitnessed: deque[commands.Chat] = deque(maxlen=BURST)
        """Echoed by a host who had lost everyone, and who may yet turn out not to be the host."""
        self._cut_off = False

    def send(self, chat: commands.Chat) -> None:
        self._unechoed.append(chat)

    def refuse(self) -> None:
        if self._unechoed:
            self._unechoed.popleft()

    def hear(self, line: events.Chat | events.Say | events.Over, you: str | None) -> bool:
        """Whether it is new."""
        text = line.message if isinstance(line, events.Over) else line.text
        if self._shown.get(line.id) == text:
            return False
        self._shown[line.id] = text
        if len(self._shown) > 2 * HISTORY_LINES:
            del self._shown[next(iter(self._shown))]
        own = isinstance(line, events.Chat) and line.sender == you and commands.Chat(line.text)
        if own and self._unechoed and self._unechoed[0] == own:
            self._unechoed.popleft()
            if self._cut_off:
                self._unwitnessed.append(own)
        return True

    def follow(self, room: events.Room) -> None:
        self._cut_off = room.heir is None and bool(room.away)
        if not self._cut_off:
            self._unwitnessed.clear()

    def host_yielded(self) -> None:
        self._unechoed.extendleft(reversed(self._unwitnessed))
        self._unwitnessed.clear()

    def take_lost(self) -> list[commands.Chat]:
        """What to send again, once a new connection has caught up."""
        lost = list(self._unechoed)
        self._unechoed.clear()
        return lost
