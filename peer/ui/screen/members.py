"""Who is in the room, with their points and wins, and what can be done about each."""

from textual.content import Content

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.screen.dialogs import Menu
from peer.ui.screen.widgets import Handler, Row, Rows, person, plain
from peer.ui.view import RoomView, View

MAX_ROWS = 200


class Members(Rows):
    """It is the scoreboard too, since two lists of the same names would not fit a class on one screen."""

    def __init__(self, view: View) -> None:
        super().__init__(self._open_menu, id="members")
        self.add_class("panel")
        self._view = view

    def draw(self, room: RoomView, state: events.Room) -> None:
        ranked = dict(wording.ranking(room.score)[:MAX_ROWS])
        width = max(map(len, ranked.values()), default=0)
        # A game may score teams, whose names are not members'.
        names = list(dict.fromkeys([*ranked, *state.players, *state.watchers, *state.invited]))[:MAX_ROWS]
        points = {name: f"{ranked.get(name, ''):>{width}} " * bool(ranked) for name in names}
        self.put([Row(name, self._row(room, state, name, points[name])) for name in names])
        self.border_title = f"{'Scores' if ranked else 'Players'} · {len(state.players)}/{state.seats}"
        self.set_class(bool(ranked), "scored")

    def _row(self, room: RoomView, state: events.Room, name: str, points: str) -> Content:
        standing = "invited" if name in state.invited else wording.standing(room, name)
        notes = [
            "(you)" * (name == room.you and not room.local),
            "muted" * self._view.is_muted(name),
            standing,
        ]
        wins = state.wins.get(name, 0)
        return Content.assemble(
            plain("▸ " if name in state.waiting_for else "  ", "$accent"),
            plain(points, "bold"),
            person(name) if name in state.players + state.watchers else plain(name, "bold"),
            plain(f" ★{wins}" * (wins > 0), "$accent"),
            plain(" " + " ".join(filter(None, notes)), "$text-warning" if name in state.away else "$muted"),
        )

    def _open_menu(self, name: str) -> None:
        room = self._view.room
        if not room or room.local or not (state := room.state) or name not in state.players + state.watchers:
            return
        handlers: dict[str, Handler] = {}
        if name == room.you:
            if room.can_sit:
                handlers["Take a seat"] = commands.Sit()
            elif room.seated and state.phase == "waiting":
                handlers["Just watch"] = commands.Stand()
        else:
            if name not in state.bots:
                handlers |= mute_handler(self._view, name)
            if room.hosting and name in state.players and name not in state.bots:
                handlers["Make host"] = commands.GiveHost(name)
            if room.hosting:
                handlers["Kick"] = commands.Kick(name)
        notes = [wording.standing(room, name), wording.wins(room, name), "muted" * self._view.is_muted(name)]
        self.app.push_screen(Menu(name, handlers, " · ".join(filter(None, notes))))


def mute_handler(view: View, name: str) -> dict[str, Handler]:
    return {"Unmute": commands.Unmute(name)} if view.is_muted(name) else {"Mute": commands.Mute(name)}
