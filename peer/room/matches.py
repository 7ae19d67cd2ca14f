"""A match in a room: starting it, logging its steps, showing them, and ending it."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from games.match import LOG_VERSION, Log, Pause, Progress, SayOutput, ScoreOutput, ShowOutput, WaitRequest
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import (
    MAX_LOG_BYTES,
    MAX_LOG_STEPS,
    NO_GAME,
    Advance,
    GivenAnswer,
    HistoryLine,
    Match,
    step_of,
)
from peer.room import chat, clock, results, views
from peer.room.effects import Rebuild, StartMatch, StopSandbox
from peer.room.inputs import Replay
from peer.room.model import Client, HostedRoom, MatchRun, Request, Round, new_id, new_token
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
    if not (match and match.has_part(player)):
        raise Failure("not_playing", "You are watching this match, not playing in it.")
    return run


def require_players(room: HostedRoom, count: int) -> None:
    require_game(room)
    script = room.state.script
    if count < script.min_players:
        raise Failure(
            "too_few_players",
            f"{script.title} needs {script.min_players} players, and the room has {count}. "
            "Wait for a friend, or add a computer player.",
        )


def start(room: HostedRoom) -> None:
    state, seed, players = room.state, room.setup.seed, views.line_up(room)
    require_players(room, len(players))
    log = Log(
        state.script.sha256,
        new_token(room.random) if seed is None else str(seed),
        players,
        version=LOG_VERSION,
        options=dict(state.options),
    )
    size = len(msgspec.json.encode(log.options))
    state.match = Match(log, new_id(room.random), state.revision, size, seated=players, everyone=players)
    state.options = {}
    state.history.keep_only_chat()
    state.final_scene, room.scene = (), Scene()
    resume(room)
    require_run(room).expected -= set(views.away(room))


def resume(room: HostedRoom) -> None:
    """Have the sandbox catch up with the state's match, if there is one and its log can be read."""
    state, earlier = room.state, room.run
    if not (match := state.match):
        room.run, room.scene = None, Scene(state.final_scene)
        return
    room.run = run = MatchRun(
        None, room.now, set(match.seated), rebuilding=bool(room.sealed_copy or match.log.steps)
    )
    if earlier:
        run.unfinished, run.waiting_chat = earlier.unfinished, earlier.waiting_chat
        run.pending_answers, run.rebuild_announced = earlier.pending_answers, earlier.rebuild_announced
    if room.sealed_copy:
        return
    if match.log.steps:
        run.job = Rebuild(state.script, match.log, step_of(state.answers, ""))
    else:
        run.job = StartMatch(state.script, match.log)
    room.outbox.send_now(run.job)


def rebuild(room: HostedRoom, lost: MatchRun) -> None:
    """Carry on in a new sandbox, in which the open questions are put again."""
    if lost.submitted:
        lost.pending_answers[lost.submitted.client.name] = lost.submitted
    resume(room)
    run = require_run(room)
    run.losses, run.expected = lost.losses + 1, lost.expected
    room.attendance.ask_again()


def announce_slow_rebuild(room: HostedRoom) -> None:
    run = room.run
    if not run or run.rebuild_announced:
        return
    if isinstance(run.job, Rebuild) and room.now - run.began > REBUILD_NOTICE_SECONDS:
        run.rebuild_announced = True
        room.tell_all(rebuilding_notice())


def rebuilding_notice() -> events.Status:
    return events.Status("rebuilding", "The new host is catching up with the match.")


def restore(room: HostedRoom, run: MatchRun, replay: Replay) -> None:
    room.scene, run.next, run.rebuilding = replay.scene, replay.progress, False
    for client in room.attendance.welcomed.values():
        send_table(room, client)
    _end_rebuild_notice(room, run)
    chat.say_waiting(room, run)


def send_table(room: HostedRoom, client: Client) -> None:
    for event in views.table(room, client.name):
        room.tell([client], event)


def log_step(
    room: HostedRoom,
    run: MatchRun,
    progress: Progress,
    last_answers: Sequence[GivenAnswer] = (),
    *,
    players: tuple[str, ...] | None = None,
) -> None:
    """The whole step is logged at once, however long the game takes to show it."""
    state, lines = room.state, list[HistoryLine]()
    for output in progress.output:
        if isinstance(output, SayOutput):
            said = events.Say(output.text, _next_id(room) + len(lines), output.to is not None, output.styles)
            lines.append(HistoryLine(said, output.to))
            run.unshown.append(lines[-1])
        else:
            run.unshown.append(output)
    if run.round and state.match:
        clock.expect_those_here(room, state.match, run, run.round)
    step = replace(step_of([*state.answers, *last_answers], progress.digest), players=players)
    # A wait takes its id from the same count as the questions, since `skip` may name either.
    asked = state.asked + (1 if isinstance(progress.request, WaitRequest) else len(progress.questions))
    room.changes.add(Advance(state.revision + 1, step, lines, asked))
    room.term.played_at = state.revision
    run.too_late.update(run.questions)
    run.round, run.next, run.sleeps_until, run.waits_until, run.losses = None, progress, room.now, None, 0
    for name in set(players or ()) - {seat.name for seat in state.players}:
        withdraw(room, name, None)  # They went while the game was being told of them.


def reveal(room: HostedRoom, run: MatchRun) -> None:
    """Show what the game has done, up to its next sleep. After the last comes its question, or its end."""
    while run.unshown and run.sleeps_until <= room.now:
        _show_next(room, run)
    progress, match = run.next, room.state.match
    if not progress or not match or run.sleeps_until > room.now:
        return
    if not progress.is_over and not match.too_long:
        if progress.questions:
            run.next, run.round = None, _round(room, progress)
            run.too_late.difference_update(run.questions)
    elif room.term.provisional:
        return  # Only a host that is sure of its place may name a winner.
    elif not progress.is_over:
        end(room, "error", f"The match is too long: {MAX_LOG_STEPS:,} rounds, or 1.5 MB of answers, at most.")
    elif progress.error is None:
        winners = results.winners(match, progress)
        end(room, "finished", results.announce(match, winners), winners)
    else:
        if progress.traceback:
            room.tell_host(events.Status("traceback", progress.traceback, done=True))
        end(room, "error", progress.error)


def withdraw(room: HostedRoom, player: str, news: str | None, *, gave_up: bool = False) -> None:
    """A player is out of the match, if they were in one. `news` is the sentence that says why."""
    state, match, run = room.state, room.state.match, room.run
    if not (match and match.has_part(player)) or (run and run.next and run.next.is_over):
        return  # A result that is about to be shown stands.
    others = [other for other in match.seated if other != player]
    is_duel = len(others) == 1 and state.script.min_players > 1 and not state.script.drop_in
    # To give up a game for two is to lose it, and not to leave it.
    if not (gave_up and is_duel):
        may_return = match.may_return if gave_up else (*match.may_return, player)
        state.match = replace(match, gone=(*match.gone, player), may_return=may_return)
    if state.script.drop_in:
        if news:
            _say(room, news)
    elif is_duel:
        end(room, "quit", news or "", others)
    elif set(others) <= set(views.bots(state)):
        end(room, "quit", news or "")
    else:
        _say(room, f"{news} The computer plays on in their place.")


def take_part_back(room: HostedRoom, player: str, *, asked: bool = False) -> None:
    """Someone who gave up stays out, unless the game takes latecomers and they have `asked` to play again."""
    match, drop_in = room.state.match, room.state.script.drop_in
    if not match:
        return
    eligible = match.gone if asked and drop_in else match.may_return
    if player not in eligible:
        return

    def without(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name != player)

    room.state.match = replace(
        match, gone=without(match.gone), may_return=without(match.may_return), hidden=without(match.hidden)
    )
    if player in match.hidden and room.scene.points:
        room.tell_all(events.Score(results.shown_points(room)))
    if player in match.earned:
        _say(room, f"{player} is back, and takes over from the computer, but can no longer win this match.")
    elif drop_in:
        _say(room, f"{player} is back.")
    else:
        _say(room, f"{player} is back, and takes over from the computer.")


def hide(room: HostedRoom, name: str) -> None:
    """Take a name off the roster and the scores, for everyone. The host's own results still have it."""
    state = room.state
    state.wins = {each: wins for each, wins in state.wins.items() if each != name}
    had_points = name in room.scene.points
    if state.match:
        if name in state.match.everyone:
            state.match = replace(state.match, hidden=(*state.match.hidden, name))
    else:
        room.scene.points = {each: points for each, points in room.scene.points.items() if each != name}
        _keep_final_scene(room)
        # The last match's result is not sent again, since it may have the name in it.
        if had_points:
            state.history.keep_only_chat()
    if had_points:
        room.tell_all(events.Score(results.shown_points(room)))


def retire_name(room: HostedRoom, name: str) -> None:
    """A member is about to take another seat. The name that they leave keeps only what it has earned."""
    state = room.state
    if not (state.match and name in state.match.everyone):
        return
    if state.match.has_part(name) and not state.script.drop_in:
        raise Failure("bad_target", f"{name} has a part in this match already.")
    withdraw(room, name, None, gave_up=True)
    rounds = (*state.match.log.steps, step_of(state.answers, ""))
    if all(step.answers.get(name) is None for step in rounds):
        hide(room, name)
        state.match = replace(state.match, unrecorded=(*state.match.unrecorded, name))


def end(room: HostedRoom, reason: str, message: str, winners: Sequence[str] = ()) -> None:
    state, run, match = room.state, require_run(room), room.state.match
    assert match
    if room.term.provisional:
        winners = ()  # Another host may still be running this match, and only one may name a winner.
    while run.unshown:
        _show_next(room, run)
    _end_rebuild_notice(room, run)
    record(room, match, winners, finished=reason == "finished")
    leavers = results.leavers(match)
    credited = [name for name in winners if name not in leavers and name not in match.hidden]
    left = [name for name in leavers if name not in match.hidden]
    room.scene.points = results.shown_points(room)
    _remember(room, events.Over(credited, reason, message, _next_id(room), room.scene.points, left))
    _finish_commands(room, run)
    wins = {**state.wins, **{name: state.wins.get(name, 0) + 1 for name in credited}}
    state.wins = dict(list(wins.items())[-MAX_WINNERS_KEPT:])
    state.options, state.answers = match.log.options, []
    state.match = room.run = None
    _keep_final_scene(room)
    room.term.played_at = 0 if room.term.provisional else state.revision + 1
    room.outbox.send_now(StopSandbox())


def _keep_final_scene(room: HostedRoom) -> None:
    """It takes the log's place in the heir's copy, and so may be as large."""
    output = room.scene.as_output()
    room.state.final_scene = output if len(msgspec.json.encode(output)) <= MAX_LOG_BYTES else ()


def record(room: HostedRoom, match: Match, winners: Sequence[str] = (), *, finished: bool = False) -> None:
    """Give the results, final or so far, to each peer that has a part in them."""
    hosts = results.of(room, match, winners, finished=finished)
    guests = results.for_guests(hosts, match)
    if require_run(room).rebuilding:
        # The scores are not known yet, so this must not replace the results that were kept so far.
        room.tell_host(guests)
        return
    room.published.last_results = guests
    room.tell_host(hosts)
    send_results(room, room.attendance.welcomed.values(), guests)


def send_results(room: HostedRoom, clients: Iterable[Client], guests: messages.Results) -> None:
    players = {player.name for player in guests.players}
    peers = (client for client in clients if not client.from_browser and client is not room.host)
    room.tell([client for client in peers if client.name in players], guests)


def _finish_commands(room: HostedRoom, run: MatchRun) -> None:
    for request in run.unfinished:
        room.finish(request)
    if run.submitted:
        room.finish(run.submitted.request)
    for pending in run.pending_answers.values():
        room.finish(pending.request, Failure(*NO_MATCH))
    for client, line in run.waiting_chat:
        # The line may have been meant for a team, and everyone would hear it now.
        room.finish(Request(client, line), Failure("no_match", "The match ended before that could be said."))


def _show_next(room: HostedRoom, run: MatchRun) -> None:
    output = run.unshown.popleft()
    room.scene.apply(output)
    match output:
        case HistoryLine(event, to):
            room.tell(views.viewers(room, to), event)
        case ShowOutput():
            room.tell(views.viewers(room, output.to), views.board(output))
        case ScoreOutput():
            room.tell_all(events.Score(results.shown_points(room)))
        case Pause():
            run.sleeps_until, run.sleeps = run.sleeps_until + output.seconds, run.sleeps + 1


def _round(room: HostedRoom, progress: Progress) -> Round:
    state = room.state
    ids = range(state.asked - len(progress.questions) + 1, state.asked + 1)
    answered = {given.player for given in state.answers}
    asked = {each.player: (number, each) for number, each in zip(ids, progress.questions, strict=True)}
    still_open = {player: question for player, question in asked.items() if player not in answered}
    people = asked.keys() - set(views.bots(state))
    return Round(ids, still_open, people, progress.seconds, progress.secret, progress.race, state.revision)


def _end_rebuild_notice(room: HostedRoom, run: MatchRun) -> None:
    if run.rebuild_announced:
        run.rebuild_announced = False
        room.tell_all(events.Status("rebuilding", "", done=True))


def _next_id(room: HostedRoom) -> int:
    return room.state.history.last_id + 1


def _say(room: HostedRoom, text: str) -> None:
    _remember(room, events.Say(text, _next_id(room)))


def _remember(room: HostedRoom, event: events.Say | events.Over) -> None:
    room.state.history.add(HistoryLine(event))
    room.tell_all(event)
