"""A round's clock: when it runs, when it stops because most players have dropped, and when the round closes.

From the host, a class that has gone offline looks the same as a host who has. So when several people are
asked and most of them fall silent, the clock goes back to that moment and waits for them. A lost connection
is noticed only after some seconds, and a clock could run out meanwhile. So a round does not close on time
until a roll call has shown that most of them are still there.
"""

from collections.abc import Collection

from peer.protocol.state import Match
from peer.room import views
from peer.room.effects import Ping
from peer.room.model import RETURN_SECONDS, HostedRoom, MatchRun, Round

# A player's countdown starts when the question arrives, and their answer has the way back to make.
GRACE_SECONDS = 0.3
# A connection that is alive answers two pings in this time.
SILENT_SECONDS = 4.5
ROLL_CALL_SECONDS = 2
# When a clock is cut short, front ends get this long to send what has been typed, ticked or drawn.
HAND_IN_SECONDS = 1
# In a game that people drop in and out of, those who are away get this long after the last answer.
ABSENT_SECONDS = 3


def update(room: HostedRoom, match: Match, run: MatchRun, round_: Round) -> None:
    """Start, stop or restart the clock, by who is in touch now."""
    if not round_.is_open:
        _open(room, round_)
    if not (round_.is_open and (round_.seconds is not None or room.state.script.drop_in)):
        return
    _note_reached(room, round_)
    heard = _last_heard(room, match)
    silent = _silent(room, round_, heard)
    run.expected |= heard.keys() - silent
    lost_at = _majority_lost_at(run, round_, heard, silent)
    if lost_at is not None and round_.runs_from is not None:
        round_.used, round_.runs_from, round_.only_absent_since = round_.time_at(lost_at), None, None
    elif lost_at is None and round_.runs_from is None:
        # Those who dropped together come back over a few seconds.
        round_.runs_from = room.now + (RETURN_SECONDS if silent & run.expected else 0)
        round_.roll_call_at = None
        room.attendance.ask_again()


def skip(room: HostedRoom, round_: Round) -> None:
    """Cut the round short, but leave time to hand in any answer that may be half made."""
    if round_.skipped:
        return
    present = {client.name for client in room.attendance.present.values()}
    asked = (question for _, question in round_.questions.values() if question.player in present)
    may_have_drafts = any(each.many or not (each.choices or each.cells or each.moves) for each in asked)
    hands_in = may_have_drafts and round_.deadline is not None and not round_.race
    round_.skipped_until = room.now + (HAND_IN_SECONDS if hands_in else 0)


def skips_to_computer(room: HostedRoom, round_: Round) -> bool:
    """Whether a skip has the computer answer, where otherwise it gives the default.

    A game with no clock may not expect a default. One with `moves` takes it as a loss on time, which a host
    must not be able to hand to an opponent.
    """
    if room.state.script.drop_in:
        return False
    asks_for_move = not round_.race and any(question.moves for _, question in round_.questions.values())
    return round_.seconds is None or asks_for_move


def is_late(round_: Round, time: float) -> bool:
    if round_.deadline is None:
        return False
    closed_by_skip = round_.skipped_until is not None and time >= round_.skipped_until
    return closed_by_skip or time >= round_.deadline + GRACE_SECONDS


def is_due_to_close(room: HostedRoom, match: Match, run: MatchRun, round_: Round) -> bool:
    """Whether all who have not answered get the default now."""
    if round_.skipped_until is not None:
        return (
            not skips_to_computer(room, round_)
            and _roll_call_is_over(room, match, run, round_)
            and room.now >= round_.skipped_until
        )
    if round_.deadline is not None and room.now >= round_.deadline:
        return _roll_call_is_over(room, match, run, round_) and is_late(round_, room.now)
    return _waited_for_absent(room, match, round_)


def unreached(room: HostedRoom, round_: Round) -> tuple[str, ...]:
    """The people whose questions are open and never got to them. Only a `DROP_IN` game is told."""
    if not room.state.script.drop_in:
        return ()
    return tuple(name for name in round_.questions if name in round_.people - round_.reached)


def expect_those_here(room: HostedRoom, match: Match, run: MatchRun, round_: Round) -> None:
    """A round has closed without those who are silent, so the next need not wait for them."""
    heard = _last_heard(room, match)
    silent = _silent(room, round_, heard)
    if round_.skipped or 2 * len(silent & run.expected) <= len(run.expected):
        run.expected = heard.keys() - silent


def _open(room: HostedRoom, round_: Round) -> None:
    """Time runs from when the players can see the question."""
    if round_.times_answers and room.state.heir and room.outbox.acknowledged < round_.revision:
        return
    # After a takeover it starts afresh, and only once everyone has had time to come back.
    all_back_at = room.term.began + RETURN_SECONDS if room.misses_earlier_seats else 0
    round_.is_open, round_.runs_from, round_.used = True, max(room.now, all_back_at), 0


def _note_reached(room: HostedRoom, round_: Round) -> None:
    """A connection that has been heard from since a question was sent on it has carried that question."""
    for client in room.attendance.present.values():
        asked = round_.questions.get(client.name)
        if asked and client.asked == asked[0] and room.attendance.heard_at[client.seat] > client.asked_at:
            round_.reached.add(client.name)


def _last_heard(room: HostedRoom, match: Match) -> dict[str, float]:
    """When each person who is in the match was last heard from."""
    return {
        seat.name: room.attendance.heard_at[seat.id]
        for seat in room.state.seats
        if seat.role == "player" and match.has_part(seat.name)
    }


def _silent(room: HostedRoom, round_: Round, heard: dict[str, float]) -> set[str]:
    since = room.now - SILENT_SECONDS
    if round_.roll_call_at is not None and room.now - round_.roll_call_at >= ROLL_CALL_SECONDS:
        since = max(since, round_.roll_call_at)
    away = set(views.away(room))
    return {name for name, time in heard.items() if time < since or name in away}


def _majority_lost_at(
    run: MatchRun, round_: Round, heard: dict[str, float], silent: Collection[str]
) -> float | None:
    """When most of those who are asked fell silent, if they have."""
    # Who is asked in secret must make no difference that the others could see.
    asked = heard.keys() if round_.secret else heard.keys() & round_.people
    expected = (asked & run.expected) or asked
    lost = {name for name in expected if name in silent}
    if len(asked) < 2 or 2 * len(lost) <= len(expected):
        return None
    if not round_.secret and lost.isdisjoint(round_.questions):
        return None  # They had all answered before they went.
    return sorted(heard[name] for name in lost)[len(expected) // 2]


def _roll_call_is_over(room: HostedRoom, match: Match, run: MatchRun, round_: Round) -> bool:
    """Whether enough people have been heard from to close the round. If not, they are pinged."""
    heard = _last_heard(room, match)
    silent = _silent(room, round_, heard)
    called_at = room.now if round_.roll_call_at is None else round_.roll_call_at
    unheard = {name for name, time in heard.items() if time < called_at} - silent
    may_stall = not round_.skipped and _majority_lost_at(run, round_, heard, silent | unheard) is not None
    if not may_stall and unheard.isdisjoint(unreached(room, round_)):
        return True
    if round_.roll_call_at is None:
        round_.roll_call_at = room.now
        connections = (each.connection for each in room.attendance.present.values() if each.name in unheard)
        room.outbox.send_now(Ping(tuple(connections)))
    return False


def _waited_for_absent(room: HostedRoom, match: Match, round_: Round) -> bool:
    """Whether only people who are away are still asked, and the others have waited a moment for them."""
    if not room.state.script.drop_in or round_.secret or round_.runs_from is None:
        return False
    away = set(views.away(room))
    others_are_here = not _last_heard(room, match).keys() <= away
    lone_clock = len(round_.people) == 1 and round_.seconds is not None
    if not (others_are_here and round_.questions.keys() <= away) or lone_clock:
        round_.only_absent_since = None
        return False
    if round_.only_absent_since is None:
        round_.only_absent_since = max(room.now, round_.runs_from)
    return room.now >= round_.only_absent_since + ABSENT_SECONDS
