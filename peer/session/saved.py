"""A seat on disk, and with a host's seat its room. Whoever holds the lock is the one who sits there."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, ClassVar, Self

import msgspec

from peer import storage
from peer.codes import Code
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import Advance, State
from peer.session.context import Context

if TYPE_CHECKING:
    from peer.room.room import Setup

KEPT_SECONDS = 30 * 24 * 3600


class SeatFile(storage.Stored):
    code: Code
    seat: str
    token: str
    name: str
    directory: str | None = None
    at: tuple[str, int] | None = None


class RoomFile(storage.Stored):
    """The first line. Each later line is an Advance."""

    LATEST: ClassVar[int] = 2

    state: State
    directory: str | None = None
    source: str | None = None
    ports: tuple[int | None, int | None] = (None, None)
    shares: tuple[events.SharedPort, ...] = ()

    @classmethod
    def of(cls, state: State, setup: "Setup") -> Self:
        """As version 1 where that loses nothing, so that an earlier release can still resume it."""
        newer_log = state.match and state.match.log.version > 1
        needs_2 = state.no_heir or state.options or setup.shares or newer_log
        return cls(
            state, setup.directory, setup.source, setup.ports, setup.shares, version=2 if needs_2 else 1
        )


class SavedSeat:
    def __init__(self, context: Context, stem: str | None = None) -> None:
        self._emit = context.emit
        self._folder = context.home.seats
        self._seat_path = self._folder / f"{stem or secrets.token_hex(8)}.json"
        self._room_path = self._seat_path.with_suffix(".room")
        self._lock_path = self._seat_path.with_suffix(".lock")
        self._lock: sqlite3.Connection | None = None
        self._journal: BinaryIO | None = None
        self._warned = False

    @classmethod
    def reclaim(cls, context: Context, code: Code, name: str, only: bool) -> tuple[Self, SeatFile] | None:
        """A seat in this room that no live process holds: first, or `only`, one taken under this name."""
        found = []
        for path in _newest_first(context.home.seats, "*.json"):
            with suppress(Failure):  # One damaged seat is no reason not to join.
                if (
                    (seat := storage.read(path, SeatFile))
                    and seat.code == code
                    and not (only and seat.name != name)
                ):
                    found.append((cls(context, path.stem), seat))
        found.sort(key=lambda each: each[1].name != name)
        return next((each for each in found if each[0]._acquire()), None)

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
        with suppress(msgspec.MsgspecError):  # A crash may have cut the last line short.
            for line in rest:
                saved.state.apply(msgspec.json.decode(line, type=Advance))
        return saved

    def keep_seat(
        self, seated: messages.Seated, name: str, directory: str | None, at: tuple[str, int] | None
    ) -> None:
        seat = SeatFile(seated.code, seated.seat, seated.token, name, directory, at)
        with self._writing():
            self._write(self._seat_path, seat)

    def keep_room(self, change: State | Advance, setup: "Setup") -> None:
        with self._writing():
            if isinstance(change, State):
                self._close_journal()
                self._write(self._room_path, RoomFile.of(change, setup))
                self._journal = self._room_path.open("ab", buffering=0)
            elif self._journal:
                self._journal.write(msgspec.json.encode(change) + b"\n")

    def forget_room(self) -> None:
        self._close_journal()
        with suppress(OSError):
            self._room_path.unlink()

    def forget(self) -> None:
        """The seat is gone, unless its room can still be resumed, here or by another who hosted it."""
        with suppress(OSError):
            if not self.has_room:
                self._seat_path.unlink()

    def release(self) -> None:
        self._close_journal()
        if self._lock:
            self._lock.close()
            self._lock = None
            with suppress(OSError):
                if not self._seat_path.exists() and not self.has_room:
                    self._lock_path.unlink(missing_ok=True)
                self._sweep()

    def _acquire(self) -> bool:
        # SQLite's lock is portable, and ends with its process. filelock would add a tenth to joining's time.
        with storage.handling(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        with suppress(sqlite3.Error), ExitStack() as on_failure:
            lock = on_failure.enter_context(closing(sqlite3.connect(self._lock_path, timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            on_failure.pop_all()
            self._lock = lock
        return self._lock is not None

    def _write(self, path: Path, value: storage.Stored) -> None:
        if not self._lock and not self._acquire():
            raise Failure("bad_home", f"Cannot lock {self._lock_path}.")
        storage.write(path, value)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A full disk costs the way back after a crash, and nothing else."""
        try:
            with storage.handling(self._folder):
                yield
        except Failure as failure:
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


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    ages = {}
    for path in folder.glob(pattern):
        with suppress(OSError):  # Another peer of this home may be removing it.
            ages[path] = path.stat().st_mtime_ns
    return sorted(ages, key=ages.__getitem__, reverse=True)
