"""The games on this machine: bundled, fetched from the catalogue, or received from a host.

A stored file's name holds the hash of its content, so one that was altered is never taken for the original.
"""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from games.manifest import read_file, read_source
from games.names import CatalogueName, bare_name
from games.script import MAX_SCRIPT_BYTES, GameError, Script

MAX_RECEIVED = 100

_BUNDLED = Path(__file__).with_name("bundled")
_FORMAT = "v1"
_STORED = re.compile(r"(.+)~([0-9a-f]{64})\.py")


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
        stored = (entry.load() for entry in self._published_entries() + self._received_entries())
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

    def keep_from_host(self, script: Script) -> None:
        """Keep a copy as `name~hash`, which no bundled or published game can be called."""
        if len(script.source.encode()) > MAX_SCRIPT_BYTES or self._has_trusted_copy(script):
            return
        name = re.sub(r"[^\w-]", "_", bare_name(script.name))
        # The copy is a convenience: a full disk must not keep anyone out of a room.
        with suppress(OSError):
            _store(self._received, name[:40] or "game", script)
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
        """The versions of one game, the latest first. What a host sent never hides a published game."""
        for entries in (self._published_entries(), self._received_entries()):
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
        return any(entry.sha256 == sha256 and entry.load() for entry in self._published_entries())

    def _published_entries(self) -> list[_Entry]:
        return [
            _Entry(str(name), path, sha256, name.version)
            for path, stem, sha256 in _stored(self._published)
            if (name := CatalogueName.parse(stem.replace("@", "/", 1))) and name.version is not None
        ]

    def _received_entries(self) -> list[_Entry]:
        return [_Entry(f"{stem}~{sha[:8]}", path, sha) for path, stem, sha in _stored(self._received)]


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
    partial.write_bytes(script.source.encode())
    return partial.replace(folder / f"{stem}~{script.sha256}.py")
