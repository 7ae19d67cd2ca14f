"""`peer config`: the saved settings."""

import click
from msgspec.structs import replace

from peer.cli.common import OUTPUT, SharedOptions, command_with
from peer.directory import normalise_url
from peer.session.lobby.accounts import checked_name
from peer.ui import jsonl
from peer.ui.text import one_line

CHECKS = {"directory": normalise_url, "name": checked_name}


@click.command()
@click.argument("key", type=click.Choice(list(CHECKS), case_sensitive=False), required=False)
@click.argument("value", required=False)
@command_with(*OUTPUT)
async def config(options: SharedOptions, key: str | None, value: str | None) -> None:
    """Show the saved settings, or change one. An empty VALUE clears it."""
    saved = options.home.config()
    if key and value is not None:
        saved = replace(saved, **{key: CHECKS[key](value) if value.strip() else None})
        options.home.save_config(saved)
    shown = {each: getattr(saved, each) for each in CHECKS if key in (None, each)}
    if options.json:
        jsonl.write(shown)
    elif key and value is None:
        click.echo(one_line(shown[key] or ""))
    else:
        for each, setting in shown.items():
            click.echo(one_line(f"{each} = {setting or '(not set)'}"))
        if saved.muted and not key:
            click.echo(one_line(f"muted = {', '.join(saved.muted)}"))
