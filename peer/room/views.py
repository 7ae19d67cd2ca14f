"""What each member may see of a room. All that a game keeps private is filtered here."""

from msgspec.structs import replace

from games.match import Show
from matchmaker.contract import key_hash
from peer.protocol import events, messages
from peer.protocol.state import HistoryLine, Seat, State
from peer.room.attendance import Client
from peer.room.effects import Announce
from peer.room.room import HostedRoom


def bots(state: State) -> list[str]:
    seated = [seat.name for seat in state.seats if seat.role == "bot"]
    return [*seated, *(state.match.stand_ins if state.match else ())]


def players(state: State) -> list[str]:
    playing = state.match.log.players if state.match else ()
    return list(dict.fromkeys([*playing, *(seat.name for seat in state.players)]))


def part(state: State, name: str) -> str | None:
    """The player whose secrets a member sees. One who gave up sees what a watcher does."""
    return None if state.match and name in state.match.stand_ins else name


def may_see(state: State, name: str, to: tuple[str, ...] | None) -> bool:
    return to is None or part(state, name) in to


def may_read(state: State, name: str, line: HistoryLine) -> bool:
    if isinstance(line.event, events.Chat):
        return line.to is None or name in line.to
    return may_see(state, name, line.to)


def viewers(room: HostedRoom, to: tuple[str, ...] | None) -> list[Client]:
    return [client for client in room.attendance.audience.values() if may_see(room.state, client.name, to)]


def chat_group(room: HostedRoom, sender: str) -> tuple[str, ...] | None:
    """Who hears a member's chat, or None for everyone. Those in none of the game's groups are one more."""
    state, groups = room.state, room.scene.chat_groups
    if not (state.match and groups):
        return None

    def groups_of(name: str) -> set[int]:
        return {index for index, group in enumerate(groups) if may_see(state, name, group)} or {-1}

    own = groups_of(sender)
    return tuple(seat.name for seat in state.seats if own & groups_of(seat.name))


def board(show: Show) -> events.Show:
    text, grid = (show.view, None) if isinstance(show.view, str) else (None, show.view)
    return events.Show(show.caption, text, grid, show.name, show.rows, show.columns, show.styles)


def overview(room: HostedRoom) -> events.Room:
    """The room as a watcher sees it."""
    state, rank, round_ = room.state, room.state.rank, room.run and room.run.round
    heir = state.seat(state.heir)
    return events.Room(
        host=state.host.name,
        heir=heir.name if heir else None,
        players=players(state),
        watchers=[seat.name for seat in state.seats if seat.role == "watcher"],
        bots=bots(state),
        away=[seat.name for seat in state.seats if seat.id in room.attendance.away],
        invited=[invitation.user for invitation in state.invitations],
        waiting_for=list(round_.questions) if round_ and not round_.secret else [],
        game=state.script.name,
        seats=state.script.max_players,
        locked=state.lock != "open",
        phase="playing" if state.match else "waiting",
        title=state.script.title,
        min_players=state.script.min_players,
        public=not state.code.secret,
        epoch=rank.epoch,
        # What an unconfirmed host does may yet be thrown away, so nobody should hold out for it.
        revision=state.revision if rank.confirmed else rank.since,
        description=state.script.description,
        wins=dict(state.wins),
    )


def personal(room: HostedRoom, view: events.Room, name: str) -> events.Room:
    """Someone who is asked in secret is told of that alone."""
    round_ = room.run and room.run.round
    asked_in_secret = round_ and round_.secret and part(room.state, name) in round_.questions
    return replace(view, waiting_for=[name]) if asked_in_secret else view


def announcement(room: HostedRoom, view: events.Room) -> Announce:
    """What the directory and the LAN are told. Only a public room that is open has a summary."""
    state, heir = room.state, room.tenure.listed_heir
    summary = (
        events.OpenRoom(
            str(state.code), view.game, view.host, len(view.players), view.seats, view.phase, title=view.title
        )
        if view.public and not view.locked
        else None
    )
    return Announce(state.code, state.key, heir.key if heir else None, room.tenure.paused, summary)


def heir_address(room: HostedRoom) -> messages.HeirAddress:
    """Strangers may sit in a public room, so there nobody is told another's address."""
    heir = room.attendance.present.get(room.state.heir or "")
    address = heir.ready.address if heir and heir.ready and room.state.code.secret else None
    return address or messages.HeirAddress()


def seated(room: HostedRoom, seat: Seat) -> messages.Seated:
    state = room.state
    return messages.Seated(
        seat.id, seat.token, seat.name, state.code, state.rank, room.setup.directory, key_hash(state.key)
    )


def missed_lines(room: HostedRoom, seat: Seat) -> list[events.Chat | events.Say | events.Over]:
    """The history since the seat was taken. Its owner drops what it has seen."""
    state, withheld = room.state, room.run.withheld if room.run else ()
    return [
        line.event
        for line in state.history.lines
        if line.event.id > seat.since and may_read(state, seat.name, line) and line not in withheld
    ]


def table(room: HostedRoom, name: str) -> list[events.Show | events.Score]:
    """The boards and the scores in front of a member."""
    scene = room.scene
    boards = [board(show) for show in scene.boards(part(room.state, name))]
    return [*boards, events.Score(scene.points)] if scene.points else [*boards]


def seconds_left(room: HostedRoom) -> float | None:
    round_ = room.run and room.run.round
    if not round_:
        return None
    return round_.seconds if round_.deadline is None else round(max(0, round_.deadline - room.now), 1)


def question(room: HostedRoom, name: str) -> events.Ask | None:
    round_ = room.run and room.run.round
    if not round_ or part(room.state, name) not in round_.questions:
        return None
    number, asked = round_.questions[name]
    return events.Ask(
        number,
        name,
        asked.prompt,
        asked.choices,
        asked.cells,
        seconds_left(room),
        asked.styles,
        round_.secret,
    )
