"""A match in a room: starting it, logging its steps, showing them, and ending it."""

import msgspec
from msgspec.structs import replace

from games.match import Log, Pause, Progress, Say, Score, Show, Step
from games.versions import log_version
from peer.errors import Failure
from peer.protocol import events
from peer.protocol.state import MAX_LOG_STEPS, NO_GAME, Advance, HistoryLine, Match
from peer.room import chatting, narration, views
from peer.room.effects import Begin, Rebuild, StopSandbox
from peer.room.inputs import Replay
from peer.room.match_run import MatchRun, Round
from peer.room.room import HostedRoom, new_token
from peer.room.scene import Scene

MAX_WINNERS_KEPT = 128
REBUILD_NOTICE_SECONDS = 0.5

NO_MATCH = "no_match", "No match is being played."


def require_waiting(room: HostedRoom) -> None:
    if room.state.match:
        raise Failure("match_running", "A match is being played. That has to wait until it is over.")


def require_game(room: HostedRoom) -> None:
    if room.state.script == NO_GAME:
        raise Failure("no_game", "This room has no game of its own. To play one here too, choose it first.")


def require_run(room: HostedRoom) -> MatchRun:
    if not room.run:
        raise Failure(*NO_MATCH)
    return room.run


def require_part(room: HostedRoom, player: str) -> MatchRun:
    run, match = require_run(room), room.state.match
    if not match or player not in match.log.players or player in match.stand_ins:
        raise Failure("not_playing", "You are watching this match, not playing in it.")
    return run


def line_up(room: HostedRoom) -> tuple[str, ...]:
    """Who would play if a match started now. Those who are away sit it out."""
    require_waiting(room)
    require_game(room)
    script = room.state.script
    players = tuple(seat.name for seat in room.state.players if seat.id not in room.attendance.away)
    if len(players) < script.min_players:
        raise Failure(
            "too_few_players",
            f"{script.title} needs {script.min_players} players, and the room has {len(players)}. "
            "Wait for a friend, or add a computer player.",
        )
    return players


def start(room: HostedRoom, players: tuple[str, ...]) -> None:
    state, seed = room.state, room.setup.seed
    log = Log(
        state.script.sha256,
        new_token(room.random) if seed is None else str(seed),
        players,
        version=log_version(state.script),
        options=dict(state.options),
    )
    state.match, state.options = Match(log, size=len(msgspec.json.encode(log.options))), {}
    state.history.keep_only_chat()
    room.scene = Scene()
    resume(room)


def resume(room: HostedRoom) -> None:
    """Have the sandbox catch up with the state's match, if there is one."""
    if match := room.state.match:
        job = (Rebuild if match.log.steps else Begin)(room.state.script, match.log)
        room.run = MatchRun(job, room.now)
        room.outbox.send_now(job)


def explain_wait(room: HostedRoom) -> None:
    run = room.run
    if run and run.rebuilding and room.now - run.began > REBUILD_NOTICE_SECONDS and not run.told_to_wait:
        run.told_to_wait = True
        room.tell_all(rebuilding_notice())


def rebuilding_notice() -> events.Status:
    return events.Status("rebuilding", "The new host is catching up with the match.")


def restore(room: HostedRoom, run: MatchRun, replay: Replay) -> None:
    room.scene, run.next = replay.scene, replay.progress
    for client in room.attendance.audience.values():
        narration.send_table(room, client)
    _end_wait(room, run)
    chatting.say_waiting(room, run)


def log_step(room: HostedRoom, run: MatchRun, progress: Progress) -> None:
    """The whole step is logged at once, however long the game takes to show it."""
    state, round_, lines = room.state, run.round, list[HistoryLine]()
    for output in progress.output:
        if isinstance(output, Say):
            said = events.Say(output.text, _next_id(room) + len(lines), output.to is not None, output.styles)
            lines.append(HistoryLine(said, output.to))
            run.withheld.append(lines[-1])
        else:
            run.withheld.append(output)
    step = Step(round_.answers, progress.digest, round_.elapsed) if round_ else Step({}, progress.digest)
    room.ledger.advance(Advance(state.revision + 1, step, lines, state.asked + len(progress.questions)))
    room.tenure.played_at = state.revision
    run.too_late.update(run.questions)
    run.round, run.next, run.sleeps_until = None, progress, room.now


def reveal(room: HostedRoom, run: MatchRun) -> None:
    """Show what the game has done, up to its next sleep. After the last comes its question, or its end."""
    while run.withheld and run.sleeps_until <= room.now:
        _show_next(room, run)
    progress, match = run.next, room.state.match
    if not progress or not match or run.sleeps_until > room.now:
        return
    if progress.questions and not match.too_long:
        run.next, run.round = None, _round(room, progress)
        run.too_late.difference_update(run.questions)
    elif room.tenure.paused:
        return  # Only a host that is sure of its place may name a winner.
    elif progress.questions:
        end(room, "error", f"The match is too long: {MAX_LOG_STEPS:,} rounds, or 1.5 MB of answers, at most.")
    elif progress.error is None:
        end(room, "finished", _result(progress.winners), list(progress.winners))
    else:
        if progress.traceback:
            room.tell_host(events.Status("traceback", progress.traceback, done=True))
        end(room, "error", progress.error)


def withdraw(room: HostedRoom, player: str, why: str, *, may_return: bool = False) -> None:
    """A player is out of the match, if they were in one. `why` follows their name."""
    match, run = room.state.match, room.run
    if not match or player not in match.log.players or player in match.stand_ins:
        return
    if run and run.next and not run.next.questions:
        return  # The result stands, and is about to be shown.
    others = [other for other in match.log.players if other != player]
    if len(others) == 1:
        end(room, "quit", f"{player} {why}.", others)
    elif set(others) <= set(views.bots(room.state)):
        end(room, "quit", f"{player} {why}.")
    else:
        missing = (*match.missing, player) if may_return else match.missing
        room.state.match = replace(match, stand_ins=(*match.stand_ins, player), missing=missing)
        _remember(room, events.Say(f"{player} {why}. The computer plays on in their place.", _next_id(room)))


def take_part_back(room: HostedRoom, player: str) -> None:
    if (match := room.state.match) and player in match.missing:
        room.state.match = replace(
            match,
            stand_ins=tuple(other for other in match.stand_ins if other != player),
            missing=tuple(other for other in match.missing if other != player),
        )
        _remember(room, events.Say(f"{player} is back, and takes over from the computer.", _next_id(room)))


def end(room: HostedRoom, reason: str, message: str, winners: list[str] | None = None) -> None:
    state, run = room.state, require_run(room)
    if room.tenure.paused or not winners:
        winners = []  # Another host may still be running this match, and only one may name a winner.
    while run.withheld:
        _show_next(room, run)
    _end_wait(room, run)
    _remember(room, events.Over(winners, reason, message, _next_id(room), room.scene.points))
    for client, action in run.unfinished:
        room.finish(client, action)
    if run.sender:
        room.finish(run.sender, "answer")
    for offer in run.offers.values():
        room.finish(offer.client, "answer", Failure(*NO_MATCH))
    wins = {**state.wins, **{name: state.wins.get(name, 0) + 1 for name in winners}}
    state.wins = dict(list(wins.items())[-MAX_WINNERS_KEPT:])
    state.options = state.match.log.options if state.match else {}
    state.match = room.run = None
    room.tenure.played_at = 0 if room.tenure.paused else state.revision + 1
    room.outbox.send_now(StopSandbox())
    for client, _ in run.waiting_chat:
        # It may have been meant for a team, and all would hear it now.
        room.finish(client, "chat", Failure("no_match", "The match ended before that could be said."))


def _show_next(room: HostedRoom, run: MatchRun) -> None:
    output = run.withheld.popleft()
    room.scene.apply(output)
    match output:
        case HistoryLine(event, to):
            room.tell(views.viewers(room, to), event)
        case Show():
            narration.put_up(room, views.viewers(room, output.to), views.board(output))
        case Score():
            narration.put_up(room, views.viewers(room, None), events.Score(output.points))
        case Pause():
            run.sleeps_until += output.seconds


def _round(room: HostedRoom, progress: Progress) -> Round:
    first = room.state.asked - len(progress.questions) + 1
    questions = {asked.player: (number, asked) for number, asked in enumerate(progress.questions, first)}
    asks_people = not questions.keys() <= set(views.bots(room.state))
    return Round(
        questions, progress.seconds, progress.secret, progress.race, asks_people, room.state.revision
    )


def _end_wait(room: HostedRoom, run: MatchRun) -> None:
    if run.told_to_wait:
        run.told_to_wait = False
        room.tell_all(events.Status("rebuilding", "", done=True))


def _next_id(room: HostedRoom) -> int:
    return room.state.history.last_id + 1


def _remember(room: HostedRoom, event: events.Say | events.Over) -> None:
    room.state.history.add(HistoryLine(event))
    room.tell_all(event)


def _result(winners: tuple[str, ...]) -> str:
    if not winners:
        return "It is a draw."
    *others, last = winners
    return f"{', '.join(others)} and {last} win." if others else f"{last} wins."
