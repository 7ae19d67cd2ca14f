"""What the sandbox does next: whose answer it gets, what the computer plays, and who is reseated."""

import math

from games.match import Accepted, Progress, Refused, ReseatRequest, WaitRequest
from peer.errors import Failure
from peer.protocol import events
from peer.protocol.commands import Answer, Skip
from peer.protocol.state import GivenAnswer, Match
from peer.room import clock, matches, results, views
from peer.room.effects import EndWait, Expire, GiveDefault, Reseat, SandboxJob, Submit
from peer.room.inputs import Replay, SandboxOutcome
from peer.room.model import Client, HostedRoom, MatchRun, PendingAnswer, Request, Round

THINKING_SECONDS = 1.5, 4.0
# With less time than this on the clock, a computer player is quicker in proportion.
UNHURRIED_SECONDS = 6

# A sandbox that is lost again and again, with no step in between, will not get any further.
MAX_SANDBOX_LOSSES = 3

TOO_LATE = "stale_answer", "Too late: that question is no longer open."
PAUSED = "match_paused", "The match is paused until another player is back."


def take_answer(room: HostedRoom, client: Client, answer: Answer) -> None:
    run = matches.require_part(room, client.name)
    if not room.term.provisional:
        run.pending_answers[client.name] = PendingAnswer(client, answer, room.now)
    elif answer.id is None:
        raise Failure(*PAUSED)
    else:
        # The question is put again on confirmation, and the player's peer then repeats this answer.
        notice = "Your answer is kept until another player is back."
        room.tell([client], events.Status("paused", notice, done=True))
        room.finish(Request(client, answer))


def skip(room: HostedRoom, host: Client, command: Skip) -> None:
    run, request = matches.require_run(room), Request(host, command)
    if room.term.provisional:
        raise Failure(*PAUSED)
    if command.id in (None, views.skip_id(room)) or (run.round and command.id in run.round.ids):
        if run.round:
            clock.skip(room, run.round)
        if run.waits_until is not None:
            run.waits_until = room.now
        run.sleeps_until = min(run.sleeps_until, room.now)
    run.unfinished.append(request)


def proceed(room: HostedRoom) -> None:
    """Show what is due, and give an idle sandbox its next job."""
    if room.run:
        matches.reveal(room, room.run)
    run, match = room.run, room.state.match
    if not (run and match) or room.term.provisional:
        return
    if run.round:
        clock.update(room, match, run, run.round)
    elif isinstance(wait := run.game_request(room.now), WaitRequest) and run.waits_until is None:
        run.waits_until = math.inf if wait.seconds is None else room.now + wait.seconds
    if not run.job and not room.term.handover and (job := _next_job(room, match, run)):
        run.job = job
        room.outbox.send_now(job)
    computer_is_answering = run.job and not run.submitted
    skip_is_under_way = run.round and run.round.skipped
    if room.term.handover or not (computer_is_answering or skip_is_under_way):
        for request in run.unfinished:
            room.finish(request)
        run.unfinished.clear()


def next_alarm(room: HostedRoom) -> float | None:
    """When something next happens by itself."""
    run = room.run
    if not run:
        return None
    times = [run.sleeps_until, run.waits_until]
    if round_ := run.round:
        times.append(round_.skipped_until)
        if round_.runs_from is not None:
            began = round_.runs_from - round_.used
            times += [began + seconds for bot, seconds in round_.thinking.items() if bot in round_.questions]
        if round_.deadline is not None:
            times += [round_.deadline, round_.deadline + clock.GRACE_SECONDS]
    return min((time for time in times if time is not None and room.now < time < math.inf), default=None)


def take_outcome(room: HostedRoom, job: SandboxJob, outcome: SandboxOutcome) -> None:
    run = room.run
    if not run or run.job is not job:
        return  # Its match has ended.
    if isinstance(outcome, Failure) and outcome.code == "sandbox_lost" and run.losses < MAX_SANDBOX_LOSSES:
        matches.rebuild(room, run)
        return
    if isinstance(outcome, Failure) or (isinstance(outcome, Refused) and not run.submitted):
        matches.end(room, "error", outcome.message)
        return
    submitted, run.job, run.submitted = run.submitted, None, None
    match job, outcome:
        case _, Refused(message=message) if submitted:
            _refuse(room, submitted.request, Failure("bad_answer", message))
        case _, Replay() as replay:
            matches.restore(room, run, replay)
        case Reseat(players), Progress() as progress:
            matches.log_step(room, run, progress, players=players)
        case Expire(absent), Progress() as progress:
            defaults = [_default(player, absent=player in absent) for player in run.questions]
            matches.log_step(room, run, progress, defaults)
        case _, Progress() as progress:
            matches.log_step(room, run, progress)
        case GiveDefault(player, absent), Accepted(progress=progress):
            _accept(room, run, _default(player, absent=absent), progress)
        case Submit(player, _, elapsed), Accepted(value=value, progress=progress):
            if submitted:
                run.unfinished.append(submitted.request)
            elif player not in views.bots(room.state):
                run.too_late.add(player)
            given = GivenAnswer(player, value, elapsed, "player" if submitted else "computer")
            _accept(room, run, given, progress)


def _default(player: str, *, absent: bool) -> GivenAnswer:
    return GivenAnswer(player, None, source="absence" if absent else "player")


def _accept(room: HostedRoom, run: MatchRun, given: GivenAnswer, progress: Progress | None) -> None:
    round_ = run.round
    assert round_
    del round_.questions[given.player]
    if progress:
        matches.log_step(room, run, progress, [given])
        return
    room.changes.add(given)
    if given.source == "player" and room.setup.in_turn and round_.seconds is not None and not round_.race:
        round_.is_open, round_.runs_from = False, None
        room.attendance.ask_again()


def _next_job(room: HostedRoom, match: Match, run: MatchRun) -> SandboxJob | None:
    """Computer players who are ready go first, so that an answer that was sent early waits for them."""
    round_, script = run.round, room.state.script
    if not round_:
        _next_answer(room, run)  # With no question open, this only refuses answers.
        if isinstance(run.game_request(room.now), ReseatRequest):
            players = views.line_up(room)
            return Reseat(players) if len(players) >= script.min_players else None
        return EndWait() if run.waits_until is not None and run.waits_until <= room.now else None
    if not round_.is_open:
        return None
    if script.drop_in and (leaver := next((name for name in round_.questions if name in match.gone), None)):
        return GiveDefault(leaver, absent=leaver not in round_.reached)
    if bot := _ready_bot(room, round_):
        if bot in match.gone and bot not in match.earned:
            results.note_earned(room, match, bot)
        return Submit(bot, None, _elapsed(round_, round_.thinking.get(bot, 0)))
    if job := _next_answer(room, run):
        return job
    if clock.is_due_to_close(room, match, run, round_):
        return Expire(clock.unreached(room, round_))
    if round_.skipped and clock.skips_to_computer(room, round_):
        people = [name for name in round_.questions if name not in match.gone]
        elapsed = _elapsed(round_, round_.time_at(room.now))
        return Submit(room.random.choice(people), None, elapsed) if people else None
    return None


def _ready_bot(room: HostedRoom, round_: Round) -> str | None:
    bots = set(views.bots(room.state))
    asked = [player for player in round_.questions if player in bots]
    if not (asked and round_.times_answers):
        return next(iter(asked), None)
    for bot in asked:
        if bot not in round_.thinking:
            hurry = min(1, (round_.seconds or UNHURRIED_SECONDS) / UNHURRIED_SECONDS)
            round_.thinking[bot] = room.random.uniform(*THINKING_SECONDS) * hurry
    first = min(asked, key=round_.thinking.__getitem__)
    # Once every person has answered, there is nobody left to keep pace with.
    last_to_answer = (round_.people or round_.skipped) and len(asked) == len(round_.questions)
    return first if last_to_answer or round_.time_at(room.now) >= round_.thinking[first] else None


def _next_answer(room: HostedRoom, run: MatchRun) -> Submit | None:
    """Take the first waiting answer that fits an open question, and refuse those before it that do not."""
    round_ = run.round
    for player, pending in list(run.pending_answers.items()):
        answer, request = pending.answer, pending.request
        if answer.id is None and player not in run.too_late and _may_be_sent_ahead(run):
            continue
        del run.pending_answers[player]
        if not (round_ and (asked := round_.questions.get(player))):
            room.finish(request, _not_asked(room, run, player))
        elif clock.is_late(round_, pending.at):
            room.finish(request, Failure(*TOO_LATE))
        elif answer.id not in (None, asked[0]):
            _refuse(room, request, Failure("stale_answer", "That question is no longer open."))
        else:
            run.submitted = pending
            return Submit(player, answer, _elapsed(round_, round_.time_at(pending.at)))
    return None


def _may_be_sent_ahead(run: MatchRun) -> bool:
    """An answer may wait for a question that is not yet shown, unless being first would be a gain."""
    return run.next is not None and run.next.seconds is None and not (run.next.race or run.next.request)


def _elapsed(round_: Round, seconds: float) -> float | None:
    return None if round_.seconds is None else round(max(0.0, min(seconds, round_.seconds)), 2)


def _not_asked(room: HostedRoom, run: MatchRun, player: str) -> Failure:
    if player in run.too_late:
        run.too_late.remove(player)
        return Failure(*TOO_LATE)
    if not run.round or run.round.secret:
        return Failure("not_your_turn", "It is not your turn.")
    awaited = ", ".join(views.overview(room).waiting_for)
    return Failure("not_your_turn", f"It is not your turn. Waiting for {awaited}.")


def _refuse(room: HostedRoom, request: Request, failure: Failure) -> None:
    """Refuse an answer, and have the open question put to its sender again."""
    room.finish(request, failure)
    request.client.asked = None
