"""`peer history`: the matches that this player finished or hosted."""

import csv
import io
import re
from contextlib import suppress

import click

from peer.cli.common import OUTPUT, SharedOptions, command_with
from peer.session.history import HistoryFile, PastMatch, PlayerResult
from peer.ui import jsonl, streams, wording
from peer.ui.text import one_line

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside quotes.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


@click.command()
@click.option("--csv", "as_csv", is_flag=True, help="A row for each player, for a spreadsheet.")
@command_with(*OUTPUT)
async def history(options: SharedOptions, as_csv: bool) -> None:
    """List the matches that you finished or hosted, the oldest first."""
    if as_csv and options.json:
        raise click.UsageError("Choose --csv or --json.")
    matches, troubles = HistoryFile(options.home.history).read()
    for trouble in troubles:
        click.echo(one_line(trouble), err=True)
    if options.json:
        listed = [{"when": each.when, "game": each.game, "players": each.players} for each in matches]
        jsonl.write({"matches": listed})
    elif as_csv:
        streams.write_now(_spreadsheet(matches))
    else:
        click.echo("\n".join(map(_describe, matches)) or "No matches yet.")


def _describe(match: PastMatch) -> str:
    def standing(player: PlayerResult) -> str:
        score = "" if player.score is None else f" {wording.number(player.score)}"
        return f"{player.name}{score} ({player.result})"

    players = sorted(match.players, key=lambda player: (player.result != "won", -(player.score or 0)))
    return one_line(f"{_local_time(match)}  {match.game}: {', '.join(map(standing, players))}")


def _spreadsheet(matches: list[PastMatch]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["match", "when", "game", "player", "score", "result"])
    for number, match in enumerate(matches, 1):
        writer.writerows(
            [
                number,
                _local_time(match),
                _inert(match.game),
                _inert(each.name),
                each.score,
                _inert(each.result),
            ]
            for each in match.players
        )
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes it for a legacy encoding.


def _inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", one_line(text))


def _local_time(match: PastMatch) -> str:
    when = match.when
    with suppress(OverflowError, OSError, ValueError):  # A system knows its time zone for some years only.
        when = when.astimezone()
    return f"{when:%Y-%m-%d %H:%M:%S}"
