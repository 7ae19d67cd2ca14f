"""The commands for who a player is: an account at the directory, and the saved settings."""

from collections.abc import Callable

import click
from msgspec.structs import replace

from peer.cli.common import DIRECTORY, OUTPUT, SharedOptions, command_with, interruptible, print_status
from peer.directory import normalise_url, require_directory
from peer.lobby.account import Account, checked_name
from peer.protocol import commands
from peer.ui import jsonl, streams
from peer.ui.text import one_line, safe

password_stdin = click.option("--password-stdin", is_flag=True, help="Read passwords from standard input.")

SETTING_CHECKS = {"directory": normalise_url, "name": checked_name}


def _account(options: SharedOptions) -> Account:
    require_directory(options.directory, "An account")
    return Account(options.home, options.directory, None, print_status)


def _logged_in_account(options: SharedOptions) -> Account:
    """Fail if nobody is logged in, before any password is asked for."""
    account = _account(options)
    account.require_token()
    return account


def _password_reader(account: Account, from_stdin: bool) -> Callable[..., str]:
    """Return a function that asks for a password, unless none may be sent."""
    account.require_encryption()

    def ask(prompt: str, twice: bool = False) -> str:
        with interruptible():
            if from_stdin:
                return streams.read_line()
            return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))

    return ask


async def _perform(
    options: SharedOptions, account: Account, command: commands.AccountCommand, done: str
) -> None:
    await account.perform(command)
    if options.json:
        jsonl.write(account.profile)
    else:
        click.echo(safe(done.format(name=account.profile.name)))


@click.command()
@click.argument("name")
@password_stdin
@command_with(*DIRECTORY)
async def register(options: SharedOptions, name: str, password_stdin: bool) -> None:
    """Make an account at the directory, and log in."""
    account = _account(options)
    command = commands.Register(name, _password_reader(account, password_stdin)("Password", twice=True))
    await _perform(options, account, command, "Registered, and logged in as {name}.")


@click.command()
@click.argument("name")
@password_stdin
@command_with(*DIRECTORY)
async def login(options: SharedOptions, name: str, password_stdin: bool) -> None:
    """Log in to the directory."""
    account = _account(options)
    command = commands.Login(name, _password_reader(account, password_stdin)("Password"))
    await _perform(options, account, command, "Logged in as {name}.")


@click.command()
@command_with(*DIRECTORY)
async def logout(options: SharedOptions) -> None:
    """Log out of the directory."""
    await _perform(options, _account(options), commands.Logout(), "Logged out.")


@click.command()
@password_stdin
@command_with(*DIRECTORY)
async def passwd(options: SharedOptions, password_stdin: bool) -> None:
    """Change your password, which logs out your other machines."""
    account = _logged_in_account(options)
    ask = _password_reader(account, password_stdin)
    command = commands.ChangePassword(ask("Password"), ask("New password", twice=True))
    await _perform(options, account, command, "Your other machines are logged out.")


@click.command()
@password_stdin
@command_with(*DIRECTORY)
async def unregister(options: SharedOptions, password_stdin: bool) -> None:
    """Delete your account for good."""
    account = _logged_in_account(options)
    command = commands.DeleteAccount(
        _password_reader(account, password_stdin)("Password, to delete the account")
    )
    await _perform(options, account, command, "Your account is deleted.")


@click.command()
@click.argument("key", type=click.Choice(list(SETTING_CHECKS), case_sensitive=False), required=False)
@click.argument("value", required=False)
@command_with(*OUTPUT)
async def config(options: SharedOptions, key: str | None, value: str | None) -> None:
    """Show the saved settings, or change one. An empty VALUE clears it."""
    saved = options.home.config()
    if key and value is not None:
        saved = replace(saved, **{key: SETTING_CHECKS[key](value) if value.strip() else None})
        options.home.save_config(saved)
    shown = {each: getattr(saved, each) for each in SETTING_CHECKS if key in (None, each)}
    if options.json:
        jsonl.write(shown)
    elif key and value is None:
        click.echo(one_line(shown[key] or ""))
    else:
        for each, setting in shown.items():
            click.echo(one_line(f"{each} = {setting or '(not set)'}"))
        if saved.muted and not key:
            click.echo(one_line(f"muted = {', '.join(saved.muted)}"))
