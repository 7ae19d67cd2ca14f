"""A match in a room: starting it, taking answers in turn, and ending it."""

from games.match import Accepted, Log, Progress, Refused, Say, Show, Step, Value
from peer.errors import Failure
from peer.protocol import events
from peer.protocol.commands import Answer
from peer.protocol.state import MAX_LOG_STEPS, Advance, Line, Match
from peer.room import views
from peer.room.effects import Begin, Rebuild, SandboxJob, StopSandbox, Submit
from peer.room.room import Room, Table, Visit, new_token

Outcome = Progress | list[Progress] | Accepted | Refused | Failure

NO_MATCH = "no_match", "No match is being played."


def require_waiting(room: Room) -> None:
    if room.state.match:
        raise Failure("match_running", "A match is being played. That has to wait until it is over.")


def line_up(room: Room) -> tuple[str, ...]:
    """Who would play if a match started now. Those who are away sit it out."""
    require_waiting(room)
    script = room.state.script
    players = tuple(seat.name for seat in room.state.players if seat.id not in room.away)
    if len(players) < script.min_players:
        raise Failure(
            "too_few_players",
            f"{script.title} needs {script.min_players} players, and the room has {len(players)}. "
            "Wait for a friend, or add a computer player.",
        )
    return players


def start(room: Room, players: tuple[str, ...]) -> None:
    state = room.state
    state.match = Match(Log(state.script.sha256, new_token(room.random), players))
    state.history.keep_only_chat()
    room.boards.clear()
    room.changed = True
    open_table(room)


def open_table(room: Room) -> None:
    """Have the sandbox catch up with the state's match, if there is one."""
    if match := room.state.match:
        job = (Rebuild if match.log.steps else Begin)(room.state.script, match.log)
        room.table = Table(job)
        room.outbox.rush(job)


def require_part(room: Room, player: str) -> Table:
    table, match = room.table, room.state.match
    if not table or not match:
        raise Failure(*NO_MATCH)
    if player not in match.log.players or player in match.stand_ins:
        raise Failure("not_playing", "You are watching this match, not playing in it.")
    return table


def take_answer(room: Room, visit: Visit, player: str, answer: Answer) -> None:
    table = require_part(room, player)
    if room.state.rank.confirmed:
        table.queue[player] = visit, answer
    elif answer.id is None:
        raise Failure("match_paused", "The match is paused until another player is back.")
    else:
        # The question is put again on confirmation, and the player's peer then repeats this answer.
        room.tell([visit], events.Status("paused", "Your answer is kept until another player is back.", True))
        room.finish(visit, "answer")


def proceed(room: Room) -> None:
    """Give an idle sandbox its next answer. Computer players go first, so one sent early waits for them."""
    table = room.table
    if not table or not room.state.rank.confirmed:
        return
    bots = views.bots(room.state)
    bot = next((player for player in table.questions if player in bots), None)
    while table.answered and (bot is None or room.handover):
        room.finish(table.answered.pop(), "answer")
    if table.job or room.handover:
        return
    if bot is not None:
        table.job = Submit(bot, None)
    while table.queue and not table.job:
        player = next(iter(table.queue))
        visit, answer = table.queue.pop(player)
        if player not in table.questions:
            waiting = f"It is not your turn. Waiting for {', '.join(table.questions)}."
            room.finish(visit, "answer", Failure("not_your_turn", waiting))
        elif answer.id not in (None, table.questions[player][0]):
            _refuse(room, visit, Failure("stale_answer", "That question is no longer open."))
        else:
            table.job, table.sender = Submit(player, answer), visit
    if table.job:
        room.outbox.rush(table.job)


def take_outcome(room: Room, job: SandboxJob, outcome: Outcome) -> None:
    table = room.table
    if not table or table.job is not job:
        return  # Its match has ended.
    sender, table.job, table.sender = table.sender, None, None
    if sender and isinstance(outcome, Refused):
        _refuse(room, sender, Failure("bad_answer", outcome.message))
        return
    if sender:
        table.answered.append(sender)
    match job, outcome:
        case _, Failure(message=message) | Refused(message=message):
            end(room, "error", message)
        case _, Progress() as first:
            _log(room, table, {}, first)
        case _, list(replayed):
            _restore(room, table, replayed)
        case Submit(player=player), Accepted(value=value, progress=progress):
            table.questions.pop(player)
            table.answers[player] = value
            room.stirred = True
            if progress:
                _log(room, table, table.answers, progress)


def withdraw(room: Room, player: str, why: str) -> None:
    """A player is out of the match, if they were in one. `why` follows their name."""
    match = room.state.match
    if not match or player not in match.log.players or player in match.stand_ins:
        return
    others = [other for other in match.log.players if other != player]
    if len(others) == 1:
        end(room, "quit", f"{player} {why}.", others)
    elif set(others) <= set(views.bots(room.state)):
        end(room, "quit", f"{player} {why}.")
    else:
        match.stand_ins.append(player)
        _remember(room, events.Say(f"{player} {why}. The computer plays on in their place.", _next_id(room)))
        room.changed = True


def end(room: Room, reason: str, message: str, winners: list[str] | None = None) -> None:
    if not room.state.rank.confirmed:
        winners = None  # Another host may still be running this match, and only one may name a winner.
    _remember(room, events.Over(winners or [], reason, message, _next_id(room)))
    if table := room.table:
        for visit in filter(None, (*table.answered, table.sender)):
            room.finish(visit, "answer")
        for visit, _ in table.queue.values():
            room.finish(visit, "answer", Failure(*NO_MATCH))
    room.state.match = room.table = None
    room.changed = True
    room.played_at = room.state.revision + 1 if room.state.rank.confirmed else 0
    room.outbox.rush(StopSandbox())


def _refuse(room: Room, visit: Visit, failure: Failure) -> None:
    room.finish(visit, "answer", failure)
    visit.asked = None


def _log(room: Room, table: Table, answers: dict[str, Value], progress: Progress) -> None:
    state = room.state
    lines: list[Line] = []
    for output in progress.output:
        if isinstance(output, Say):
            lines.append(Line(events.Say(output.text, _next_id(room) + len(lines)), output.to))
            room.tell(views.viewers(room, output.to), lines[-1].event)
        else:
            room.tell(views.viewers(room, output.to), _put_up(room, output))
    step = Step(answers, progress.digest)
    room.advance = Advance(state.revision + 1, step, lines, state.asked + len(progress.questions))
    state.apply(room.advance)
    room.played_at = state.revision
    _ask(room, table, progress)
    if progress.error is not None:
        end(room, "error", progress.error)
    elif not progress.questions:
        end(room, "finished", _result(progress.winners), list(progress.winners))
    elif state.match and state.match.too_long:
        end(room, "error", f"The match is too long: {MAX_LOG_STEPS:,} rounds, or 1.5 MB of answers, at most.")


def _restore(room: Room, table: Table, replayed: list[Progress]) -> None:
    for progress in replayed:
        for output in progress.output:
            if isinstance(output, Show):
                _put_up(room, output)
    for visit in room.present.values():
        if visit.seat and (board := views.current_board(room, visit.seat)):
            room.tell([visit], board)
    _ask(room, table, replayed[-1])
    room.stirred = True
    if not table.questions:
        end(room, "error", replayed[-1].error or "The match could not be rebuilt from its log.")


def _ask(room: Room, table: Table, progress: Progress) -> None:
    first = room.state.asked - len(progress.questions) + 1
    table.questions = {
        asked.player: (number, asked) for number, asked in enumerate(progress.questions, first)
    }
    table.answers = {}


def _put_up(room: Room, show: Show) -> events.Show:
    board = views.board(show)
    if show.to is None:
        room.boards = {None: board}
    else:
        room.boards.update(dict.fromkeys(show.to, board))
    return board


def _next_id(room: Room) -> int:
    return room.state.history.last_id + 1


def _remember(room: Room, event: events.Say | events.Over) -> None:
    room.state.history.add(Line(event))
    room.tell_all(event)


def _result(winners: tuple[str, ...]) -> str:
    if not winners:
        return "It is a draw."
    *others, last = winners
    return f"{', '.join(others)} and {last} win." if others else f"{last} wins."
