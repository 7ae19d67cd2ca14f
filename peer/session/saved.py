"""A seat on disk, and with a host's seat its room. Whoever holds the lock is the one who sits there."""

import hashlib
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, ClassVar, Self

import msgspec
from msgspec.structs import replace

from peer import storage
from peer.codes import Code
from peer.errors import Failure
from peer.platform import Platform, ReleaseLock
from peer.protocol import events, messages
from peer.protocol.state import Addition, State, decode_addition
from peer.room.model import HostSetup
from peer.session.context import Context
from peer.settings import Settings

KEPT_SECONDS = 30 * 24 * 3600


class SeatFile(storage.Stored):
    code: Code
    seat: str
    token: str
    name: str
    directory: str | None = None
    at: tuple[str, int] | None = None


class RoomFile(storage.Stored):
    """The first line of a saved room. Each later line adds a step, an answer or a line of chat."""

    LATEST: ClassVar[int] = 3

    state: State
    directory: str | None = None
    source: str | None = None
    ports: tuple[int | None, int | None] = (None, None)
    shares: tuple[events.SharedPort, ...] = ()
    settings: Settings | None = None
    front_end: Mapping[str, str] = {}

    @classmethod
    def of(cls, state: State, setup: HostSetup, context: Context) -> Self:
        machine = setup.directory, setup.source, setup.ports, setup.shares
        return cls(state, *machine, context.settings, context.front_end, version=cls.LATEST)

    def upgrade(self) -> None:
        """Fill in what versions 1 and 2 did not say."""
        state = self.state
        if self.version >= 3:
            return
        if self.shares or state.host.role == "watcher":
            state.anchor = state.host.id
        if match := state.match:
            players, match_id = match.log.players, hashlib.sha256(match.log.seed.encode()).hexdigest()[:12]
            # What they had scored before the computer played for them was not noted.
            earned = dict.fromkeys(match.gone, 0)
            state.match = replace(match, id=match_id, seated=players, everyone=players, earned=earned)


class SavedSeat:
    def __init__(self, context: Context, stem: str | None = None) -> None:
        self._emit, self._try_lock = context.emit, context.platform.try_lock
        self._folder = context.home.seats
        self._seat_path = self._folder / f"{stem or secrets.token_hex(8)}.json"
        self._room_path = self._seat_path.with_suffix(".room")
        self._lock_path = self._seat_path.with_suffix(".lock")
        self._release_lock: ReleaseLock | None = None
        self._journal: BinaryIO | None = None
        self._warned = False

    @classmethod
    def reclaim(cls, context: Context, code: Code, name: str, insisted: bool) -> tuple[Self, SeatFile] | None:
        """Lock a seat in this room that no live process holds.

        One that was taken under this name comes first. If the player `insisted`, no other will do.
        """
        found = []
        for path in _newest_first(context.home.seats, "*.json"):
            with suppress(Failure):  # One damaged seat is no reason not to join.
                seat = storage.read(path, SeatFile)
                if seat and seat.code == code and (seat.name == name or not insisted):
                    found.append((cls(context, path.stem), seat))
        found.sort(key=lambda each: each[1].name != name)
        return next(((saved, seat) for saved, seat in found if saved._acquire()), None)

    @classmethod
    def last_hosted(cls, context: Context) -> Self | None:
        candidates = (cls(context, path.stem) for path in _newest_first(context.home.seats, "*.room"))
        return next((saved for saved in candidates if saved._acquire()), None)

    @property
    def has_room(self) -> bool:
        return self._room_path.exists()

    def load_room(self) -> RoomFile:
        with storage.handling(self._room_path):
            first, *rest = self._room_path.read_bytes().split(b"\n")
        saved = storage.decode(self._room_path, first, RoomFile)
        saved.upgrade()
        with suppress(msgspec.MsgspecError):  # A crash may have cut the last line short.
            for line in rest:
                saved.state.apply(decode_addition(line))
        return saved

    def keep_seat(
        self, seated: messages.Seated, name: str, directory: str | None, at: tuple[str, int] | None
    ) -> None:
        if seated.token is None:
            return
        seat = SeatFile(seated.code, seated.seat, seated.token, name, directory, at)
        with self._writing():
            self._write(self._seat_path, seat)

    def keep_room(self, state: State, setup: HostSetup, context: Context) -> None:
        with self._writing():
            self._close_journal()
            self._write(self._room_path, RoomFile.of(state, setup, context))
            self._journal = self._room_path.open("ab", buffering=0)

    def add_to_room(self, addition: Addition) -> None:
        if self._journal:
            try:
                self._journal.write(msgspec.json.encode(addition) + b"\n")
            except OSError as error:
                self._warn(storage.unusable(self._folder, error))

    def forget_room(self) -> None:
        self._close_journal()
        with suppress(OSError):
            self._room_path.unlink()

    def forget(self) -> None:
        """Delete the seat, unless its room is saved with it and can still be resumed."""
        with suppress(OSError):
            if not self.has_room:
                self._seat_path.unlink()

    def release(self) -> None:
        self._close_journal()
        if self._release_lock:
            self._release_lock()
            self._release_lock = None
            with suppress(OSError):
                if not self._seat_path.exists() and not self.has_room:
                    self._lock_path.unlink(missing_ok=True)
                self._sweep()

    def _acquire(self) -> bool:
        with storage.handling(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._release_lock = self._try_lock(self._lock_path)
        return self._release_lock is not None

    def _write(self, path: Path, value: storage.Stored) -> None:
        if not self._release_lock and not self._acquire():
            raise Failure("bad_home", f"Cannot lock {self._lock_path}.")
        storage.write(path, value)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with storage.handling(self._folder):
                yield
        except Failure as failure:
            self._warn(failure)

    def _warn(self, failure: Failure) -> None:
        """A full disk costs the way back after a crash, and nothing else."""
        self._close_journal()
        if not self._warned:
            self._warned = True
            warning = f"{failure.message} After a crash, you could not get this seat back."
            self._emit(events.Status("not_saved", warning, done=True))

    def _close_journal(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None

    def _sweep(self) -> None:
        for path in self._folder.iterdir():
            if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()


def last_front_end(platform: Platform) -> Mapping[str, str]:
    """What the front end saved with the room that `resume` would bring back, or nothing."""
    for path in _newest_first(platform.home.seats, "*.room"):
        if release := platform.try_lock(path.with_suffix(".lock")):
            release()
            with suppress(Failure), storage.handling(path), path.open("rb") as file:
                return storage.decode(path, file.readline(), RoomFile).front_end
            break
    return {}


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    written_at = {}
    for path in folder.glob(pattern):
        with suppress(OSError):  # Another peer of this home may be removing it.
            written_at[path] = path.stat().st_mtime_ns
    return sorted(written_at, key=written_at.__getitem__, reverse=True)
