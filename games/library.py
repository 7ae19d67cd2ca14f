"""The games on this machine: bundled, fetched from the catalogue, added from a page, or received from a host.

A stored file's name holds the hash of its content, so one that was altered is never taken for the original.
"""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct

from games.manifest import read_file, read_source
from games.script import MAX_SCRIPT_BYTES, GameError, Script

MAX_RECEIVED = 100

_BUNDLED = Path(__file__).with_name("bundled")
_FORMAT = "v1"
_STORED = re.compile(r"(.+)~([0-9a-f]{64})\.py")
# The directory decides what a name may hold. This keeps out only what no file name could.
_PART = r'(?!\.+(?:/|@|$))[^\x00-\x20/\\@:*?"<>|]{1,40}'
_PUBLISHED = re.compile(rf"({_PART})/({_PART})(?:@([0-9]{{1,9}}))?")


class CatalogueName(Struct, frozen=True):
    """The name of a published game: `publisher/name`, or `publisher/name@version`."""

    publisher: str
    name: str
    version: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = _PUBLISHED.fullmatch(text)
        return cls(match[1], match[2], int(match[3]) if match[3] else None) if match else None

    def __str__(self) -> str:
        return f"{self.publisher}/{self.name}" + ("" if self.version is None else f"@{self.version}")


def bare_name(name: str) -> str:
    """A game's name without its publisher, version or hash."""
    return re.split("[@~]", name.rpartition("/")[2])[0]


class _Entry(Struct, frozen=True):
    name: str
    path: Path
    sha256: str
    version: int = 0

    @property
    def unversioned(self) -> str:
        return self.name.rpartition("@")[0] or self.name

    def is_called(self, ref: str) -> bool:
        return ref.casefold() in map(str.casefold, (self.name, self.unversioned, bare_name(self.name)))

    def load(self) -> Script | None:
        with suppress(OSError, ValueError, GameError), self.path.open("rb") as file:
            content = file.read(MAX_SCRIPT_BYTES + 1)
            if hashlib.sha256(content).hexdigest() == self.sha256:
                return read_source(self.name, content.decode())
        return None


class Library:
    def __init__(self, folder: Path) -> None:
        self._published = folder / _FORMAT / "published"
        self._added = folder / _FORMAT / "added"
        self._received = folder / _FORMAT / "received"

    def find(self, ref: str) -> Script:
        """The game that a bundled name, a path, `publisher/name[@version]` or a library name refers to."""
        if path := _bundled().get(ref.casefold()) or _file(ref):
            return read_file(path)
        for entry in self._called(ref):
            if script := entry.load():
                return script
        raise GameError(
            f"There is no game called {ref}. Give a file, publisher/name, or a name from `peer games list`, "
            f"such as {', '.join(_bundled())}."
        )

    def has_file(self, ref: str) -> bool:
        """Whether `ref` means a file of the user's own, which is there now."""
        path = None if ref.casefold() in _bundled() else _file(ref)
        return path is not None and os.path.isfile(path)  # noqa: PTH113

    def catalogue_name(self, ref: str) -> CatalogueName | None:
        """What to ask the catalogue for, unless `ref` means something on this machine."""
        return None if _file(ref) else CatalogueName.parse(ref)

    def scripts(self) -> list[Script]:
        stored = (entry.load() for entries in self._by_trust() for entry in entries)
        return [*map(read_file, _bundled().values()), *filter(None, stored)]

    def keep_published(self, name: CatalogueName, source: str) -> Script:
        if name.version is None or CatalogueName.parse(str(name)) != name:
            raise GameError(f"{name} is not the name of a published game.")
        script = read_source(str(name), source)
        try:
            path = _store(self._published, script.name.replace("/", "@"), script)
            # A directory that lost its disk counts versions from 1 again.
            for entry in self._published_entries():
                if entry.is_called(script.name) and not entry.path.samefile(path):
                    entry.path.unlink(missing_ok=True)
        except OSError as error:
            raise GameError(f"Cannot keep {name} in {self._published}: {error.strerror}.") from error
        return script

    def add(self, script: Script) -> Script:
        """Keep the user's own game as `name~hash`, in place of any earlier one of theirs with that name."""
        stem = _safe_stem(script)
        try:
            path = _store(self._added, stem, script)
            (self._received / path.name).unlink(missing_ok=True)
            for other, other_stem, _ in _stored(self._added):
                if other_stem.casefold() == stem.casefold() and not other.samefile(path):
                    other.unlink(missing_ok=True)
        except OSError as error:
            raise GameError(f"Cannot keep {script.file} in {self._added}: {error.strerror}.") from error
        return read_source(_hashed_name(stem, script.sha256), script.source)

    def keep_from_host(self, script: Script) -> None:
        """Keep a copy as `name~hash`, which no bundled or published game can be called."""
        if len(script.source.encode()) > MAX_SCRIPT_BYTES or self._has_trusted_copy(script):
            return
        # The copy is a convenience: a full disk must not keep anyone out of a room.
        with suppress(OSError):
            _store(self._received, _safe_stem(script), script)
            for path in sorted(self._received.iterdir(), key=os.path.getmtime)[:-MAX_RECEIVED]:
                path.unlink()

    def remove(self, ref: str) -> list[str]:
        """Remove a stored game, in every version unless one is named. Returns the names removed."""
        entries = self._called(ref)
        if not entries:
            bundled = ref.casefold() in _bundled()
            raise GameError(f"{ref} is bundled, and stays." if bundled else f"{ref} is not in your library.")
        try:
            for entry in entries:
                entry.path.unlink(missing_ok=True)
        except OSError as error:
            raise GameError(f"Cannot remove {ref}: {error.strerror}.") from error
        return [entry.name for entry in entries]

    def _called(self, ref: str) -> list[_Entry]:
        """The versions of one game, the latest first. What a host sent never hides another game."""
        for entries in self._by_trust():
            found = [entry for entry in entries if entry.is_called(ref)]
            if len(games := sorted({entry.unversioned for entry in found})) > 1:
                raise GameError(f"Several games are called {ref}. Say which: {', '.join(games)}.")
            if found:
                return sorted(found, key=lambda entry: -entry.version)
        return []

    def _has_trusted_copy(self, script: Script) -> bool:
        if path := _bundled().get(script.name):
            return read_file(path).source == script.source
        sha256 = script.sha256
        trusted = self._published_entries() + _hashed_entries(self._added)
        return any(entry.sha256 == sha256 and entry.load() for entry in trusted)

    def _by_trust(self) -> tuple[list[_Entry], ...]:
        return self._published_entries(), _hashed_entries(self._added), _hashed_entries(self._received)

    def _published_entries(self) -> list[_Entry]:
        return [
            _Entry(str(name), path, sha256, name.version)
            for path, stem, sha256 in _stored(self._published)
            if (name := CatalogueName.parse(stem.replace("@", "/", 1))) and name.version is not None
        ]


def _hashed_entries(folder: Path) -> list[_Entry]:
    return [_Entry(_hashed_name(stem, sha256), path, sha256) for path, stem, sha256 in _stored(folder)]


def _hashed_name(stem: str, sha256: str) -> str:
    return f"{stem}~{sha256[:8]}"


def _safe_stem(script: Script) -> str:
    return re.sub(r"[^\w-]", "_", bare_name(script.name))[:40] or "game"


def _bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.py"))}


def _file(ref: str) -> Path | None:
    # Unlike pathlib's, these two raise nothing for a name that is too long or an unknown user.
    path = os.path.expanduser(ref.replace("\0", "?"))  # noqa: PTH111
    found = next(filter(os.path.isfile, (path, f"{path}.py")), None)
    return Path(found or path) if found or ref.endswith(".py") else None


def _stored(folder: Path) -> list[tuple[Path, str, str]]:
    matches = ((path, _STORED.fullmatch(path.name)) for path in sorted(folder.glob("*.py")))
    return [(path, match[1], match[2]) for path, match in matches if match]


def _store(folder: Path, stem: str, script: Script) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{secrets.token_hex(8)}.partial"
    try:
        partial.write_bytes(script.source.encode())
        return partial.replace(folder / f"{stem}~{script.sha256}.py")
    finally:
        partial.unlink(missing_ok=True)
