"""What a front end offers a host: ways to get a match moving again, and ways to leave."""

from typing import NamedTuple

from peer.protocol import commands
from peer.ui.text import one_line
from peer.ui.view import RoomView

MAX_OF_A_KIND = 3
"""No more than this many members get a suggestion each. The commands still reach the others."""


class Suggestion(NamedTuple):
    label: str
    command: commands.HostCommand


class Decision(NamedTuple):
    """A person is asked to decide this, before any command is sent."""

    question: str
    note: str
    options: dict[str, tuple[commands.AnyCommand, ...]]
    """Each label stands for the commands to send, in order. The one that loses least comes first."""


def suggestions(room: RoomView) -> list[Suggestion]:
    """Return what this player could do, as the host, about those who keep the others waiting."""
    if not (room.hosting and (state := room.state)):
        return []
    found = [
        Suggestion(one_line(f"Give {owner}'s seat to {namesake}"), commands.GiveSeat(owner, namesake))
        for namesake, owner in room.controls.namesakes.items()
    ][:MAX_OF_A_KIND]
    if not room.playing:
        return found
    if state.stalled == "too_few":
        found.append(Suggestion("End the match", commands.EndMatch()))
    elif state.stalled == "dropped" and room.controls.skip_id is not None:
        found.append(Suggestion("Go on without them", commands.Skip(room.controls.skip_id)))
    elif not state.drop_in:
        # This does not depend on who is being asked, which may be a secret.
        absent = [name for name in state.away if name in state.players and name not in state.sitting_out]
        found += [
            Suggestion(one_line(f"Stop waiting for {name}"), commands.Replace(name))
            for name in absent[:MAX_OF_A_KIND]
        ]
    return found


def how_to_leave(room: RoomView) -> Decision | None:
    """Return what to ask a host who wants to leave, since that affects everyone in the room."""
    if room.local or not (room.hosting and (state := room.state)):
        return None
    leave = commands.Leave()
    if not room.playing:
        if state.heir:
            return Decision("Leave the room?", _takes_over(state.heir), {"Hand over": (leave,)})
        return Decision("Close the room?", "Nobody can host it in your place.", {"Close the room": (leave,)})
    notes = ["Pause keeps every seat until you resume.", "End stops the match with no winner."]
    options: dict[str, tuple[commands.AnyCommand, ...]] = {
        "Pause": (commands.PauseRoom(),),
        "End": (commands.EndMatch(), leave),
    }
    if state.heir:
        notes.append(f"If you hand over, {_takes_over(state.heir)}")
        options["Hand over"] = (leave,)
    return Decision("Leave in the middle of the match?", " ".join(notes), options)


def _takes_over(heir: str) -> str:
    return f"{one_line(heir)} becomes the host."
