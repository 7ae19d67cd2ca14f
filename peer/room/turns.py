"""A round of questions: whose answer the sandbox gets next, what the computer plays, and when time is up."""

from games.match import Accepted, Progress, Refused
from peer.errors import Failure
from peer.protocol import events
from peer.protocol.commands import Answer
from peer.room import narration, playing, views
from peer.room.attendance import Client
from peer.room.effects import Expire, SandboxJob, Submit
from peer.room.inputs import Replay, SandboxOutcome
from peer.room.match_run import MatchRun, Offer, Round
from peer.room.room import HostedRoom
from peer.room.tenure import REGATHER_SECONDS

# A player's countdown starts when the question arrives, and their answer has the way back to make.
GRACE_SECONDS = 0.3
THINKING_SECONDS = 1.5, 4.0
# With less time than this on the clock, a computer player is quicker in proportion.
UNHURRIED_SECONDS = 6

TOO_LATE = "stale_answer", "Too late: that question is no longer open."
PAUSED = "match_paused", "The match is paused until another player is back."


def take_answer(room: HostedRoom, client: Client, answer: Answer) -> None:
    run = playing.require_part(room, client.name)
    if not room.tenure.paused:
        run.offers[client.name] = Offer(client, answer, room.now)
    elif answer.id is None:
        raise Failure(*PAUSED)
    else:
        # The question is put again on confirmation, and the player's peer then repeats this answer.
        room.tell(
            [client], events.Status("paused", "Your answer is kept until another player is back.", True)
        )
        room.finish(client, "answer")


def skip(room: HostedRoom, host: Client) -> None:
    run = playing.require_run(room)
    if room.tenure.paused:
        raise Failure(*PAUSED)
    if run.round:
        run.round.skipped = True
    run.sleeps_until = min(run.sleeps_until, room.now)
    run.unfinished.append((host, "skip"))


def proceed(room: HostedRoom) -> None:
    """Show what is due, and give an idle sandbox its next job."""
    if room.run:
        playing.reveal(room, room.run)
    run = room.run
    if not run or room.tenure.paused:
        return
    if run.round and run.round.opened is None:
        _open(room, run.round)
    if not run.job and not room.tenure.handover and (job := _next_job(room, run)):
        run.job = job
        room.outbox.send_now(job)
    # To a program written for version 1, a last answer is done only when the match is over.
    match = room.state.match
    ending = run.next and not run.next.questions and match and match.log.version == 1
    if room.tenure.handover or not (ending or (run.job and not run.sender)):
        for client, action in run.unfinished:
            room.finish(client, action)
        run.unfinished.clear()


def next_alarm(room: HostedRoom) -> float | None:
    """When something next happens by itself."""
    run = room.run
    if not run:
        return None
    times = [run.sleeps_until]
    if (round_ := run.round) and round_.opened is not None:
        times += [round_.opened + round_.thinking[bot] for bot in round_.thinking if bot in round_.questions]
        times += [] if round_.deadline is None else [round_.deadline + GRACE_SECONDS]
    return min((time for time in times if time > room.now), default=None)


def take_outcome(room: HostedRoom, job: SandboxJob, outcome: SandboxOutcome) -> None:
    run = room.run
    if not run or run.job is not job:
        return  # Its match has ended.
    if isinstance(outcome, Failure) or (isinstance(outcome, Refused) and not run.sender):
        playing.end(room, "error", outcome.message)
        return
    sender, round_, run.job, run.sender = run.sender, run.round, None, None
    match job, outcome:
        case _, Refused(message=message) if sender:
            _refuse(room, sender, Failure("bad_answer", message))
        case _, Replay() as replay:
            playing.restore(room, run, replay)
        case _, Progress() as progress:
            if round_:
                round_.answers.update(dict.fromkeys(round_.questions))
            playing.log_step(room, run, progress)
        case Submit(player, _, elapsed), Accepted(value=value, progress=progress) if round_:
            del round_.questions[player]
            round_.answers[player] = value
            if elapsed is not None and value is not None:
                round_.elapsed[player] = elapsed
            if sender:
                run.unfinished.append((sender, "answer"))
            elif player not in views.bots(room.state):
                run.too_late.add(player)
            if progress:
                playing.log_step(room, run, progress)
            elif sender and room.setup.in_turn and round_.seconds is not None and not round_.race:
                round_.opened = None
                room.attendance.ask_again()


def _open(room: HostedRoom, round_: Round) -> None:
    """Time runs from when the players can see the question."""
    if round_.times_answers and room.state.heir and room.outbox.acknowledged < round_.revision:
        return
    # After a takeover it starts afresh, and only once everyone has had time to come back.
    tenure = room.tenure
    regathered = tenure.began + REGATHER_SECONDS if tenure.witnesses & room.attendance.away.keys() else 0
    round_.opened = max(room.now, regathered)
    round_.deadline = None if round_.seconds is None else round_.opened + round_.seconds


def _next_job(room: HostedRoom, run: MatchRun) -> SandboxJob | None:
    """Computer players who are ready go first, so that an answer that was sent early waits for them."""
    round_ = run.round
    if not round_:
        return _next_offer(room, run)
    if round_.opened is None:
        return None
    if bot := _ready_bot(room, round_, round_.opened):
        return Submit(bot, None, _elapsed(round_, round_.thinking.get(bot, 0)))
    if job := _next_offer(room, run):
        return job
    if _is_over(round_, room.now):
        return Expire()
    return Submit(room.random.choice(list(round_.questions)), None) if round_.skipped else None


def _is_over(round_: Round, time: float) -> bool:
    return round_.deadline is not None and (round_.skipped or time >= round_.deadline + GRACE_SECONDS)


def _ready_bot(room: HostedRoom, round_: Round, opened: float) -> str | None:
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
    last_to_answer = round_.asks_people and len(asked) == len(round_.questions)
    return first if last_to_answer or room.now >= opened + round_.thinking[first] else None


def _next_offer(room: HostedRoom, run: MatchRun) -> Submit | None:
    round_ = run.round
    for player, (client, answer, at) in list(run.offers.items()):
        if answer.id is None and player not in run.too_late and _may_be_sent_ahead(run):
            continue
        del run.offers[player]
        if not (round_ and (asked := round_.questions.get(player))):
            room.finish(client, "answer", _not_asked(run, player))
        elif _is_over(round_, at):
            room.finish(client, "answer", Failure(*TOO_LATE))
        elif answer.id not in (None, asked[0]):
            _refuse(room, client, Failure("stale_answer", "That question is no longer open."))
        else:
            run.sender = client
            meant = narration.as_meant(client, asked[1], answer)
            return Submit(player, meant, _elapsed(round_, at - (round_.opened or 0)))
    return None


def _may_be_sent_ahead(run: MatchRun) -> bool:
    """An answer waits out a sleep, unless it would gain by being first."""
    return run.next is not None and run.next.seconds is None and not run.next.race


def _elapsed(round_: Round, seconds: float) -> float | None:
    return None if round_.seconds is None else round(max(0.0, min(seconds, round_.seconds)), 2)


def _not_asked(run: MatchRun, player: str) -> Failure:
    if player in run.too_late:
        run.too_late.remove(player)
        return Failure(*TOO_LATE)
    if not run.round or run.round.secret:
        return Failure("not_your_turn", "It is not your turn.")
    return Failure("not_your_turn", f"It is not your turn. Waiting for {', '.join(run.questions)}.")


def _refuse(room: HostedRoom, client: Client, failure: Failure) -> None:
    room.finish(client, "answer", failure)
    client.asked = None
