"""The commands that look around and report: `rooms`, `who` and `doctor`."""

import shutil
import textwrap
from functools import cache
from textwrap import dedent

import click

from peer.cli.common import DIRECTORY, LISTENING, NETWORK, SharedOptions, command_with, print_status
from peer.connect.doctor import DoctorCheck, examine
from peer.connect.neighbours import MdnsLan
from peer.directory import Directory
from peer.lobby.account import UNREACHABLE_SECONDS, Account
from peer.lobby.public_rooms import public_rooms
from peer.protocol import events
from peer.ui import jsonl
from peer.ui.text import one_line

VERDICT_COLORS = {"ok": "green", "note": "yellow", "problem": "red", "skipped": None}
CHECK_LABELS = {"mdns": "mDNS", "nat": "NAT", "stun": "STUN"}
CHECK_INDENT = 26


@click.command()
@command_with("lan", *DIRECTORY)
async def rooms(options: SharedOptions) -> None:
    """List the public rooms, on this network and online."""
    found, failure = await public_rooms(MdnsLan(options.settings.interface), options.directory, print_status)
    if failure and not found:
        raise failure
    if failure:
        click.echo(one_line(f"Only this network's rooms are listed. {failure.message}"), err=True)
    if options.json:
        jsonl.write({"rooms": found})
    elif not found:
        click.echo("No public rooms are open. `peer host --public` opens one.")
    else:
        _print_table(("CODE", "SEATS", "PHASE", "WHERE", "GAME", "HOST"), *map(_room_row, found))


@click.command()
@command_with(*DIRECTORY)
async def who(options: SharedOptions) -> None:
    """List who is online at the directory."""
    account = Account(options.home, options.directory, None, print_status)
    online = await account.ask("Seeing who is online", Directory.who, UNREACHABLE_SECONDS)
    if options.json:
        jsonl.write(
            {"users": [events.User(it.name, it.state) for it in online.users], "online": online.online}
        )
        return
    _print_table(*((user.state.replace("_", " a "), user.name) for user in online.users))
    click.echo(f"{online.online} online.")


def _room_row(room: events.OpenRoom) -> tuple[str, ...]:
    where = "LAN" if room.lan else "online"
    return room.code, f"{room.players}/{room.seats}", room.phase, where, room.game, room.host


def _print_table(*rows: tuple[str, ...]) -> None:
    from peer.ui import transcript

    if rows:
        click.echo(dedent(transcript.table(rows)))


@click.command()
@command_with(*LISTENING, *NETWORK)
async def doctor(options: SharedOptions) -> None:
    """Say who can reach this machine, and what to change."""

    @cache
    def tell_once(message: str) -> None:
        if not options.json:
            click.echo(message, err=True)

    report = await examine(options.settings, options.directory, options.home.cache, tell_once)
    if options.json:
        jsonl.write(report)
        return
    for check in report.checks:
        click.echo(_describe_check(check))
    click.echo(f"\n{report.summary}")


def _describe_check(check: DoctorCheck) -> str:
    label = CHECK_LABELS.get(check.name) or check.name.replace("_", " ").capitalize()
    width = max(shutil.get_terminal_size((110, 0)).columns - CHECK_INDENT, 30)
    lines = textwrap.wrap(one_line(check.message), width, break_on_hyphens=False, break_long_words=False)
    verdict = click.style(f"{check.verdict:9}", fg=VERDICT_COLORS[check.verdict])
    return f"{label:17}{verdict}" + f"\n{'':{CHECK_INDENT}}".join(lines)
