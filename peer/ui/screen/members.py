"""The list of a room's members, and the menu of what can be done about each."""

from textual.content import Content

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.screen.dialogs import ListMenu, RenameForm, mute_handler
from peer.ui.screen.widgets import Handler, KeyedList, ListRow, person, plain
from peer.ui.view import RoomView, View

MAX_ROWS = 200

# A name is never empty, so no member's row has this key.
_REMOVED = ""


class MemberList(KeyedList):
    """Lists the members with their scores, since two lists would not fit a class on one screen."""

    def __init__(self, view: View) -> None:
        super().__init__(self._open_menu, id="members")
        self.add_class("panel")
        self._view = view

    def draw(self, room: RoomView, state: events.Room) -> None:
        ranked = dict(wording.ranking(room.score)[:MAX_ROWS])
        width = max(map(len, ranked.values()), default=0)
        # A game may score teams, whose names are not members'.
        names = list(dict.fromkeys([*ranked, *room.members, *state.invited]))[:MAX_ROWS]
        points = {name: f"{ranked.get(name, ''):>{width}} " if ranked else "" for name in names}
        rows = [ListRow(name, self._row(room, state, name, points[name])) for name in names]
        if kicked := room.controls.kicked:
            # Their names may be why they were removed, so those are kept off the screen.
            rows.append(ListRow(_REMOVED, plain(f"  {len(kicked)} removed…", "$muted")))
        self.set_rows(rows)
        self.border_title = f"{'Scores' if ranked else 'Players'} · {len(state.players)}/{state.seats}"
        self.set_class(bool(ranked), "scored")

    def _row(self, room: RoomView, state: events.Room, name: str, points: str) -> Content:
        status = "invited" if name in state.invited else wording.member_status(room, name)
        notes = [
            "(you)" if name == room.you and not room.local else "",
            "muted" if self._view.is_muted(name) else "",
            status,
        ]
        wins = state.wins.get(name, 0)
        return Content.assemble(
            plain("▸ " if name in state.waiting_for else "  ", "$accent"),
            plain(points, "bold"),
            person(name) if name in room.members else plain(name, "bold"),
            plain(f" ★{wins}" if wins > 0 else "", "$accent"),
            plain(" " + " ".join(filter(None, notes)), "$text-warning" if name in state.away else "$muted"),
        )

    def _open_menu(self, name: str) -> None:
        room = self._view.room
        if not room or room.local or not (state := room.state):
            return
        if name == _REMOVED:
            readmit = {f"Let {each} back in": commands.Readmit(each) for each in room.controls.kicked}
            self.app.push_screen(ListMenu("Removed from the room", readmit))
        elif name in room.members:
            handlers = _own_handlers(room, state) if name == room.you else self._handlers(room, state, name)
            if room.hosting and state.phase == "waiting":
                handlers["Rename"] = lambda: self.app.push_screen(RenameForm(name))
            if room.hosting and name != room.you:
                handlers["Kick"] = commands.Kick(name)
            notes = wording.member_notes(self._view, room, name)
            self.app.push_screen(ListMenu(name, handlers, " · ".join(notes)))

    def _handlers(self, room: RoomView, state: events.Room, name: str) -> dict[str, Handler]:
        if name in state.bots:
            return {}
        handlers = mute_handler(self._view, name)
        if not room.hosting:
            return handlers
        if name in room.controls.silenced:
            handlers["Let them chat"] = commands.Unsilence(name)
        else:
            handlers["Silence"] = commands.Silence(name)
        for namesake, owner in room.controls.namesakes.items():
            if name in (namesake, owner):
                handlers[f"Give {owner}'s seat to {namesake}"] = commands.GiveSeat(owner, namesake)
        if name in state.away:
            handlers["Stop waiting"] = commands.Replace(name)
        elif name in state.players:
            handlers["Make host"] = commands.GiveHost(name)
        return handlers


def _own_handlers(room: RoomView, state: events.Room) -> dict[str, Handler]:
    handlers: dict[str, Handler] = {}
    if room.can_sit:
        handlers["Take a seat"] = commands.Sit()
    elif room.seated and state.phase == "waiting":
        handlers["Just watch"] = commands.Stand()
    if room.controls.all_silenced:
        handlers["Let everyone chat"] = commands.Unsilence()
    elif room.hosting:
        handlers["Silence everyone"] = commands.Silence()
    return handlers
