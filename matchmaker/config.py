"""The operator's settings, read from the environment once."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchmaker.contract import MAX_WAIT_SECONDS, RELAY_PATH, Endpoint
from matchmaker.errors import SetupError

DEFAULT_RELAY_MEGABYTES = 120
SHARES_PART = 1 / 3
"""Unless it is set, shared ports get this much of the relay's budget again, on top."""
DEFAULT_HOSTING_MEGABYTES = 240
DEFAULT_STUN = "stun.cloudflare.com:3478"
INSTANCE_URL = re.compile(r"(?a)(http|ws)s?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?(/[^?#]*)?")


@dataclass(frozen=True, kw_only=True)
class DirectoryConfig:
    instance: Path
    database_url: str | None = None
    local_live_data: bool = False
    """This is the only instance, so it keeps all but accounts and games off the database at that URL."""
    standalone: bool = False
    """`matchmaker serve` sets this: one gevent process owns its sockets, and has its data on a local disk."""
    proxy_hops: int = 0
    client_ip_header: str | None = None
    relays: tuple[str, ...] = ()
    relay_daily_bytes: int = DEFAULT_RELAY_MEGABYTES * 10**6
    share_daily_bytes: int = round(relay_daily_bytes * SHARES_PART)
    hosting_daily_bytes: int = DEFAULT_HOSTING_MEGABYTES * 10**6
    lan_url: str | None = None
    """`matchmaker serve` sets this, if it listens on more than loopback."""
    stun: Endpoint | None = None
    max_wait: float = MAX_WAIT_SECONDS
    install_url: str | None = None

    @property
    def is_relaying(self) -> bool:
        return bool(self.relays and self.relay_daily_bytes)

    @property
    def sqlite_file(self) -> Path:
        return self.instance / "matchmaker.db"

    @property
    def live_file(self) -> Path:
        return self.instance / "live.db"

    @classmethod
    def from_environment(cls, *, standalone: bool = False) -> Self:
        relay_megabytes = _number("MATCHMAKER_RELAY_DAILY_MB", DEFAULT_RELAY_MEGABYTES)
        share_megabytes = _number("MATCHMAKER_SHARE_DAILY_MB", relay_megabytes * SHARES_PART)
        return cls(
            instance=Path(_text("MATCHMAKER_INSTANCE") or "instance").absolute(),
            database_url=_text("DATABASE_URL"),
            local_live_data=_choice("MATCHMAKER_LIVE_DATA", "shared", "local") == "local",
            standalone=standalone,
            proxy_hops=int(_number("MATCHMAKER_PROXY_HOPS", 0, r"\d", "a number of proxies, from 0 to 9")),
            client_ip_header=_text("MATCHMAKER_CLIENT_IP_HEADER"),
            relays=_relays(_text("MATCHMAKER_RELAY"), standalone),
            relay_daily_bytes=int(relay_megabytes * 10**6),
            share_daily_bytes=round(share_megabytes * 10**6),
            hosting_daily_bytes=int(
                _number("MATCHMAKER_HOSTING_DAILY_MB", DEFAULT_HOSTING_MEGABYTES) * 10**6
            ),
            stun=_stun(_text("MATCHMAKER_STUN") or DEFAULT_STUN),
            max_wait=min(_number("MATCHMAKER_MAX_WAIT", MAX_WAIT_SECONDS), MAX_WAIT_SECONDS),
            install_url=_without_git(_text("MATCHMAKER_INSTALL_URL")),
        )


def _text(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None


def _choice(variable: str, default: str, other: str) -> str:
    text = _text(variable) or default
    if text.lower() not in (default, other):
        raise SetupError(f"{variable} must be `{default}` or `{other}`, not {text!r}.")
    return text.lower()


def _number(
    variable: str, default: float, form: str = r"\d{1,9}(\.\d+)?", meaning: str = "a number, 0 or more"
) -> float:
    text = _text(variable)
    if text and not re.fullmatch(form, text):
        raise SetupError(f"{variable} must be {meaning}, not {text!r}.")
    return float(text or default)


def _without_git(url: str | None) -> str | None:
    """A repository at GitHub is also an archive there, which a laptop with no Git can install."""
    found = re.fullmatch(
        r"git\+(https://github\.com/[\w.-]+/[\w.-]+?)(?:\.git)?/?(?:@([\w./-]+))?", url or ""
    )
    return f"{found[1]}/archive/{found[2] or 'HEAD'}.zip" if found else url


def _stun(setting: str) -> Endpoint | None:
    if setting.lower() == "off":
        return None
    found = re.fullmatch(r"(?:stun:)?([A-Za-z0-9.-]{1,253}):(\d{1,5})", setting)
    if not found or not 0 < int(found[2]) < 2**16:
        raise SetupError(f"MATCHMAKER_STUN must be `off` or HOST:PORT, like {DEFAULT_STUN}, not {setting!r}.")
    return Endpoint(found[1], int(found[2]))


def _relays(setting: str | None, standalone: bool) -> tuple[str, ...]:
    if setting is None:
        # A relay's two ends must meet in one process, which no other server promises.
        return (RELAY_PATH,) if standalone else ()
    if setting.lower() == "off":
        return ()
    urls = setting.replace(",", " ").split()
    if not urls or not all(map(INSTANCE_URL.fullmatch, urls)):
        raise SetupError(f"MATCHMAKER_RELAY must be `off` or a list of instances' URLs, not {setting!r}.")
    return tuple(re.sub("^http", "ws", url).rstrip("/") + RELAY_PATH for url in urls)
