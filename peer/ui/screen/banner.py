"""The line above a match: whose turn it is and for how long, or the result."""

from textual.content import Content

from peer.ui import wording
from peer.ui.screen.widgets import Label
from peer.ui.view import RoomView

TICK_SECONDS = 0.25
URGENT_SECONDS = 5


class Banner(Label):
    def __init__(self) -> None:
        super().__init__()
        self._room = RoomView()

    def on_mount(self) -> None:
        self._timer = self.set_interval(TICK_SECONDS, lambda: self.draw(self._room), pause=True)

    def draw(self, room: RoomView) -> None:
        self._room, text, left = room, _headline(room), room.seconds_left
        if left is None:
            self._timer.pause()
        else:
            self._timer.resume()
            text += f" · {wording.countdown(left)}"
        self.put(Content(text))
        if self.classes != {mood := _mood(room)}:
            self.set_classes(mood)


def _headline(room: RoomView) -> str:
    if room.result:
        return wording.outcome(room.result, room)
    if room.ask:
        whose = f"{wording.listed([room.ask.player])}, your turn" if room.local else "Your turn"
        return whose + ", in secret" * room.ask.secret
    # A secret question leaves `waiting_for` empty for everyone else, and so does a pause.
    others = [name for name in room.state.waiting_for if name != room.you] if room.state else []
    return f"Waiting for {wording.listed(others)}" if others else "Playing" if room.seated else "Watching"


def _mood(room: RoomView) -> str:
    if room.result:
        won = room.you in room.result.winners
        return "failed" if room.result.reason == "error" else "won" if won else "ended"
    if room.ask and room.ask.secret:
        return "secret"
    if room.ask and (left := room.seconds_left) is not None and left <= URGENT_SECONDS:
        return "urgent"
    return "asked" if room.ask else "idle" if room.seconds_left is None else "timed"
