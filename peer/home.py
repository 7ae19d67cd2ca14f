"""A player's own folder: settings, logins, the library, past matches, and the seats to return to."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_cache_dir, user_data_dir

from peer import storage


class Config(storage.Stored):
    name: str | None = None
    directory: str | None = None
    muted: tuple[str, ...] = ()


class RecentFiles(storage.Stored):
    paths: tuple[str, ...] = ()


class SavedLogin(storage.Stored):
    directory: str
    name: str
    token: str


@dataclass(frozen=True)
class Home:
    folder: Path
    cache: Path

    @classmethod
    def from_environment(cls) -> Self:
        return cls(_folder("PEER_HOME", user_data_dir), _folder("PEER_CACHE", user_cache_dir))

    @property
    def library(self) -> Path:
        return self.folder / "library"

    @property
    def seats(self) -> Path:
        return self.folder / "seats"

    @property
    def history(self) -> Path:
        return self.folder / "history.jsonl"

    def recent_files(self) -> tuple[str, ...]:
        return (storage.read(self.folder / "recent.json", RecentFiles) or RecentFiles()).paths

    def save_recent_files(self, paths: tuple[str, ...]) -> None:
        storage.write(self.folder / "recent.json", RecentFiles(paths))

    def config(self) -> Config:
        return storage.read(self.folder / "config.json", Config) or Config()

    def save_config(self, config: Config) -> None:
        storage.write(self.folder / "config.json", config)

    def login(self, directory: str | None) -> SavedLogin | None:
        return storage.read(self._login_file(directory), SavedLogin) if directory else None

    def token(self, directory: str | None) -> str | None:
        login = self.login(directory)
        return login.token if login else None

    def save_login(self, login: SavedLogin) -> None:
        storage.write(self._login_file(login.directory), login)

    def forget_login(self, directory: str) -> None:
        with storage.handling(path := self._login_file(directory)):
            path.unlink(missing_ok=True)

    def _login_file(self, directory: str) -> Path:
        return self.folder / "logins" / f"{hashlib.sha256(directory.encode()).hexdigest()[:32]}.json"


def _folder(variable: str, default: Callable[..., str]) -> Path:
    if chosen := os.environ.get(variable):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 (pathlib raises on `~nobody`)
    return Path(default("peerlobby", appauthor=False))
