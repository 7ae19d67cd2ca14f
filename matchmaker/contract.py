"""The directory's API as data: every request, reply and feed event, with its limits."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

VERSION = "1.1"
"""Of the API. Within `/api/v1` it only ever gains routes, fields and kinds of event."""
API = "/api/v1"
RELAY_PATH = f"{API}/relay"
RELAY_PROTOCOL = "peerlobby.relay.1"
"""The WebSocket subprotocol by which an end asks for notices, which come as text messages."""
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
"""A room or a presence outlives one lost poll, and is gone within 90 s of a crash."""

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
State = Literal["idle", "in_room", "playing"]


def key_hash(key: str) -> str:
    """What is stored in place of a key or token, and how a host names its heir's key."""
    return hashlib.sha256(key.encode()).hexdigest()


class Problem(Struct, frozen=True):
    """Every refusal. `code` is stable; `message` is for a person."""

    code: str
    message: str


class About(Struct, frozen=True):
    version: str
    relay: bool
    address: str
    """Where the directory saw this request come from."""


# Rooms


class Endpoint(Struct, frozen=True):
    host: Annotated[str, Meta(min_length=1, max_length=253)]
    port: Port


class Summary(Struct, frozen=True):
    """What anyone may know of a public room."""

    game: GameLabel
    host: Annotated[str, Meta(min_length=1, max_length=64)]
    players: Annotated[int, Meta(ge=0, le=MAX_SEATS)]
    seats: Seats
    phase: Literal["waiting", "playing"]
    title: Annotated[str, Meta(max_length=MAX_TITLE)] = ""


class OpenRoom(Summary, frozen=True, kw_only=True):
    locator: Locator


class OpenRooms(Struct, frozen=True):
    rooms: list[OpenRoom]


class Slot(Struct, frozen=True, kw_only=True):
    """How to reach one peer that is hosting a room."""

    fingerprint: Digest
    endpoints: Annotated[tuple[Endpoint, ...], Meta(max_length=MAX_ENDPOINTS)] = ()
    relay: bool = False
    """It takes relayed guests. In a look-up, true only if the directory relays too."""
    reverse: bool = False
    """It dials guests who ask."""
    moves: bool = False
    """It lets a relayed guest move to a direct path, which may be punched."""
    provisional: bool = False
    browsers: bool | None = None
    """Whether it takes guests in a browser. A peer that is too old for them does not say."""
    noise_key: NoiseKey | None = None
    """The public key to which a browser encrypts, inside the relay."""
    lan_pages: Annotated[tuple[LanPage, ...], Meta(max_length=MAX_ENDPOINTS)] = ()
    """Where it serves the page on its own network, the likeliest first."""


class Announcement(Slot, frozen=True, kw_only=True):
    """Claims or renews a listing. `heir` is the hash of the heir's key; a private room has no `summary`."""

    heir: Digest | None = None
    summary: Summary | None = None


class Lease(Struct, frozen=True):
    slot: Literal["host", "heir"]
    seconds: int
    address: str
    """Where the directory saw the announcement come from. It is told to nobody else."""
    relay: bool
    """Whether this directory relays."""
    browsers: bool = False
    """Whether this directory serves the page at a room's link, and relays for it."""
    stun: Endpoint | None = None
    """The STUN server that tells a peer its outside address, for punching."""


class Listing(Struct, frozen=True):
    """The live slots, the host's first. There are none for a moment during a handover."""

    slots: Annotated[list[Slot], Meta(max_length=2)]
    public: bool
    stun: Endpoint | None = None
    """The STUN server that tells a peer its outside address, for punching."""


class DialRequest(Struct, frozen=True):
    """Asks the slot with this fingerprint to dial the asker's own address."""

    fingerprint: Digest
    port: UnprivilegedPort


class RelayRequest(Struct, frozen=True):
    """Asks the slot with this fingerprint to meet at a relay."""

    fingerprint: Digest
    browser: bool = False


class ShareRelayRequest(Struct, frozen=True):
    """Asks the slot with this fingerprint to meet at a relay, for a tunnel to its shared ports."""

    fingerprint: Digest


class RelayPass(Struct, frozen=True):
    """Open a WebSocket to `url`, with `Authorization: Bearer PASS`. A bare path is the directory's own."""

    url: str
    token: str = field(name="pass")


RELAY_REFUSED = 4000
"""The close code when the relay ends a connection itself. The close reason is then a key of RELAY_ENDINGS."""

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
    """The relay's notice that a quota is nearly spent. Skip notices of kinds that you do not know."""

    code: str
    """A key of RELAY_WARNINGS, and the close reason if the quota does run out."""
    message: str
    bytes_left: int


# Accounts


class Credentials(Struct, frozen=True):
    name: Name
    password: Password


class Session(Struct, frozen=True):
    name: str
    """As it was registered, whatever case it was typed in."""
    token: str


class PasswordChange(Struct, frozen=True):
    password: Password
    new_password: Password


class Confirmation(Struct, frozen=True):
    password: Password


# The lobby


class Presence(Struct, frozen=True):
    state: State


class User(Struct, frozen=True):
    name: str
    state: State


class Who(Struct, frozen=True):
    users: list[User]
    online: int
    """How many are online; `users` may be cut short."""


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


class Event(Struct, frozen=True, tag_field="event"):
    pass


class DialKnock(Event, frozen=True, tag="dial"):
    """A guest asks to be dialled, at the address that the directory saw."""

    address: str
    port: UnprivilegedPort


class RelayKnock(Event, frozen=True, tag="relay"):
    """A guest is waiting at a relay. A browser will speak Noise there, and a peer TLS."""

    relay: RelayPass
    browser: bool = False


class Snapshot(Event, frozen=True, tag="snapshot"):
    """Replaces all that was known of the lobby. Recent chat and open invitations may follow it."""

    users: list[User]
    rooms: list[OpenRoom]
    online: int


class UserNotice(Event, frozen=True, tag="user"):
    kind: Literal["online", "changed", "offline"]
    user: User


class RoomNotice(Event, frozen=True, tag="room"):
    kind: Literal["opened", "changed", "closed"]
    room: OpenRoom


class Headcount(Event, frozen=True, tag="headcount"):
    """Stands in for notices about single users while the lobby is crowded."""

    online: int


class Chat(Event, frozen=True, tag="chat"):
    id: str
    sender: str = field(name="from")
    text: str


class Invitation(Event, frozen=True, tag="invitation"):
    id: Id
    sender: str = field(name="from")
    ticket: Ticket
    locator: Locator
    game: str
    lifetime: Lifetime
    directory: OtherDirectory | None = None


Knock = DialKnock | RelayKnock
LobbyEvent = Snapshot | UserNotice | RoomNotice | Headcount | Chat | Invitation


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
    """One version of a published game. `size` and `sha256` are of its source in UTF-8."""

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
    """Whether a greater `offset` would find more."""


class Published(Struct, frozen=True):
    release: Release
    created: bool
    """False when these very bytes were already the latest version."""


class Download(Struct, frozen=True):
    release: Release
    source: str
