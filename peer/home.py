"""A player's own folder: settings, logins, the library, past matches, and the seats to return to."""

import hashlib
import hmac
import os
import secrets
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


class DeviceFile(storage.Stored):
    secret: str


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
        return self.folder / "history"

    def recent_files(self) -> tuple[str, ...]:
        return (storage.read(self.folder / "recent.json", RecentFiles) or RecentFiles()).paths

    def save_recent_files(self, paths: tuple[str, ...]) -> None:
        storage.write(self.folder / "recent.json", RecentFiles(paths))

    def device_in(self, locator: str) -> str:
        """What this device calls itself in a room. Hosts cannot tell from it that two rooms had one guest."""
        path = self.folder / "device.json"
        if (device := storage.read(path, DeviceFile)) is None:
            storage.write(path, device := DeviceFile(secrets.token_hex(32)))
        return hmac.new(device.secret.encode(), locator.encode(), "sha256").hexdigest()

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
