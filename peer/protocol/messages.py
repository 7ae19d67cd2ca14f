"""The few messages that exist only between peers. The rest are the players' own commands and events."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from games.match import Option
from games.script import Script
from matchmaker.contract import Port
from peer.codes import Code
from peer.protocol.commands import Command, CommandText, Decline, RoomCommand
from peer.protocol.events import MAX_SHARED_PORTS, Event, RoomEvent, SharedPort
from peer.protocol.state import MAX_EVER_SEATED, Rank, State

Token = Annotated[str, Meta(pattern=r"\A[\w-]{1,64}\Z")]
KeyHash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class HeirAddress(Event, frozen=True, tag="heir_address"):
    """Where the heir will listen if it takes over. With no `hosts`, that is not known."""

    hosts: Annotated[tuple[Annotated[str, Meta(max_length=45)], ...], Meta(max_length=6)] = ()
    """IP addresses, the likeliest first."""
    port: Port | None = None
    page_port: Port | None = None
    """The port of its page for browsers."""
    naming: Token | None = None


class Enter(Command, frozen=True, tag="enter"):
    """A guest's first message: it asks for a seat, or for its own back."""

    name: CommandText
    watch: bool = False
    seen: tuple[int, int] | None = None
    """The latest epoch and revision that it saw. A host that is behind them turns it away."""
    rank: Rank | None = None
    """Given by someone who is hosting this room too."""
    key: KeyHash | None = None
    """The hash of its listing key. It tells one peer from another, and a rival that yields lists it."""
    proofs: Annotated[tuple[Token, ...], Meta(max_length=128)] = ()
    """With a `rank`: one for each seat that the other host may have, to show that its token is known."""
    device: Token | None = None
    """The same whenever this device enters this room, and different for every other room."""
    unlock: Token | None = None
    """For an heir whose copy is sealed: this seat's unlock value."""


class Ready(Command, frozen=True, tag="ready"):
    """The guest is able to be the heir."""

    key: KeyHash
    """The hash of the key with which it would list the room. No host before it ever learns the key."""
    sandbox: bool = False
    lan_only: bool = False
    address: HeirAddress | None = None


class Ack(Command, frozen=True, tag="ack"):
    revision: int


class Seated(Event, frozen=True, tag="seated"):
    """The answer to `enter`, and sent again whenever the token or the code changes."""

    seat: Token
    token: Token | None
    """A host whose copy is sealed does not know it, and the guest keeps the one that it has."""
    you: str
    code: Code
    rank: Rank
    directory: CommandText | None = None
    """Where the host lists the room, so that an heir who came over the LAN can list it there too."""
    key: KeyHash | None = None
    """The hash of the host's listing key, to which a rival that yields passes the listing."""


class GameScript(Event, frozen=True, tag="script"):
    script: Script
    sha256: str


class Done(Event, frozen=True, tag="done", omit_defaults=True):
    """A command has been carried out or refused. A line of chat that goes out is answered by its echo."""

    action: str
    seq: int | None = None


class RoomChange(Event, frozen=True, tag="room_change", omit_defaults=True):
    """Stands for a `room`, as its difference from the last."""

    set: dict[str, object] = msgspec.field(default_factory=dict)
    answered: tuple[str, ...] = ()
    """Who drops out of `waiting_for`."""


class Copy(Event, frozen=True, tag="copy"):
    """The room, for the heir. `peer/room/sealing.py` makes and opens these three."""

    naming: Token
    state: State
    """Only what every member knows."""
    wrapped_keys: dict[str, bytes]
    sealed: bytes


class CopyStep(Event, frozen=True, tag="copy_step"):
    revision: int
    sealed: bytes


class CopyAnswer(Event, frozen=True, tag="copy_answer"):
    sealed: bytes


Outcome = Literal["won", "lost", "draw", "left", "unfinished"]
# A host chooses the names, so this keeps a hostile one from filling a guest's disk.
ShortName = Annotated[str, Meta(max_length=100)]
RecordedFields = dict[str, Option | None]


class PlayerResult(Struct, frozen=True, omit_defaults=True):
    name: ShortName
    score: int | float | None
    result: Outcome
    """It is `unfinished` while the match goes on, or if it was cut short with no winner."""
    records: tuple[RecordedFields, ...] = ()
    """The rows that the game gave `table.record` for this player. Only the host has them."""


class Results(Event, frozen=True, tag="results"):
    """For the history of a peer that played or hosted. It replaces any earlier results of the same match."""

    match: Token
    game: Annotated[str, Meta(max_length=300)]
    players: Annotated[tuple[PlayerResult, ...], Meta(max_length=MAX_EVER_SEATED)]
    hosted: bool = False
    """These are the host's own, which say more than a guest's."""


class Paused(Event, frozen=True, tag="paused"):
    """The host stops for now. Nobody takes over, and every seat is held."""


class Moving(Event, frozen=True, tag="moving"):
    """The host steps down: for the seat `to`, or for a rival host when that is None."""

    to: str | None
    leaving: bool = False
    unlock: Token | None = None
    """For whoever holds a copy: the unlock value of the host who is stepping down."""


class Yielding(Event, frozen=True, tag="yielding"):
    """The answer to a rival's `enter`: the two swap roles on this connection, and the caller seats `seat`."""

    seat: Token
    greeting: Enter


class ShareOffer(Event, frozen=True, tag="share_offer"):
    """The host's shared ports, and what this guest proves in order to open a tunnel to them."""

    ports: Annotated[tuple[SharedPort, ...], Meta(min_length=1, max_length=2 * MAX_SHARED_PORTS)]
    claim: Annotated[str, Meta(max_length=64)]
    password: Token


class IceCandidate(Struct, frozen=True):
    host: Annotated[str, Meta(max_length=45)]
    port: Port
    type: Literal["host", "srflx"]


class IceDescription(Struct, frozen=True):
    """One side's credentials and UDP addresses, for punching."""

    username: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/]{4,64}\Z")]
    password: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/]{22,64}\Z")]
    candidates: Annotated[tuple[IceCandidate, ...], Meta(max_length=8)]


class IceOffer(Command, frozen=True, tag="ice_offer"):
    """A seated guest asks to punch a path. It gets no `done`."""

    ice: IceDescription


class IceAnswer(Event, frozen=True, tag="ice_answer"):
    offer: Annotated[str, Meta(max_length=64)]
    """The offer's `username`."""
    ice: IceDescription | None = None
    """None if the host will not punch."""


Greeting = tuple[Enter, Ready]
"""Sent together, so that a room with a guest in it is never without an heir."""
ToHost = RoomCommand | Decline | Enter | Ready | Ack | IceOffer
ToGuest = (
    RoomEvent
    | Seated
    | GameScript
    | RoomChange
    | HeirAddress
    | Done
    | Copy
    | CopyStep
    | CopyAnswer
    | Results
    | Paused
    | Moving
    | Yielding
    | IceAnswer
    | ShareOffer
)

_encoder = msgspec.json.Encoder()
_from_guest: msgspec.json.Decoder[ToHost] = msgspec.json.Decoder(ToHost)
_from_host: msgspec.json.Decoder[ToGuest] = msgspec.json.Decoder(ToGuest)
_UNREADABLE = (msgspec.MsgspecError, RecursionError, UnicodeError)


def encode(message: Command | Event) -> bytes:
    return _encoder.encode(message) + b"\n"


def from_guest(line: bytes) -> ToHost | None:
    """Return None for a line that cannot be read, since it may be a kind that a later version added."""
    try:
        return _from_guest.decode(line)
    except _UNREADABLE:
        return None


def from_host(line: bytes) -> ToGuest | None:
    try:
        return _from_host.decode(line)
    except _UNREADABLE:
        return None
