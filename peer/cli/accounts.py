"""The commands for an account at the directory."""

from collections.abc import Callable

import click

from peer.cli.common import DIRECTORY, SharedOptions, command_with, interruptible, remarks
from peer.protocol import commands
from peer.session.context import require
from peer.session.lobby.accounts import Account
from peer.ui import jsonl, stdin
from peer.ui.text import safe

password_stdin = click.option("--password-stdin", is_flag=True, help="Read passwords from standard input.")


def _account(options: SharedOptions) -> Account:
    require(options.directory, "An account")
    return Account(options.home, options.directory, None, remarks)


def _own_account(options: SharedOptions) -> Account:
    """Refuses before any password is asked for."""
    account = _account(options)
    account.require_token()
    return account


def _secrets(account: Account, from_stdin: bool) -> Callable[..., str]:
    """A way to ask for a password, after any warning about where it would go."""
    if warning := account.profile.warning:
        click.echo(safe(f"Warning: {warning}"), err=True)

    def ask(prompt: str, twice: bool = False) -> str:
        with interruptible():
            if from_stdin:
                return stdin.read_line()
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
    command = commands.Register(name, _secrets(account, password_stdin)("Password", twice=True))
    await _perform(options, account, command, "Registered, and logged in as {name}.")


@click.command()
@click.argument("name")
@password_stdin
@command_with(*DIRECTORY)
async def login(options: SharedOptions, name: str, password_stdin: bool) -> None:
    """Log in to the directory."""
    account = _account(options)
    command = commands.Login(name, _secrets(account, password_stdin)("Password"))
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
    account = _own_account(options)
    ask = _secrets(account, password_stdin)
    command = commands.ChangePassword(ask("Password"), ask("New password", twice=True))
    await _perform(options, account, command, "Your other machines are logged out.")


@click.command()
@password_stdin
@command_with(*DIRECTORY)
async def unregister(options: SharedOptions, password_stdin: bool) -> None:
    """Delete your account for good."""
    account = _own_account(options)
    command = commands.DeleteAccount(_secrets(account, password_stdin)("Password, to delete the account"))
    await _perform(options, account, command, "Your account is deleted.")
