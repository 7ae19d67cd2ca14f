"""Who and what is in the lobby, from the directory and the LAN as one, and the news when it changes."""

from dataclasses import dataclass, field

from matchmaker import contract
from peer.lobby.public_rooms import as_open_room, by_code
from peer.protocol import events
from peer.room import names

MAX_KNOWN = 1000


@dataclass
class Roster:
    has_directory: bool
    users: dict[str, events.User] = field(default_factory=dict)
    unlisted: int = 0
    rooms: dict[str, events.OpenRoom] = field(default_factory=dict)
    nearby_users: list[events.User] = field(default_factory=list)
    nearby_rooms: list[events.OpenRoom] = field(default_factory=list)
    told: events.Lobby | None = None
    """This is the lobby as the player last knew it, or None when they are owed a snapshot."""

    def apply(self, event: contract.LobbyEvent) -> None:
        match event:
            case contract.Snapshot(users, rooms, online):
                self.users = {user.name: events.User(user.name, user.state) for user in users[:MAX_KNOWN]}
                self.unlisted = max(0, online - len(self.users))
                self.list_rooms(rooms)
            case contract.Headcount(online):
                self.unlisted = max(0, online - len(self.users))
            case contract.UserNotice("offline", user):
                self.users.pop(user.name, None)
            case contract.UserNotice(_, user) if len(self.users) < MAX_KNOWN:
                self.users[user.name] = events.User(user.name, user.state)
            case contract.RoomNotice("closed", room):
                self.rooms.pop(room.locator, None)
            case contract.RoomNotice(_, room) if len(self.rooms) < MAX_KNOWN:
                self.rooms[room.locator] = as_open_room(room)

    def list_rooms(self, rooms: list[contract.ListedRoom]) -> None:
        self.rooms = {room.locator: as_open_room(room) for room in rooms[:MAX_KNOWN]}

    def news(self) -> list[events.Notice | events.Lobby]:
        """Give notices for what came and went, and a snapshot if they do not tell all."""
        before, now = self.told, self._snapshot()
        self.told = now
        if before is None:
            return [now]
        old_users, new_users = self._announced(before), self._announced(now)
        old_rooms, new_rooms = by_code(*before.rooms), by_code(*now.rooms)
        arrived = [user for name, user in new_users.items() if name not in old_users]
        gone = [user for name, user in old_users.items() if name not in new_users]
        opened = [room for code, room in new_rooms.items() if code not in old_rooms]
        closed = [room for code, room in old_rooms.items() if code not in new_rooms]
        if self.unlisted:
            arrived = gone = []  # Only some of a crowd are named, and not always the same ones.
        notices = [
            *(events.Notice("offline", user=user.name) for user in gone),
            *(events.Notice("online", user=user.name) for user in arrived),
            *(events.Notice("room_closed", room=room) for room in closed),
            *(events.Notice("room_opened", room=room) for room in opened),
        ]
        # This is the lobby that a front end would work out from the notices alone.
        users = (set(before.users) - set(gone)) | {events.User(user.name, "idle") for user in arrived}
        rooms = (set(before.rooms) - set(closed)) | set(opened)
        online = before.online + len(arrived) - len(gone)
        all_told = (users, rooms, online) == (set(now.users), set(now.rooms), now.online)
        return [*notices] if all_told else [*notices, now]

    def _snapshot(self) -> events.Lobby:
        users = {names.fold(user.name): user for user in (*self.nearby_users, *self.users.values())}
        rooms = by_code(*self.rooms.values(), *self.nearby_rooms)
        return events.Lobby(list(users.values()), list(rooms.values()), len(users) + self.unlisted)

    def _announced(self, lobby: events.Lobby) -> dict[str, events.User]:
        """With a directory, `online` means logged in. Without one, it means heard on the LAN."""
        return {user.name: user for user in lobby.users if user.verified == self.has_directory}
