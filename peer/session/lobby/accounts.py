"""Who a player is: the name that they go by, and their account at the directory."""

import getpass
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from matchmaker.contract import MAX_NAME, MAX_PASSWORD, Session
from peer.directory import Directory, is_exposed, is_passing, patiently
from peer.errors import Failure
from peer.home import Home, SavedLogin
from peer.protocol import commands, events
from peer.room import names
from peer.session.context import require
from peer.session.lobby.mutes import Mutes

T = TypeVar("T")

UNREACHABLE_SECONDS = 5


class Account:
    def __init__(
        self, home: Home, directory: Directory | None, name: str | None, emit: Callable[[events.Event], None]
    ) -> None:
        self._home, self._directory, self._emit = home, directory, emit
        self._name_for_now = names.tidy(name or "")
        self._saved_name = names.tidy(home.config().name or "")
        self.login = home.login(directory.url if directory else None)
        self.mutes = Mutes(home)
        self.busy = False
        """A command is under way, which may itself be what revokes the token."""

    @property
    def name(self) -> str:
        return self._chosen_name or _system_name()

    @property
    def insists(self) -> bool:
        """The name was given for this run alone."""
        return bool(self._name_for_now)

    @property
    def profile(self) -> events.Profile:
        url = self._directory.url if self._directory else None
        warning = f"{url} is not encrypted: others on the way can read your password."
        return events.Profile(
            self.login.name if self.login else self.name,
            named=bool(self._chosen_name),
            logged_in=self.login is not None,
            directory=url,
            warning=warning if url and is_exposed(url) else None,
            muted=self.mutes.users,
        )

    def token(self) -> str | None:
        return self.login.token if self.login else None

    def require_token(self) -> str:
        if not self.login:
            raise Failure(
                "not_logged_in", "That needs an account: `peer login NAME`, or `peer register NAME`."
            )
        return self.login.token

    async def ask(self, what: str, call: Callable[[Directory, str], Awaitable[T]], seconds: float) -> T:
        """Call the directory as this account, waiting so many `seconds` for one that does not answer."""
        directory = require(self._directory, what)
        token = self.require_token()
        return await self._patiently(lambda: call(directory, token), seconds)

    async def perform(self, command: commands.AccountCommand) -> None:
        self.busy = True
        try:
            await self._perform(command)
        finally:
            self.busy = False

    async def _perform(self, command: commands.AccountCommand) -> None:
        match command:
            case commands.SetName(name):
                self._rename(name)
            case commands.Register(name, password):
                await self._log_in(Directory.register, name, password)
            case commands.Login(name, password):
                await self._log_in(Directory.log_in, name, password)
            case commands.Logout():
                await self._log_out()
            case commands.ChangePassword(old, new):
                await self._ask(lambda directory, token: directory.change_password(token, old, new))
                self._emit(events.Status("account", "Your password is changed.", done=True))
            case commands.DeleteAccount(password):
                await self._ask(lambda directory, token: directory.delete_account(token, password))
                self.forget()

    def forget(self) -> None:
        # Another peer of this home may have logged in since.
        if self.login and self._home.login(self.login.directory) == self.login:
            self._home.forget_login(self.login.directory)
        self.login = None

    @property
    def _chosen_name(self) -> str:
        return self._name_for_now or (self.login.name if self.login else self._saved_name)

    def _rename(self, name: str) -> None:
        self._name_for_now, self._saved_name = "", checked_name(name)
        self._home.save_config(replace(self._home.config(), name=self._saved_name))

    async def _log_in(
        self, way: Callable[[Directory, str, str], Awaitable[Session]], name: str, password: str
    ) -> None:
        directory, name = require(self._directory, "An account"), name.strip()
        if not 0 < len(name) <= MAX_NAME:
            raise Failure("bad_name", f"A name has 1 to {MAX_NAME} characters.")
        if len(password) > MAX_PASSWORD:
            raise Failure("bad_password", f"A password has at most {MAX_PASSWORD} characters.")
        session = await self._patiently(lambda: way(directory, name, password), UNREACHABLE_SECONDS)
        self.login, self._name_for_now = SavedLogin(directory.url, session.name, session.token), ""
        self._home.save_login(self.login)

    async def _log_out(self) -> None:
        if not self.login:
            raise Failure("not_logged_in", "You are not logged in.")
        try:
            await self._ask(Directory.log_out)
        except Failure as failure:
            if is_passing(failure):
                remark = f"This machine has forgotten the login, but could not revoke it. {failure.message}"
                self._emit(events.Status("account", remark, done=True))
            elif failure.code != "not_logged_in":
                raise
        self.forget()

    async def _ask(self, call: Callable[[Directory, str], Awaitable[None]]) -> None:
        await self.ask("An account", call, UNREACHABLE_SECONDS)

    async def _patiently(self, call: Callable[[], Awaitable[T]], seconds: float) -> T:
        waits: list[Failure] = []

        def waiting(failure: Failure) -> None:
            waits.append(failure)
            self._emit(events.Status("directory", "Waiting for the directory."))

        try:
            return await patiently(call, waiting, unreachable_seconds=seconds)
        finally:
            if waits:
                self._emit(events.Status("directory", "", done=True))


def checked_name(name: str) -> str:
    if not names.tidy(name) or len(name.strip()) > MAX_NAME:
        raise Failure("bad_name", f"A name has 1 to {MAX_NAME} characters.")
    return names.tidy(name)


def _system_name() -> str:
    with suppress(OSError, KeyError):
        return names.tidy(getpass.getuser()) or "player"
    return "player"
