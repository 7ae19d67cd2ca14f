"""The heir's copy, sealed so that the heir cannot read it until another player has lost the host.

The copy has an open part, which is what every member knows and is enough to hold the room. The whole state,
and each step and answer after it, is sealed under a key that is new for each whole copy. That key is
never sent. The copy holds it wrapped for every other player, under a value derived from that seat's token,
so any of them can bring what opens it, even one who slept through the naming. `docs/protocol.md` has the
exact format.
"""

from dataclasses import dataclass, field
from random import Random
from typing import Protocol

import msgspec
from msgspec.structs import replace

from games.match import Log
from peer.protocol import messages
from peer.protocol.claims import door_value, unlock_value
from peer.protocol.state import NO_GAME, Advance, GivenAnswer, History, Match, Seat, State

KEY_BYTES = 32
NONCE_BYTES = 12
PADDING_BYTES = 128
"""A sealed length is a multiple of this, so that it does not tell one short answer from another."""
MAX_ADDED_BYTES = 4_000_000
"""Once its steps have grown to this, a copy is sent whole again, in which old lines have been dropped."""


class Cipher(Protocol):
    """ChaCha20-Poly1305, from whichever library the platform has."""

    def encrypt(self, key: bytes, nonce: bytes, plain: bytes, associated: bytes) -> bytes: ...

    def decrypt(self, key: bytes, nonce: bytes, sealed: bytes, associated: bytes) -> bytes:
        """Raises `ValueError` unless it was sealed with this key and this associated data."""


class Sealer:
    """The host's side of one naming of an heir."""

    def __init__(self, cipher: Cipher, random: Random) -> None:
        self.naming = random.randbytes(16).hex()
        self._cipher, self._random, self._key = cipher, random, b""
        self._added_bytes = 0
        self._seated: tuple[str, ...] = ()
        """The match's players, as the open part of the last copy has them."""

    def copy(self, state: State, holder: str) -> messages.Copy:
        """The whole state, for the seat `holder`. Its key is new, so no player who has gone can unwrap it."""
        self._key, self._added_bytes = self._random.randbytes(KEY_BYTES), 0
        self._seated = state.match.seated if state.match else ()
        unlockers = (seat for seat in state.seats if seat.role == "player" or seat is state.host)
        wrapped_keys = {
            seat.id: self._encrypt(bytes.fromhex(unlock_value(seat.token, self.naming)), "key", self._key)
            for seat in unlockers
            if seat.id != state.heir
        }
        sealed = self._seal("state", replace(state, key="", script=NO_GAME))
        return messages.Copy(self.naming, self._open_part(state, holder), wrapped_keys, sealed)

    def step(self, state: State, advance: Advance) -> messages.Copy | messages.CopyStep:
        """A step that changes the players is sent as a whole copy, since the open part must name them."""
        reseated = state.match is not None and state.match.seated != self._seated
        if state.heir and (reseated or self._added_bytes > MAX_ADDED_BYTES):
            return self.copy(state, state.heir)
        sealed = self._seal("step", advance)
        self._added_bytes += len(sealed)
        return messages.CopyStep(advance.revision, sealed)

    def answer(self, given: GivenAnswer) -> messages.CopyAnswer:
        return messages.CopyAnswer(self._seal("answer", given))

    def _open_part(self, state: State, holder: str) -> State:
        """Only the fields that are named here are shown, so a new field of the state starts out secret."""

        def with_door_value(seat: Seat) -> Seat:
            keeps_token = seat.id == holder or seat.role == "bot"
            return seat if keeps_token else replace(seat, token=door_value(seat.token, self.naming))

        return State(
            code=state.code,
            script=state.script,
            rank=state.rank,
            seats=tuple(map(with_door_value, state.seats)),
            key="",
            heir=state.heir,
            revision=state.revision,
            lock=state.lock,
            former_seats=tuple(map(with_door_value, state.former_seats)),
            history=History(last_id=state.history.last_id),
            match=state.match and _outline(state.match),
            wins=state.wins,
            anchor=state.anchor,
            browsers=state.browsers,
            lan_only=state.lan_only,
            silence_newcomers=state.silence_newcomers,
            lost_a_host=state.lost_a_host,
        )

    def _seal(self, kind: str, value: object) -> bytes:
        plain = msgspec.json.encode(value)
        return self._encrypt(self._key, kind, plain + b" " * (-len(plain) % PADDING_BYTES))

    def _encrypt(self, key: bytes, kind: str, plain: bytes) -> bytes:
        nonce = self._random.randbytes(NONCE_BYTES)
        return nonce + self._cipher.encrypt(key, nonce, plain, f"{kind} {self.naming}".encode())


def _outline(match: Match) -> Match:
    """Who is in the match, and nothing of its play."""
    return Match(
        Log(match.log.script, "", ()),
        id=match.id,
        seated=match.seated,
        everyone=match.everyone,
        gone=match.gone,
        may_return=match.may_return,
        hidden=match.hidden,
    )


@dataclass
class SealedCopy:
    """The heir's side: all that it has been sent."""

    whole: messages.Copy
    steps: list[bytes] = field(default_factory=list)
    answers: list[bytes] = field(default_factory=list)
    added_bytes: int = 0

    def __post_init__(self) -> None:
        self._script = self.state.script
        """The sealed options are for this game, which the heir may change before it opens them."""

    @property
    def state(self) -> State:
        """The open part."""
        return self.whole.state

    def add(self, message: messages.CopyStep | messages.CopyAnswer) -> bool:
        """Return False if the host has sent more than an honest one would."""
        if isinstance(message, messages.CopyStep):
            self.state.revision = message.revision
            self.steps.append(message.sealed)
            self.added_bytes += len(message.sealed) - sum(map(len, self.answers))
            self.answers.clear()
        else:
            self.answers.append(message.sealed)
            self.added_bytes += len(message.sealed)
        return self.added_bytes <= 3 * MAX_ADDED_BYTES

    def unlock(self, cipher: Cipher | None, seat: str, unlock: str) -> bool:
        """Put the secrets back into the open part, if this is the seat's unlock value."""
        if cipher is None:
            return False

        def decrypt(key: bytes, kind: str, sealed: bytes) -> bytes:
            associated = f"{kind} {self.whole.naming}".encode()
            return cipher.decrypt(key, sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], associated)

        try:
            key = decrypt(bytes.fromhex(unlock), "key", self.whole.wrapped_keys[seat])
            secret = msgspec.json.decode(decrypt(key, "state", self.whole.sealed), type=State)
            for step in self.steps:
                secret.apply(msgspec.json.decode(decrypt(key, "step", step), type=Advance))
            for answer in self.answers:
                secret.apply(msgspec.json.decode(decrypt(key, "answer", answer), type=GivenAnswer))
        except (KeyError, ValueError, RecursionError):
            return False
        self._restore(secret)
        return True

    def _restore(self, secret: State) -> None:
        """The heir may have been hosting from the open part for a while, and what it did there stands."""
        state = self.state
        tokens = {seat.id: seat.token for seat in secret.known_seats}

        def with_token(seat: Seat) -> Seat:
            return replace(seat, token=tokens.get(seat.id, seat.token))

        state.seats = tuple(map(with_token, state.seats))
        state.former_seats = tuple(map(with_token, state.former_seats))
        state.invitations, state.asked = secret.invitations + state.invitations, secret.asked
        state.hosts_secret = secret.hosts_secret
        state.history.merge(secret.history)
        if (outline := state.match) and secret.match:
            state.answers = secret.answers
            state.match = replace(
                secret.match, gone=outline.gone, may_return=outline.may_return, hidden=outline.hidden
            )
        else:
            state.match = None
            if state.script == self._script:
                options = secret.match.log.options if secret.match else secret.options
                state.options = {**options, **state.options}
                state.final_scene = secret.final_scene
