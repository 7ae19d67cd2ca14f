"""Who a player is: the name that they go by, their account at the directory, and whom they have muted."""

import getpass
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from matchmaker.contract import MAX_NAME, MAX_PASSWORD, Session
from peer.directory import Directory, insecure_directory, is_exposed, is_passing, require_directory
from peer.errors import Failure
from peer.home import Home, SavedLogin
from peer.lobby.waiting import wait_for_directory
from peer.protocol import commands, events
from peer.room import names

T = TypeVar("T")

UNREACHABLE_SECONDS = 5
RESTART_SECONDS = 30
"""A message waits this long for a directory that is restarting."""
MAX_MUTED = 1000

NOT_LOGGED_IN = "not_logged_in", "That needs an account: `peer login NAME`, or `peer register NAME`."


class Mutes:
    """A player does not see the chat or the invitations of the people whom they have muted."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._keep(home.config().muted)

    def __contains__(self, user: str) -> bool:
        return bool(self._folded) and names.fold(names.tidy(user)) in self._folded

    def set(self, user: str, *, muted: bool) -> None:
        config = self._home.config()  # Another peer of this home may have changed it.
        others = [other for other in config.muted if names.fold(other) != names.fold(user)]
        if muted and len(others) >= MAX_MUTED:
            raise Failure("too_many_muted", f"You can mute {MAX_MUTED} players at most.")
        config = replace(config, muted=(*others, user) if muted else (*others,))
        self._home.save_config(config)
        self._keep(config.muted)

    def _keep(self, users: tuple[str, ...]) -> None:
        self.users, self._folded = users, frozenset(map(names.fold, users))


class Account:
    def __init__(
        self, home: Home, directory: Directory | None, name: str | None, emit: Callable[[events.Event], None]
    ) -> None:
        self._home, self._directory, self._emit = home, directory, emit
        self._name_for_this_run = names.tidy(name or "")
        self._saved_name = names.tidy(home.config().name or "")
        self._refusal = insecure_directory(directory.url) if directory and is_exposed(directory.url) else None
        self.login = home.login(directory.url) if directory and not self._refusal else None
        self.mutes = Mutes(home)
        self.busy = False
        """A command is under way, which may itself be what revokes the token."""

    @property
    def name(self) -> str:
        return self._chosen_name or _system_name()

    @property
    def insists(self) -> bool:
        """A player insists on a name that was given for this run alone."""
        return bool(self._name_for_this_run)

    @property
    def profile(self) -> events.Profile:
        return events.Profile(
            self.login.name if self.login else self.name,
            named=bool(self._chosen_name),
            logged_in=self.login is not None,
            directory=self._directory.url if self._directory else None,
            warning=self._refusal.message if self._refusal else None,
            muted=self.mutes.users,
        )

    def token(self) -> str | None:
        return self.login.token if self.login else None

    def require_encryption(self) -> None:
        """Fail if no password may be sent to this directory, so that nobody types one in vain."""
        if self._refusal:
            raise self._refusal

    def require_token(self) -> str:
        self.require_encryption()
        if not self.login:
            raise Failure(*NOT_LOGGED_IN)
        return self.login.token

    async def ask(self, what: str, call: Callable[[Directory, str], Awaitable[T]], seconds: float) -> T:
        """Call the directory as this account, waiting so many `seconds` for one that does not answer."""
        directory = require_directory(self._directory, what)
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
        return self._name_for_this_run or (self.login.name if self.login else self._saved_name)

    def _rename(self, name: str) -> None:
        self._name_for_this_run, self._saved_name = "", checked_name(name)
        self._home.save_config(replace(self._home.config(), name=self._saved_name))

    async def _log_in(
        self, request: Callable[[Directory, str, str], Awaitable[Session]], name: str, password: str
    ) -> None:
        directory, name = require_directory(self._directory, "An account"), name.strip()
        if not 0 < len(name) <= MAX_NAME:
            raise Failure("bad_name", f"A name has 1 to {MAX_NAME} characters.")
        if len(password) > MAX_PASSWORD:
            raise Failure("bad_password", f"A password has at most {MAX_PASSWORD} characters.")
        session = await self._patiently(lambda: request(directory, name, password), UNREACHABLE_SECONDS)
        self.login, self._name_for_this_run = SavedLogin(directory.url, session.name, session.token), ""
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
        return await wait_for_directory(call, self._emit, "directory", seconds)


def checked_name(name: str) -> str:
    if not names.tidy(name) or len(name.strip()) > MAX_NAME:
        raise Failure("bad_name", f"A name has 1 to {MAX_NAME} characters.")
    return names.tidy(name)


def _system_name() -> str:
    with suppress(OSError, KeyError):
        return names.tidy(getpass.getuser()) or "player"
    return "player"
