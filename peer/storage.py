"""Reading and writing the small versioned files in a player's home."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec

from peer.errors import Failure

T = TypeVar("T", bound="Stored")


class Stored(msgspec.Struct, kw_only=True):
    LATEST: ClassVar[int] = 1
    """The newest version of this kind of file that can be read."""

    version: int = 1


@contextmanager
def handling(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with this file into a `Failure` that names it."""
    try:
        yield
    except OSError as error:
        raise unusable(path, error) from error
    except (ValueError, RecursionError) as error:
        raise Failure("bad_home", f"{path} is damaged ({error}). Mend it or delete it.") from error


def unusable(path: Path, error: OSError) -> Failure:
    return Failure("bad_home", f"Cannot use {path}: {error.strerror}.")


def decode(path: Path, data: bytes, kind: type[T]) -> T:
    with handling(path):
        text = data.decode("utf-8-sig")
        if msgspec.json.decode(text, type=Stored).version > kind.LATEST:
            raise Failure("bad_home", f"{path} was written by a newer Peerlobby. Upgrade to use it.")
        return msgspec.json.decode(text, type=kind)


def read(path: Path, kind: type[T]) -> T | None:
    with handling(path):
        return decode(path, path.read_bytes(), kind) if path.exists() else None


def write(path: Path, value: Stored) -> None:
    """Write the whole file or nothing. Only its owner can read it."""
    with handling(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(msgspec.json.encode(value) + b"\n")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
