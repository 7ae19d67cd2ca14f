"""Who is credited with what. Nobody wins, or scores, by what the computer played in their place."""

from collections.abc import Collection

from msgspec.structs import replace

from games.match import Points, Progress
from peer.protocol import messages
from peer.protocol.state import Match
from peer.room.model import HostedRoom


def leavers(match: Match) -> list[str]:
    """Those who have not seen the match through. One who came back counts if the computer played for them."""
    return [name for name in match.everyone if name in match.earned or not match.has_part(name)]


def winners(match: Match, progress: Progress) -> tuple[str, ...]:
    """The best of those who stayed. Failing any, they are the game's winners, who left and get no credit."""
    left = leavers(match)
    return progress.winners_among([name for name in match.everyone if name not in left]) or progress.winners


def note_earned(room: HostedRoom, match: Match, name: str) -> None:
    """The computer is about to play for someone for the first time. What they have now is theirs."""
    points, records = room.scene.points.get(name, 0), len(room.scene.records.get(name, ()))
    room.state.match = replace(
        match, earned={**match.earned, name: points}, own_records={**match.own_records, name: records}
    )


def earned_points(match: Match, points: Points) -> Points:
    """The game's own scoreboard, less what the computer has added to it."""
    return {name: match.earned.get(name, score) for name, score in points.items()}


def shown_points(room: HostedRoom) -> Points:
    match, points = room.state.match, room.scene.points
    if not match:
        return points
    return {name: score for name, score in earned_points(match, points).items() if name not in match.hidden}


def of(
    room: HostedRoom, match: Match, winners: Collection[str] = (), *, finished: bool = False
) -> messages.Results:
    """The host's record of the match. `winners` are the game's, and may include those who cannot win."""
    points, left = earned_points(match, room.scene.points), leavers(match)
    records = {name: rows[: match.own_records.get(name)] for name, rows in room.scene.records.items()}

    def result(name: str) -> messages.Outcome:
        if name in left:
            return "left"
        if winners:
            return "won" if name in winners else "lost"
        return "draw" if finished else "unfinished"

    players = tuple(
        messages.PlayerResult(
            name, points.get(name, 0 if points else None), result(name), records.get(name, ())
        )
        for name in match.everyone
        if name not in match.unrecorded
    )
    return messages.Results(match.id, room.state.script.name, players, hosted=True)


def for_guests(results: messages.Results, match: Match) -> messages.Results:
    players = tuple(replace(each, records=()) for each in results.players if each.name not in match.hidden)
    return messages.Results(results.match, results.game, players)


def announce(match: Match, winners: Collection[str]) -> str:
    """The sentence for a match that the game has finished."""
    if not winners:
        return "It is a draw."
    left = leavers(match)
    if not (credited := [name for name in winners if name not in left]):
        if any(name in match.earned for name in winners):
            return "The computer wins, for a player who left."
        return "Nobody wins, since the leader has left."
    *others, last = credited
    return f"{', '.join(others)} and {last} win." if others else f"{last} wins."
