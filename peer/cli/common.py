"""What the commands share: their options, and how one is run, interrupted and reported."""

import asyncio
import ipaddress
import logging
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, wraps
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import click

from games.match import Option
from peer.directory import Directory, normalise_url
from peer.errors import Failure
from peer.home import Home
from peer.native import native_platform
from peer.net.sockets import ignore_resets, raise_open_file_limit
from peer.net.udp import EventLoop
from peer.platform import Platform
from peer.protocol import events
from peer.session.entrances import parse_address
from peer.settings import Settings
from peer.ui import jsonl, streams
from peer.ui.options import read_option_file
from peer.ui.text import safe

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


def checked_address(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    try:
        return text if text is None or parse_address(text) else None
    except Failure as failure:
        raise click.BadParameter(failure.message) from None


OPTIONS = {
    "port": click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on."),
    "address": click.option(
        "--address",
        metavar="HOST:PORT",
        callback=checked_address,
        help="Your outside address, and a port that leads here.",
    ),
    "name": click.option("--name", help="The name to go by."),
    "directory_url": click.option(
        "--directory", "directory_url", metavar="URL", help="The directory to use."
    ),
    "lan": click.option("--lan", is_flag=True, help="Use no directory and no UPnP."),
    "no_upnp": click.option(
        "--no-upnp", is_flag=True, help="Open no port on the router, by UPnP, PCP or NAT-PMP."
    ),
    "no_relay": click.option("--no-relay", is_flag=True, help="Never let the directory carry traffic."),
    "relay_only": click.option("--relay-only", is_flag=True, help="Hide your address from other players."),
    "assignments": click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="Set one of the game's options. NAME=@FILE takes the text of a file.",
    ),
    "web": click.option("--web", is_flag=True, help="Play in the browser, not the terminal."),
    "plain": click.option("--plain", is_flag=True, help="Lines of text, not the full screen."),
    "json": click.option("--json", is_flag=True, help="One JSON object a line, for programs."),
}
# These name the groups of options that several commands take.
OUTPUT = "plain", "json"
DIRECTORY = "directory_url", *OUTPUT
NETWORK = "lan", "no_upnp", "no_relay", "relay_only", *DIRECTORY
PLAYER = "name", *NETWORK
LISTENING = "port", "address"

MAX_DEBUG_LOG_BYTES = 5_000_000


@dataclass
class SharedOptions:
    port: int = 0
    address: str | None = None
    name: str | None = None
    directory_url: str | None = None
    lan: bool = False
    no_upnp: bool = False
    no_relay: bool = False
    relay_only: bool = False
    assignments: tuple[str, ...] = ()
    web: bool = False
    plain: bool = False
    json: bool = False

    def __post_init__(self) -> None:
        if self.relay_only and (self.lan or self.no_relay):
            raise click.UsageError("--relay-only needs the relay, which --lan and --no-relay rule out.")
        if self.web and (self.plain or self.json):
            raise click.UsageError("--web takes the place of --plain and --json.")

    @cached_property
    def game_options(self) -> dict[str, Option]:
        """Return what `--set` gave. It is all text, since only the game knows each option's type."""
        options: dict[str, Option] = {}
        for assignment in self.assignments:
            name, equals, value = assignment.partition("=")
            if not (equals and name.strip()):
                raise click.UsageError(f"--set takes NAME=VALUE or NAME=@FILE, not {assignment!r}.")
            options[name.strip()] = read_option_file(value[1:]) if value.startswith("@") else value
        return options

    @cached_property
    def home(self) -> Home:
        return Home.from_environment()

    @cached_property
    def platform(self) -> Platform:
        return native_platform(self.home)

    @cached_property
    def settings(self) -> Settings:
        url = self.directory_url or os.environ.get("PEER_DIRECTORY") or self.home.config().directory
        return Settings(
            directory=normalise_url(url) if url and not self.lan else None,
            lan_only=self.lan,
            interface=_interface(),
            upnp=not (self.lan or self.no_upnp or self.relay_only),
            relay=not (self.lan or self.no_relay),
            relay_only=self.relay_only,
            port=self.port,
            address=parse_address(self.address) if self.address else None,
        )

    @cached_property
    def directory(self) -> Directory | None:
        return Directory(self.settings.directory, self.platform.http()) if self.settings.directory else None


def command_with(*names: str) -> Callable[[Callable[..., Coroutine[Any, Any, None]]], Callable[..., None]]:
    """Make a click callback of an async function, whose first argument gathers the named shared options."""

    def decorate(function: Callable[..., Coroutine[Any, Any, None]]) -> Callable[..., None]:
        @wraps(function)
        def callback(**given: Any) -> None:  # noqa: ANN401
            options = SharedOptions(**{name: given.pop(name) for name in names})
            try:
                _start_debug_log()
                raise_open_file_limit()
                with asyncio.Runner(loop_factory=EventLoop) as runner:
                    runner.run(_until_signalled(function(options, **given)))
            except Failure as failure:
                action = click.get_current_context().info_name
                report_error(events.Error(failure.code, failure.message, action), json=options.json)
                sys.exit(1)

        for name in reversed(names):
            callback = OPTIONS[name](callback)
        return callback

    return decorate


def report_error(error: events.Error, *, json: bool) -> None:
    if json and error.code != streams.OUTPUT_FAILED:
        with suppress(BrokenPipeError, Failure):
            jsonl.write(error)
            return
    click.echo(safe(error.message), err=True)


def print_status(event: events.Event) -> None:
    """Say what a short command is waiting for. Standard output is kept for its result."""
    if isinstance(event, events.Status) and event.message:
        click.echo(safe(event.message), err=True)


@contextmanager
def interruptible() -> Iterator[None]:
    """Let a signal interrupt a blocking prompt, which no cancellation can reach."""
    usual = {number: signal.signal(number, signal.default_int_handler) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


async def _until_signalled(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C, SIGTERM and a closed terminal all cancel the work, which then tidies up."""
    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
    loop.set_exception_handler(ignore_resets)

    def interrupt(*_: object) -> None:
        if not task.done() and not task.cancelling():
            loop.call_soon_threadsafe(task.cancel)

    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)
    try:
        await task
    except asyncio.CancelledError:
        raise Failure("interrupted", "Interrupted.") from None


def _interface() -> str | None:
    if not (address := os.environ.get("PEER_INTERFACE", "").strip()):
        return None
    try:
        return str(ipaddress.ip_address(address))
    except ValueError:
        raise Failure("bad_interface", f"PEER_INTERFACE must be an IP address, not {address!r}.") from None


def _start_debug_log() -> None:
    """Keep the log that `PEER_LOG` asks for. It holds states and kinds of message, never their content."""
    # The libraries' loggers are left out, because they would write URLs, headers and frames.
    log = logging.getLogger("peer")
    log.propagate = False
    if not (path := os.environ.get("PEER_LOG")):
        log.addHandler(logging.NullHandler())
        return
    try:
        handler = RotatingFileHandler(
            Path(path), maxBytes=MAX_DEBUG_LOG_BYTES, backupCount=1, encoding="utf-8"
        )
    except OSError as error:
        raise Failure(
            "bad_log", f"PEER_LOG names {path}, which cannot be written: {error.strerror}."
        ) from None
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
