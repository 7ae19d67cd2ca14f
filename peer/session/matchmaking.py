"""Getting into a room with no code: by an invitation, or by a quick match with whoever is waiting."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress

from matchmaker import contract
from peer.errors import Failure
from peer.lobby.invitations import Inbox
from peer.lobby.public_rooms import as_open_room, by_code, watch_nearby
from peer.network import LISTEN_SECONDS, Lan, SearchTarget
from peer.protocol import commands, events
from peer.protocol.claims import CodeClaim, Credential, SeatClaim
from peer.room import names
from peer.room.guest import Member
from peer.session import entrances
from peer.session.channels import RemoteChannel
from peer.session.context import Context
from peer.session.membership import Membership
from peer.tasks import at_most

DIRECTORY_SECONDS = 2
LOOK_SECONDS = 1
MAX_TRIES = 3
# Of two lone hosts, the one with the higher locator moves. If it has not in this time, it never will.
DEFER_SECONDS = 6
RETRY_SECONDS = 30

# Each failure to get in gives the reason why the invitation ended, and then the error's code and message.
CLOSED = "closed", "room_closed", "That room has closed, or its host cannot be reached."
INVITATION_ENDINGS = {
    "room_full": ("full", "room_full", "That room has filled up."),
    "room_started": ("started", "room_started", "That room has started its match."),
    "unknown_seat": ("expired", "invitation_expired", "That invitation is no longer open."),
    "room_not_found": CLOSED,
    "host_unreachable": CLOSED,
}


async def accept_invitation(context: Context, inbox: Inbox, which: str | None, name: str) -> Membership:
    invitation, member = inbox.find(which), Member(name)
    context.emit(events.Status("finding", f"Looking for {names.tidy(invitation.sender)}'s room."))
    try:
        channel = await entrances.find_seat(
            context, invitation.locator, _ticket(invitation), member, directory=invitation.directory
        )
    except Failure as failure:
        if failure.code not in INVITATION_ENDINGS:
            raise
        reason, code, message = INVITATION_ENDINGS[failure.code]
        inbox.end(invitation.id, reason)
        raise Failure(code, message) from None
    inbox.end(invitation.id, "accepted")
    return entrances.begin_stay(context, member, channel, directory=invitation.directory)


async def send_decline(context: Context, invitation: contract.InvitationNotice) -> None:
    # Saying no must not show a hidden address to a directory that the inviter chose.
    listed_at = None if context.settings.relay_only else invitation.directory
    with suppress(Failure):  # Then the invitation expires at its host.
        target = SearchTarget(context.directory_at(listed_at))
        hosts = context.network.find_host(target, invitation.locator, _ticket(invitation))
        async with aclosing(hosts):
            channel = RemoteChannel(await anext(hosts))
            await channel.ask(commands.Decline())
            await channel.close()


def _ticket(invitation: contract.InvitationNotice) -> Credential:
    return Credential(SeatClaim(invitation.id), invitation.ticket)


class QuickMatch:
    """Joins a public room that is waiting for players, or else opens one."""

    def __init__(self, context: Context, lan: Lan | None, command: commands.Quick, name: str) -> None:
        self._context, self._lan, self._ref, self._name = context, lan, command.game, name
        self._game: str | None = None

    async def enter(self) -> Membership:
        context = self._context
        game = self._ref or commands.DEFAULT_GAME
        hosting = commands.Host(game, public=True)
        script = await context.game_store.find(game)
        self._game = script.name if self._ref else None
        context.emit(events.Status("finding", "Looking for a room that is waiting for players."))
        async with watch_nearby(self._lan) as nearby:
            online, _ = await asyncio.gather(self._online(), asyncio.sleep(LISTEN_SECONDS))
            rooms = self._waiting(online, nearby())
        for room in rooms[:MAX_TRIES]:
            if seat := await self._try(room):
                return entrances.begin_stay(context, *seat)
        return entrances.host(context, script, self._name, hosting)

    async def keep_looking(self, ours: Membership, move: Callable[[Membership], None]) -> None:
        """Someone else may have opened a room at the same moment. While alone in ours, go to theirs."""
        due: dict[str, float] = {}
        async with watch_nearby(self._lan) as nearby:
            while not ours.left and not (ours.view and ours.view.phase == "playing"):
                await asyncio.sleep(LOOK_SECONDS)
                if not ours.alone:
                    continue
                for room in self._waiting(await self._online(), nearby()):
                    now, code = time.monotonic(), ours.code or ""
                    due.setdefault(room.code, now + (DEFER_SECONDS if room.code > code else 0))
                    if room.code == code or now < due[room.code] or not ours.alone:
                        continue
                    due[room.code] = now + RETRY_SECONDS
                    if seat := await self._try(room):
                        member, channel = seat
                        if ours.left:
                            channel.send(commands.Leave())
                            await channel.close()
                        else:
                            ours = entrances.begin_stay(self._context, member, channel)
                            move(ours)

    async def _online(self) -> list[events.OpenRoom]:
        if directory := self._context.directory:
            with suppress(Failure):
                rooms = await at_most(DIRECTORY_SECONDS, directory.open_rooms())
                return [as_open_room(room) for room in rooms or ()]
        return []

    def _waiting(self, online: list[events.OpenRoom], nearby: list[events.OpenRoom]) -> list[events.OpenRoom]:
        rooms = [
            room
            for room in by_code(*online, *nearby).values()
            if room.phase == "waiting" and room.players < room.seats and self._game in (None, room.game)
        ]
        return sorted(rooms, key=lambda room: (-room.players, room.code))

    async def _try(self, room: events.OpenRoom) -> tuple[Member, RemoteChannel] | None:
        member = Member(self._name)
        with suppress(Failure):
            return member, await entrances.find_seat(
                self._context, room.code, Credential(CodeClaim(), ""), member
            )
        return None
