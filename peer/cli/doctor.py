"""`peer doctor`."""

import shutil
import textwrap
from functools import cache

import click

from peer.cli import common
from peer.session.paths.checkup import examine
from peer.session.paths.diagnosis import Check
from peer.ui import jsonl
from peer.ui.text import one_line

COLOURS = {"ok": "green", "note": "yellow", "problem": "red", "skipped": None}
LABELS = {"mdns": "mDNS", "nat": "NAT", "stun": "STUN"}
INDENT = 26


@click.command()
@common.command_with(*common.NETWORK)
async def doctor(options: common.SharedOptions) -> None:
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
        click.echo(_row(check))
    click.echo(f"\n{report.summary}")


def _row(check: Check) -> str:
    label = LABELS.get(check.name) or check.name.replace("_", " ").capitalize()
    width = max(shutil.get_terminal_size((110, 0)).columns - INDENT, 30)
    lines = textwrap.wrap(one_line(check.message), width, break_on_hyphens=False, break_long_words=False)
    verdict = click.style(f"{check.verdict:9}", fg=COLOURS[check.verdict])
    return f"{label:17}{verdict}" + f"\n{'':{INDENT}}".join(lines)
