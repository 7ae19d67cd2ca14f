"""What each member may see of a room. All that a game keeps private is filtered here."""

import math

from msgspec.structs import replace

from games.match import ReseatRequest, ShowOutput, WaitRequest
from games.plain_text import plain_text
from matchmaker.contract import key_hash
from peer.protocol import events, messages
from peer.protocol.state import BRIEF_ABSENCE_SECONDS, MAX_EVER_SEATED, HistoryLine, Seat, State
from peer.room import names, results
from peer.room.effects import Announce
from peer.room.model import Client, HostedRoom

AUDIENCES_PER_MATCH = 1_000_000


def bots(state: State) -> list[str]:
    """All for whom the computer plays."""
    seated = [seat.name for seat in state.seats if seat.role == "bot"]
    return [*seated, *state.match.gone] if state.match and not state.script.drop_in else seated


def players(state: State) -> list[str]:
    """Those in the match, and then those who have a seat for the next."""
    playing: list[str] = []
    if match := state.match:
        unlisted = (*match.hidden, *match.gone) if state.script.drop_in else match.hidden
        playing = [name for name in match.seated if name not in unlisted]
    return list(dict.fromkeys([*playing, *(seat.name for seat in state.players)]))


def away(room: HostedRoom) -> list[str]:
    return [seat.name for seat in room.state.seats if seat.id in room.attendance.away]


def long_away(room: HostedRoom) -> list[Seat]:
    since = room.now - BRIEF_ABSENCE_SECONDS
    return [seat for seat in room.state.players if room.attendance.away.get(seat.id, room.now) < since]


def line_up(room: HostedRoom) -> tuple[str, ...]:
    """Who would play if a match started, or the running one reseated, now."""
    state = room.state
    if not (match := state.match):
        absent = [] if state.script.drop_in else long_away(room)
        return tuple(seat.name for seat in state.players if seat not in absent)
    here = [seat.name for seat in state.players if seat.name not in match.gone]
    known = [name for name in match.everyone if name in here]
    newcomers = [name for name in here if name not in match.everyone]
    return (*known, *newcomers[: MAX_EVER_SEATED - len(match.everyone)])


def sitting_out(room: HostedRoom) -> list[str]:
    state = room.state
    if not (match := state.match):
        dealt = line_up(room)
    else:
        dealt = tuple(filter(match.has_part, match.seated)) if state.script.drop_in else match.seated
    return [seat.name for seat in state.players if seat.name not in dealt]


def plays_as(state: State, name: str) -> str | None:
    """The player whose secrets a member sees. One who gave up sees what a watcher does."""
    return None if state.match and name in state.match.gone else name


def may_see(state: State, name: str, to: tuple[str, ...] | None) -> bool:
    return to is None or plays_as(state, name) in to


def may_read(state: State, name: str, line: HistoryLine) -> bool:
    if isinstance(line.event, events.Chat):
        return line.to is None or name in line.to
    return may_see(state, name, line.to)


def viewers(room: HostedRoom, to: tuple[str, ...] | None) -> list[Client]:
    return [client for client in room.attendance.welcomed.values() if may_see(room.state, client.name, to)]


def chat_group(room: HostedRoom, sender: str) -> tuple[str, ...] | None:
    """Who hears a member's chat, or None for everyone. Members in none of the groups hear each other."""
    if not (room.state.match and room.scene.chat.groups):
        return None
    own = _groups_of(room, sender) or {None}
    return tuple(seat.name for seat in room.state.seats if own & (_groups_of(room, seat.name) or {None}))


def audience(room: HostedRoom, seat: Seat) -> events.Audience:
    match, chat = room.state.match, room.scene.chat
    if not (match and (chat.groups or chat.closed)):
        return events.Audience(0, seat.silenced)
    # The id follows from the log, so it is the same at any host that has rebuilt the match.
    number = (match.began + 1) * AUDIENCES_PER_MATCH + room.scene.chat_changes
    if _groups_of(room, seat.name):
        return events.Audience(number, seat.silenced, private=True, members=chat_group(room, seat.name))
    return events.Audience(number, seat.silenced or chat.closed, private=not chat.closed)


def _groups_of(room: HostedRoom, name: str) -> set[int | None]:
    return {index for index, group in enumerate(room.scene.chat.groups) if may_see(room.state, name, group)}


def board(show: ShowOutput) -> events.Show:
    if show.parts is not None:
        plain, spans = plain_text(show.parts)
        styles = {**show.styles, "text": spans} if spans else show.styles
        return events.Show(show.caption, plain, name=show.name, styles=styles, parts=show.parts)
    text, grid = (show.view, None) if isinstance(show.view, str) else (None, show.view)
    return events.Show(show.caption, text, grid, show.name, show.rows, show.columns, show.styles)


def overview(room: HostedRoom) -> events.Room:
    """The room as a watcher sees it."""
    state, rank, round_ = room.state, room.state.rank, room.round
    heir, hidden = state.seat(state.heir), state.match.hidden if state.match else ()
    asked = round_.questions if round_ and not round_.secret else ()
    return events.Room(
        host=state.host.name,
        heir=heir.name if heir else None,
        players=players(state),
        watchers=[seat.name for seat in state.seats if seat.role == "watcher"],
        bots=[name for name in bots(state) if name not in hidden],
        away=away(room),
        invited=[invitation.user for invitation in state.invitations],
        waiting_for=[name for name in asked if name not in hidden],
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
        drop_in=state.script.drop_in,
        sitting_out=sitting_out(room),
        stalled=_why_stalled(room),
    )


def _why_stalled(room: HostedRoom) -> str | None:
    if not (run := room.run):
        return None
    if room.term.provisional:
        return "takeover"
    if run.round and run.round.stalled:
        return "dropped"
    reseating = isinstance(run.game_request(room.now), ReseatRequest) and not run.job
    return "too_few" if reseating and len(line_up(room)) < room.state.script.min_players else None


def controls(room: HostedRoom) -> events.Controls:
    state = room.state
    absent = {names.fold(name): name for name in away(room)}
    return events.Controls(
        skip_id(room),
        kicked=list(dict.fromkeys(seat.name for seat in state.former_seats if seat.kicked)),
        namesakes={
            seat.name: absent[seat.wanted_name]
            for seat in state.seats
            if seat.wanted_name in absent and seat.id in room.attendance.present
        },
        silenced=[seat.name for seat in state.seats if seat.silenced],
        all_silenced=state.silence_newcomers,
    )


def skip_id(room: HostedRoom) -> int | None:
    """A round goes by its first question's id. A sleep has none, so it goes by a negative number."""
    run = room.run
    if run and run.round:
        return run.round.ids[0]
    if waiting := wait(room):
        return waiting.id
    return -run.sleeps if run and run.sleeps_until > room.now else None


def wait(room: HostedRoom) -> events.Wait | None:
    run = room.run
    if not run or run.waits_until is None:
        return None
    if not isinstance(request := run.game_request(room.now), WaitRequest):
        return None
    left = None if run.waits_until == math.inf else round(max(0, run.waits_until - room.now), 1)
    return events.Wait(room.state.asked, request.label, left)


def personal(room: HostedRoom, view: events.Room, name: str) -> events.Room:
    """The room as one member sees it. In a secret round, `waiting_for` names at most that member."""
    round_ = room.round
    asked_in_secret = round_ and round_.secret and plays_as(room.state, name) in round_.questions
    return replace(view, waiting_for=[name]) if asked_in_secret else view


def announcement(room: HostedRoom, view: events.Room) -> Announce:
    """What the directory and the LAN are told. Only a public room that is open has a summary."""
    state, heir = room.state, room.term.listed_heir
    summary = (
        events.OpenRoom(
            str(state.code), view.game, view.host, len(view.players), view.seats, view.phase, title=view.title
        )
        if view.public and not view.locked
        else None
    )
    return Announce(state.code, state.key, heir.key if heir else None, room.term.provisional, summary)


def heir_address(room: HostedRoom) -> messages.HeirAddress:
    """Strangers may sit in a public room, so there nobody is told another's address."""
    heir = room.attendance.present.get(room.state.heir or "")
    address = heir.ready.address if heir and heir.ready and room.state.code.secret else None
    return replace(address, naming=room.sealer.naming) if address and room.sealer else messages.HeirAddress()


def seated(room: HostedRoom, seat: Seat) -> messages.Seated:
    state, token = room.state, None if seat.id in room.tokenless_seats else seat.token
    return messages.Seated(
        seat.id, token, seat.name, state.code, state.rank, room.setup.directory, key_hash(state.key)
    )


def missed_lines(room: HostedRoom, seat: Seat) -> list[events.Chat | events.Say | events.Over]:
    """The history since the seat was taken. The member drops the lines that it has already shown."""
    state, unshown = room.state, room.run.unshown if room.run else ()
    return [
        line.event
        for line in state.history.lines
        if line.event.id > seat.since and may_read(state, seat.name, line) and line not in unshown
    ]


def table(room: HostedRoom, name: str) -> list[events.Show | events.Score]:
    """The boards and the scores in front of a member."""
    scene = room.scene
    boards = [board(show) for show in scene.boards(plays_as(room.state, name))]
    return [*boards, events.Score(results.shown_points(room))] if scene.points else [*boards]


def seconds_left(room: HostedRoom) -> float | None:
    round_ = room.round
    if not round_ or round_.seconds is None:
        return None
    if round_.skipped:
        return 0
    left = round_.seconds - round_.used if round_.deadline is None else round_.deadline - room.now
    return round(max(0, left), 1)


def clock(room: HostedRoom) -> events.Clock:
    round_ = room.round
    return events.Clock(seconds_left(room) if round_ and round_.deadline is not None else None)


def question(room: HostedRoom, name: str) -> events.Ask | None:
    round_ = room.round
    if not round_ or plays_as(room.state, name) not in round_.questions:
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
        many=asked.many,
        moves=asked.moves,
        draw=asked.draw,
        drawings=asked.drawings,
        race=round_.race,
    )
