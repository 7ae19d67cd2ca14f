"""What each member may see of a room. All that a game keeps private is filtered here."""

from games.match import Show
from peer.protocol import events, messages
from peer.protocol.state import Seat, State
from peer.room.effects import Announce
from peer.room.room import Room, Visit


def bots(state: State) -> list[str]:
    seated = [seat.name for seat in state.seats if seat.role == "bot"]
    return seated + (state.match.stand_ins if state.match else [])


def players(state: State) -> list[str]:
    playing = state.match.log.players if state.match else ()
    return list(dict.fromkeys([*playing, *(seat.name for seat in state.players)]))


def may_see(state: State, seat: Seat, to: tuple[str, ...] | None) -> bool:
    if to is None:
        return True
    return seat.name in to and not (state.match and seat.name in state.match.stand_ins)


def viewers(room: Room, to: tuple[str, ...] | None) -> list[Visit]:
    return [visit for visit in room.present.values() if visit.seat and may_see(room.state, visit.seat, to)]


def board(show: Show) -> events.Show:
    if isinstance(show.view, str):
        return events.Show(show.caption, text=show.view)
    return events.Show(show.caption, grid=show.view)


def overview(room: Room) -> events.Room:
    state, rank = room.state, room.state.rank
    heir = state.seat(state.heir)
    return events.Room(
        host=state.host.name,
        heir=heir.name if heir else None,
        players=players(state),
        watchers=[seat.name for seat in state.seats if seat.role == "watcher"],
        bots=bots(state),
        away=[seat.name for seat in state.seats if seat.id in room.away],
        invited=[invitation.user for invitation in state.invitations],
        waiting_for=list(room.table.questions) if room.table else [],
        game=state.script.name,
        seats=state.script.max_players,
        locked=state.lock != "open",
        phase="playing" if state.match else "waiting",
        title=state.script.title,
        min_players=state.script.min_players,
        public=not state.code.secret,
        epoch=rank.epoch,
        # What a provisional host does may yet be thrown away, so nobody should hold out for it.
        revision=state.revision if rank.confirmed else rank.since,
    )


def announcement(room: Room, view: events.Room) -> Announce:
    """What the directory and the LAN are told. Only a public room that is open has a summary."""
    state = room.state
    summary = events.OpenRoom(
        str(state.code), view.game, view.host, len(view.players), view.seats, view.phase
    )
    listed = summary if view.public and not view.locked else None
    ready = room.present[state.heir].ready if state.heir else None
    return Announce(state.code, state.key, ready.key if ready else None, not state.rank.confirmed, listed)


def seated(room: Room, seat: Seat) -> messages.Seated:
    return messages.Seated(seat.id, seat.token, seat.name, room.state.code, room.state.rank, room.directory)


def game(state: State) -> messages.GameScript:
    return messages.GameScript(state.script, state.script.sha256)


def current_board(room: Room, seat: Seat) -> events.Show | None:
    own = room.boards.get(seat.name) if may_see(room.state, seat, (seat.name,)) else None
    return own or room.boards.get(None)


def catch_up(room: Room, seat: Seat) -> list[messages.ToGuest]:
    """The history since the seat was taken, of which its owner drops what it has seen, and its board."""
    state = room.state
    lines = [
        line.event
        for line in state.history.lines
        if line.event.id > seat.since and may_see(state, seat, line.to)
    ]
    saw_the_end = any(isinstance(line, events.Over) for line in lines)
    shown = current_board(room, seat) if state.match or saw_the_end else None
    told: list[messages.ToGuest] = [*lines, shown] if shown else [*lines]
    if seat is state.host and not state.rank.confirmed:
        told.append(events.Status("takeover", "You host the room now. Waiting for the others to find you."))
    return told


def question(room: Room, seat: Seat) -> events.Ask | None:
    if not room.table or seat.name not in room.table.questions or seat.name in bots(room.state):
        return None
    number, asked = room.table.questions[seat.name]
    return events.Ask(number, asked.player, asked.prompt, asked.choices, asked.cells)
