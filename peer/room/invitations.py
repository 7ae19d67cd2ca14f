"""The invitations that a host has issued. A ticket opens one seat, once."""

from peer.errors import Failure
from peer.protocol import commands, events
from peer.protocol.state import IssuedInvitation
from peer.room import matches, names
from peer.room.effects import DeliverInvitation
from peer.room.model import HostedRoom, new_id, new_token

LIFETIME_SECONDS = 120
MAX_PENDING = 32


def issue(room: HostedRoom, command: commands.Invite) -> None:
    state, user = room.state, names.tidy(command.user)
    matches.require_waiting(room)
    if any(names.fold(seat.name) == names.fold(user) for seat in state.seats):
        raise Failure("user_busy", f"{user} is in this room already.")
    if any(names.fold(invitation.user) == names.fold(user) for invitation in state.invitations):
        raise Failure("already_invited", f"{user} is invited already.")
    if len(state.players) >= state.script.max_players:
        raise Failure("room_full", "The room is full.")
    if len(state.invitations) >= MAX_PENDING:
        raise Failure("too_many_invitations", f"A room can have {MAX_PENDING} open invitations at most.")
    invitation = IssuedInvitation(new_id(room.random), new_token(room.random), user)
    state.invitations += (invitation,)
    room.door.invited_at[invitation.id] = room.now
    game = state.script.name or state.script.title
    room.outbox.put(
        DeliverInvitation(
            command, invitation, state.code.locator, game, LIFETIME_SECONDS, room.setup.directory
        )
    )


def find(room: HostedRoom, invitation_id: str | None) -> IssuedInvitation | None:
    return next((each for each in room.state.invitations if each.id == invitation_id), None)


def end(room: HostedRoom, invitation_id: str | None, reason: str) -> None:
    if invitation := find(room, invitation_id):
        room.state.invitations = tuple(each for each in room.state.invitations if each is not invitation)
        room.door.invited_at.pop(invitation.id, None)
        room.tell_all(events.InvitationEnded(invitation.id, reason, invitation.user))


def accept(room: HostedRoom, invitation_id: str | None, name: str) -> None:
    """An invitee may come by the code instead."""
    namesakes = (each.id for each in room.state.invitations if names.fold(each.user) == names.fold(name))
    end(room, invitation_id or next(namesakes, None), "accepted")


def expire(room: HostedRoom) -> None:
    for invitation in room.state.invitations:
        if room.now - room.door.invited_at.get(invitation.id, room.term.began) > LIFETIME_SECONDS:
            end(room, invitation.id, "expired")
