"""Invitations: sending one to its invitee, and holding those that come until they are answered."""

import asyncio
from collections.abc import Callable

from matchmaker import contract
from peer.directory import Directory, is_passing
from peer.errors import Failure
from peer.lobby.account import RESTART_SECONDS, Account, Mutes
from peer.network import Lan
from peer.protocol import events
from peer.room import names
from peer.room.effects import DeliverInvitation

MAX_HELD = 20


async def send_invitation(
    job: DeliverInvitation, account: Account, directory: Directory | None, lan: Lan | None
) -> None:
    """An account's invitation goes through the directory, and any other straight across the LAN."""
    invitation, token = job.invitation, account.token()

    async def sent_on_lan() -> bool:
        message = contract.InvitationNotice(
            invitation.id, account.name, invitation.ticket, job.locator, job.game, job.lifetime, job.directory
        )
        return lan is not None and await lan.invite(invitation.user, message)

    if not (directory and token):
        if not await sent_on_lan():
            hint = " Log in to invite players elsewhere." if directory else ""
            raise Failure("user_offline", f"{invitation.user} is not in the lobby on this network.{hint}")
        return
    request = contract.InvitationRequest(
        invitation.id,
        invitation.user,
        invitation.ticket,
        job.locator,
        job.game[: contract.MAX_GAME_LABEL],
        job.lifetime,
        None if job.directory == directory.url else job.directory,
    )
    try:
        await directory.invite(token, request)
    except Failure as failure:
        if (failure.code == "user_unknown" or is_passing(failure)) and await sent_on_lan():
            return
        if not is_passing(failure):
            raise
        await account.ask("Inviting", lambda at, token: at.invite(token, request), RESTART_SECONDS)


class Inbox:
    """This holds a player's invitations. It is the session that takes an answer to the host who sent one."""

    def __init__(self, mutes: Mutes, emit: Callable[[events.Event], None]) -> None:
        self._mutes, self._emit = mutes, emit
        self._held: dict[str, tuple[contract.InvitationNotice, asyncio.TimerHandle]] = {}

    def receive(self, invitation: contract.InvitationNotice, *, verified: bool) -> None:
        if invitation.id in self._held or invitation.sender in self._mutes:
            return
        if len(self._held) >= MAX_HELD:
            self.end(next(iter(self._held)), "expired")
        expiry = asyncio.get_running_loop().call_later(
            invitation.lifetime, self.end, invitation.id, "expired"
        )
        self._held[invitation.id] = invitation, expiry
        sender, game = names.tidy(invitation.sender), invitation.game[: contract.MAX_GAME_LABEL]
        self._emit(events.Invitation(invitation.id, sender, game, verified))

    def find(self, which: str | None) -> contract.InvitationNotice:
        """`which` is an invitation's id or its sender's name, and may be left out when only one is held."""
        held = [invitation for invitation, _ in self._held.values()]
        if which is None and len(held) > 1:
            raise Failure("unknown_invitation", "You hold several invitations. Say whose you mean.")
        for invitation in reversed(held):
            if which is None or which == invitation.id or names.fold(which) == names.fold(invitation.sender):
                return invitation
        raise Failure("unknown_invitation", "You hold no such invitation. It may have expired.")

    def end(self, invitation_id: str, reason: str) -> None:
        if invitation_id in self._held:
            _, expiry = self._held.pop(invitation_id)
            expiry.cancel()
            self._emit(events.InvitationEnded(invitation_id, reason))

    def drop_muted(self) -> None:
        for invitation, _ in list(self._held.values()):
            if invitation.sender in self._mutes:
                self.end(invitation.id, "muted")

    def close(self) -> None:
        for _, expiry in self._held.values():
            expiry.cancel()
