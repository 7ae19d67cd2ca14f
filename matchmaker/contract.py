"""The directory's API as data: every request, reply and feed event, with its limits."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

VERSION = "1.2"
"""This is the version of the API, and not of the package."""
API = "/api/v1"
RELAY_PATH = f"{API}/relay"
RELAY_PROTOCOL = "peerlobby.relay.1"
"""By offering this WebSocket subprotocol, an end asks for notices, which come as text messages."""
PASS_PROTOCOL = "pass."
"""A browser cannot set headers, so it offers this and its pass as a second subprotocol."""

MAX_NAME = 24
MIN_PASSWORD = 8
MAX_PASSWORD = 256
MAX_CHAT = 1000
MAX_ENDPOINTS = 16
MAX_SEATS = 32
MAX_GAME_NAME = 40
MAX_TITLE = 100
MAX_GAME_LABEL = 128
MAX_SCRIPT_BYTES = 256 * 1024
MAX_INVITATION_SECONDS = 600
MAX_WAIT_SECONDS = 25
LEASE_SECONDS = 70
"""A host's slot, or a player's presence, lasts long enough to outlive one lost poll."""
PRIVATE_PAUSE_SECONDS = 30 * 60
PUBLIC_PAUSE_SECONDS = 2 * 60
"""A paused room keeps its locator for as long as it holds its seats."""

LOCATOR = "^[0-9BCDFGHJKMNPQRSTVWXYZ]{4}$"

Locator = Annotated[str, Meta(pattern=LOCATOR, max_length=4)]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64, description="SHA-256, in hex.")]
NoiseKey = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64, description="X25519, in hex.")]
LanPage = Annotated[
    str,
    Meta(pattern=r"^http://([0-9.]{7,15}|\[[0-9a-f:.]{2,45}\]):[0-9]{1,5}$", description="With no path."),
]
Id = Annotated[str, Meta(min_length=1, max_length=64)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Password = Annotated[str, Meta(max_length=MAX_PASSWORD)]
GameLabel = Annotated[str, Meta(min_length=1, max_length=MAX_GAME_LABEL)]
Ticket = Annotated[str, Meta(min_length=1, max_length=256)]
ChatText = Annotated[str, Meta(min_length=1, max_length=MAX_CHAT)]
Seats = Annotated[int, Meta(ge=1, le=MAX_SEATS)]
Port = Annotated[int, Meta(ge=1, le=65535)]
UnprivilegedPort = Annotated[int, Meta(ge=1024, le=65535)]
Lifetime = Annotated[float, Meta(ge=0, le=MAX_INVITATION_SECONDS, description="Seconds from now.")]
OtherDirectory = Annotated[
    str, Meta(max_length=500, description="The URL of the directory that lists the room, if not this one.")
]
Activity = Literal["idle", "in_room", "playing"]


def key_hash(key: str) -> str:
    """This is stored in place of a key or token, and a host names its heir's key by it."""
    return hashlib.sha256(key.encode()).hexdigest()


class Problem(Struct, frozen=True):
    """Every refusal has this shape. `code` is stable; `message` is for a person."""

    code: str
    message: str


class About(Struct, frozen=True):
    version: str
    relay: bool
    address: str
    """The directory saw the request come from this address."""


# Rooms


class Endpoint(Struct, frozen=True):
    host: Annotated[str, Meta(min_length=1, max_length=253)]
    port: Port


class Summary(Struct, frozen=True):
    """Anyone may know this much of a public room."""

    game: GameLabel
    host: Annotated[str, Meta(min_length=1, max_length=64)]
    players: Annotated[int, Meta(ge=0, le=MAX_SEATS)]
    seats: Seats
    phase: Literal["waiting", "playing"]
    title: Annotated[str, Meta(max_length=MAX_TITLE)] = ""


class ListedRoom(Summary, frozen=True, kw_only=True):
    locator: Locator


class ListedRooms(Struct, frozen=True):
    rooms: list[ListedRoom]


class Slot(Struct, frozen=True, kw_only=True):
    """A slot says how to reach one peer that is hosting a room."""

    fingerprint: Digest
    endpoints: Annotated[tuple[Endpoint, ...], Meta(max_length=MAX_ENDPOINTS)] = ()
    relay: bool = False
    """It takes relayed guests. In a look-up, true only if the directory relays too."""
    reverse: bool = False
    """It dials guests who ask."""
    provisional: bool = False
    browsers: bool = False
    """It takes guests in a browser."""
    noise_key: NoiseKey | None = None
    """A browser encrypts to this public key, inside the relay."""
    lan_pages: Annotated[tuple[LanPage, ...], Meta(max_length=MAX_ENDPOINTS)] = ()
    """It serves the page at these addresses on its own network, the likeliest first."""


class Announcement(Slot, frozen=True, kw_only=True):
    """This claims or renews a listing. `heir` is the hash of the heir's key.

    A private room has no `summary`.
    """

    heir: Digest | None = None
    summary: Summary | None = None
    public: bool = False
    """The code has no secret. A locked room says this with no `summary`, and so is on no list."""
    resumable: bool = False
    """If the lease lapses while no heir is named, the room is paused instead of closed."""


class Lease(Struct, frozen=True):
    slot: Literal["host", "heir"]
    seconds: int
    address: str
    """The directory saw the announcement come from this address. It is told to nobody else."""
    relay: bool
    """This directory relays."""
    browsers: bool = False
    """This directory serves the page at a room's link, and relays for it."""
    stun: Endpoint | None = None
    """This STUN server tells a peer its outside address, for punching."""


class Listing(Struct, frozen=True):
    """The host's slot comes first. There are none during a pause, or for a moment in a handover."""

    slots: Annotated[list[Slot], Meta(max_length=2)]
    public: bool
    stun: Endpoint | None = None
    """This STUN server tells a peer its outside address, for punching."""
    paused: bool = False
    """The host has stopped, and may come back. There are no slots until it does."""
    summary: Summary | None = None
    """Only a public room has one."""


class DialRequest(Struct, frozen=True):
    """This asks the slot with this fingerprint to dial the asker's own address."""

    fingerprint: Digest
    port: UnprivilegedPort


class RelayRequest(Struct, frozen=True):
    """This asks the slot with this fingerprint to meet at a relay."""

    fingerprint: Digest
    browser: bool = False


class ShareRelayRequest(Struct, frozen=True):
    """This asks the slot with this fingerprint to meet at a relay, for a tunnel to its shared ports."""

    fingerprint: Digest


class RelayPass(Struct, frozen=True):
    """Open a WebSocket to `url`, with `Authorization: Bearer PASS`. A bare path is the directory's own."""

    url: str
    token: str = field(name="pass")


RELAY_REFUSED = 4000
"""The relay closes with this code when it ends a connection itself. The reason is a key of RELAY_ENDINGS."""

RELAY_ENDINGS = {
    "relay_no_answer": "The other player never arrived at the relay.",
    "relay_stalled": "The relayed connection stopped moving, so the relay closed it.",
    "relay_busy": "The relay is carrying all the connections that it can. Try again later.",
    "relay_quota_connection": "This relayed connection has carried as much as the directory allows one to.",
    "relay_quota_address": "Your address has used up its share of the relay for today (UTC).",
    "relay_quota_total": "The directory has used up its relay traffic for today (UTC).",
}

RELAY_WARNINGS = {
    "relay_quota_connection": "This relayed connection has carried most of what the directory allows one to.",
    "relay_quota_address": "The guest's address has used most of its share of the relay for today (UTC).",
    "relay_quota_total": "The directory has used most of its relay traffic for today (UTC).",
}


class QuotaWarning(Struct, frozen=True, tag_field="notice", tag="quota"):
    """The relay says that a quota is nearly spent. Skip notices of kinds that you do not know."""

    code: str
    """This is a key of RELAY_WARNINGS, and is the close reason if the quota does run out."""
    message: str
    bytes_left: int


# Accounts


class Credentials(Struct, frozen=True):
    name: Name
    password: Password


class Session(Struct, frozen=True):
    name: str
    """The name is as it was registered, whatever case it was typed in."""
    token: str


class PasswordChange(Struct, frozen=True):
    password: Password
    new_password: Password


class Confirmation(Struct, frozen=True):
    password: Password


# The lobby


class Presence(Struct, frozen=True):
    state: Activity


class OnlineUser(Struct, frozen=True):
    name: str
    state: Activity


class Who(Struct, frozen=True):
    users: list[OnlineUser]
    online: int
    """This counts everyone who is online, while `users` may be cut short."""


class ChatRequest(Struct, frozen=True):
    """The sender draws `id` at random. Sent again under the same one, the message is not repeated."""

    id: Id
    text: ChatText


class InvitationRequest(Struct, frozen=True):
    """Sent again under the same `id`, the invitation is not repeated."""

    id: Id
    to: Name
    ticket: Ticket
    locator: Locator
    game: GameLabel
    lifetime: Lifetime
    directory: OtherDirectory | None = None


# Feeds


class FeedEvent(Struct, frozen=True, tag_field="event"):
    pass


class DialKnock(FeedEvent, frozen=True, tag="dial"):
    """A guest asks to be dialled, at the address that the directory saw."""

    address: str
    port: UnprivilegedPort


class RelayKnock(FeedEvent, frozen=True, tag="relay"):
    """A guest is waiting at a relay. A browser will speak Noise there, and a peer TLS."""

    relay: RelayPass
    browser: bool = False


class Snapshot(FeedEvent, frozen=True, tag="snapshot"):
    """This replaces all that was known of the lobby. Recent chat and open invitations may follow it."""

    users: list[OnlineUser]
    rooms: list[ListedRoom]
    online: int


class UserNotice(FeedEvent, frozen=True, tag="user"):
    kind: Literal["online", "changed", "offline"]
    user: OnlineUser


class RoomNotice(FeedEvent, frozen=True, tag="room"):
    kind: Literal["opened", "changed", "closed"]
    room: ListedRoom


class Headcount(FeedEvent, frozen=True, tag="headcount"):
    """This stands in for notices about single users while the lobby is crowded."""

    online: int


class ChatNotice(FeedEvent, frozen=True, tag="chat"):
    id: str
    sender: str = field(name="from")
    text: str


class InvitationNotice(FeedEvent, frozen=True, tag="invitation"):
    id: Id
    sender: str = field(name="from")
    ticket: Ticket
    locator: Locator
    game: str
    lifetime: Lifetime
    directory: OtherDirectory | None = None


Knock = DialKnock | RelayKnock
LobbyEvent = Snapshot | UserNotice | RoomNotice | Headcount | ChatNotice | InvitationNotice


class Page(Struct, frozen=True):
    """Ask again with `cursor`, after `pause` seconds. Skip events of kinds that you do not know."""

    events: list[Knock | LobbyEvent]
    cursor: str
    pause: float


# The catalogue


class Upload(Struct, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=MAX_GAME_NAME)]
    """Letters, digits, `_`, `-` and `.`, like an account's name."""
    title: Annotated[str, Meta(min_length=1, max_length=MAX_TITLE)]
    description: Annotated[str, Meta(max_length=4000)]
    min_players: Seats
    max_players: Seats
    source: Annotated[str, Meta(min_length=1, max_length=MAX_SCRIPT_BYTES)]


class Release(Struct, frozen=True):
    """A release is one version of a published game. `size` and `sha256` are of its source in UTF-8."""

    publisher: str
    name: str
    version: int
    title: str
    description: str
    min_players: int
    max_players: int
    size: int
    sha256: Digest
    published_at: int


class Releases(Struct, frozen=True):
    games: list[Release]
    more: bool = False
    """A greater `offset` would find more."""


class Published(Struct, frozen=True):
    release: Release
    created: bool
    """This is false when these very bytes were already the latest version."""


class Download(Struct, frozen=True):
    release: Release
    source: str
