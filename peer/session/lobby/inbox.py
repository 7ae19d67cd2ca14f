"""The invitations that a player holds. Accepting or declining goes to the host who issued one."""

import asyncio
from contextlib import aclosing, suppress

from matchmaker import contract
from peer.errors import Failure
from peer.net.handshake import Credential
from peer.protocol import commands, events
from peer.room import names
from peer.room.member import Member
from peer.session import entrances
from peer.session.channel import RemoteChannel
from peer.session.context import Context
from peer.session.lobby.mutes import Mutes
from peer.session.membership import Membership
from peer.session.venue import Venue
from peer.tasks import Tasks

MAX_HELD = 20

# By the failure to get in: how the invitation ends, and the error's code and message.
CLOSED = "closed", "room_closed", "That room has closed, or its host cannot be reached."
ENDINGS = {
    "room_full": ("full", "room_full", "That room has filled up."),
    "room_started": ("started", "room_started", "That room has started its match."),
    "unknown_seat": ("expired", "invitation_expired", "That invitation is no longer open."),
    "room_not_found": CLOSED,
    "host_unreachable": CLOSED,
}


class Inbox:
    def __init__(self, context: Context, mutes: Mutes) -> None:
        self._context, self._mutes = context, mutes
        self._held: dict[str, tuple[contract.Invitation, asyncio.TimerHandle]] = {}
        self.declining = Tasks()

    def receive(self, invitation: contract.Invitation, *, verified: bool) -> None:
        if invitation.id in self._held or invitation.sender in self._mutes:
            return
        if len(self._held) >= MAX_HELD:
            self._end(next(iter(self._held)), "expired")
        expiry = asyncio.get_running_loop().call_later(
            invitation.lifetime, self._end, invitation.id, "expired"
        )
        self._held[invitation.id] = invitation, expiry
        sender = names.tidy(invitation.sender)
        self._context.emit(
            events.Invitation(invitation.id, sender, invitation.game[: contract.MAX_GAME_LABEL], verified)
        )

    def drop_muted(self) -> None:
        for invitation, _ in list(self._held.values()):
            if invitation.sender in self._mutes:
                self._end(invitation.id, "muted")

    async def accept(self, which: str | None, name: str) -> Membership:
        context, invitation, member = self._context, self._find(which), Member(name)
        context.emit(events.Status("finding", f"Looking for {names.tidy(invitation.sender)}'s room."))
        try:
            channel = await entrances.find_seat(
                context, invitation.locator, _ticket(invitation), member, directory=invitation.directory
            )
        except Failure as failure:
            if failure.code not in ENDINGS:
                raise
            reason, code, message = ENDINGS[failure.code]
            self._end(invitation.id, reason)
            raise Failure(code, message) from None
        self._end(invitation.id, "accepted")
        return entrances.take_up(context, member, channel, directory=invitation.directory)

    def decline(self, which: str | None) -> None:
        invitation = self._find(which)
        self._end(invitation.id, "declined")
        self.declining.start(self._tell_host(invitation))

    async def close(self) -> None:
        for _, expiry in self._held.values():
            expiry.cancel()
        await self.declining.close()

    def _find(self, which: str | None) -> contract.Invitation:
        held = [invitation for invitation, _ in self._held.values()]
        if which is None and len(held) > 1:
            raise Failure("unknown_invitation", "You hold several invitations. Say whose you mean.")
        for invitation in reversed(held):
            if which is None or which == invitation.id or names.fold(which) == names.fold(invitation.sender):
                return invitation
        raise Failure("unknown_invitation", "You hold no such invitation. It may have expired.")

    def _end(self, invitation_id: str, reason: str) -> None:
        if held := self._held.pop(invitation_id, None):
            held[1].cancel()
            self._context.emit(events.InvitationEnded(invitation_id, reason))

    async def _tell_host(self, invitation: contract.Invitation) -> None:
        context = self._context
        # Saying no must not show a hidden address to a directory that the inviter chose.
        listed_at = None if context.settings.relay_only else invitation.directory
        with suppress(Failure):  # Then the invitation expires there.
            venue = Venue(context.settings, context.directory_at(listed_at))
            hosts = venue.search(invitation.locator, _ticket(invitation))
            async with aclosing(hosts):
                channel = RemoteChannel(await anext(hosts))
                await channel.ask(commands.Decline())
                await channel.close()


def _ticket(invitation: contract.Invitation) -> Credential:
    return Credential(invitation.id, invitation.ticket)
