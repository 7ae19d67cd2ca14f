"""The `matchmaker` command: running a directory, and looking after it."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import click
from sqlalchemy import Connection

from matchmaker import accounts, app, backup, catalogue, server
from matchmaker.config import DirectoryConfig
from matchmaker.database import UNAVAILABLE, Stores, cause
from matchmaker.errors import Refusal, SetupError
from matchmaker.logins import Logins
from matchmaker.names import AccountName
from matchmaker.web import hosting


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="peerlobby")
def main() -> None:
    """Run a Peerlobby directory, where players find each other.

    Its data is in ./instance, unless MATCHMAKER_INSTANCE or DATABASE_URL says otherwise.
    """


@main.command()
@click.option(
    "--host", default="0.0.0.0", show_default=True, help="The address to listen on; :: for IPv6 too."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, envvar="PORT", show_default=True)
def serve(host: str, port: int) -> None:
    """Run the directory. Its database is created or migrated first."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("matchmaker").setLevel(logging.INFO)
    with _explained():
        config = DirectoryConfig.from_environment(standalone=True)
        listener = server.listen(host, port)
        application = app.build(replace(config, lan_url=server.lan_url(listener)))
    first, *others = server.urls(listener)
    click.echo(f"The directory is at {first}" + "".join(f" and {url}" for url in others))
    click.echo(f"Players use it after: peer config directory {first}")
    if not hosting.obstacle(config) and (own := server.loopback_url(listener)):
        click.echo(f"To host in this machine's browser, open {own}/host")
    click.echo(f"Database: {application.extensions['matchmaker'].stores}")
    click.echo(f"Relay: {f'{config.relay_daily_bytes / 10**6:g} MB a day' if config.relays else 'off'}")
    server.run(application, listener)


@main.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def back_up(file: Path) -> None:
    """Copy accounts and games to a new FILE. The directory can keep running."""
    with _stores() as stores:
        backup.save(stores.lasting, file)
    click.echo(f"Backed up to {file}.")


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Load a backup into a directory that has no accounts."""
    with _stores(create=True) as stores:
        backup.restore(stores.lasting, file)
    click.echo(f"Restored from {file}.")


@main.command()
@click.argument("name")
def reset_password(name: str) -> None:
    """Give an account a random password. It is logged out everywhere."""
    password = secrets.token_urlsafe(12)
    password_hash = accounts.hash_password(password)
    with _changing_account(name) as (connection, account):
        accounts.set_password(connection, account, password_hash)
    click.echo(f"The password of {account.name} is now: {password}")


@main.command()
@click.argument("name")
@click.option("--lift", is_flag=True, help="Let the account log in again.")
def ban(name: str, lift: bool) -> None:
    """Keep an account from logging in. It is logged out, and its lobby chat is erased."""
    with _changing_account(name) as (connection, account):
        accounts.set_banned(connection, account, not lift)
    click.echo(f"{account.name} is no longer banned." if lift else f"{account.name} is banned.")


@main.command()
@click.argument("game", metavar="PUBLISHER/NAME")
def remove_game(game: str) -> None:
    """Take every version of a game out of the catalogue."""
    publisher, slash, name = game.partition("/")
    if not slash or "@" in name:
        raise click.UsageError("Name the game as PUBLISHER/NAME, with no version.")
    with _stores() as stores, stores.lasting.write() as connection:
        catalogue.withdraw(connection, publisher, name)
    click.echo(f"Removed {game}.")


@contextmanager
def _changing_account(name: str) -> Iterator[tuple[Connection, AccountName]]:
    with _stores() as stores:
        with stores.lasting.write() as connection:
            account = accounts.named(connection, name)
            yield connection, account
        Logins(stores).on_revocation(account.key)


@contextmanager
def _stores(*, create: bool = False) -> Iterator[Stores]:
    with _explained():
        config = DirectoryConfig.from_environment()
        # Run from the wrong folder, a backup would otherwise be of a new, empty database.
        if not (create or config.database_url or config.sqlite_file.exists()):
            raise SetupError(
                f"There is no database in {config.instance}. Set MATCHMAKER_INSTANCE or DATABASE_URL."
            )
        with closing(Stores(config)) as stores:
            yield stores


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SetupError, Refusal, OSError, *UNAVAILABLE) as error:
        raise click.ClickException(cause(error)) from error
