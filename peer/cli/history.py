"""`peer history`: the matches that this player finished or hosted.

The library for workbooks is imported on first use, so that the other commands start without it.
"""

import csv
import io
import re
from pathlib import Path

import click

from peer.cli.common import OUTPUT, SharedOptions, command_with
from peer.errors import Failure
from peer.protocol.messages import PlayerResult
from peer.session.history import MatchHistory, PastMatch
from peer.ui import jsonl, streams, wording
from peer.ui.text import one_line

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside quotes.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


@click.command()
@click.option("--csv", "as_csv", is_flag=True, help="A row for each player, for a spreadsheet.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the marks as FILE.xlsx, with every answer, or as FILE.csv.",
)
@command_with(*OUTPUT)
async def history(options: SharedOptions, as_csv: bool, output: Path | None) -> None:
    """List the matches that you finished or hosted, the oldest first."""
    if as_csv and options.json:
        raise click.UsageError("Choose --csv or --json.")
    if output and output.suffix.lower() not in (".xlsx", ".csv"):
        raise click.UsageError("The file for --output must end in .xlsx or .csv.")
    if output and (options.json or (as_csv and output.suffix.lower() != ".csv")):
        raise click.UsageError(
            "--output chooses the format by the file's ending. Leave out --csv and --json."
        )
    matches, problems = MatchHistory(options.home.history).read()
    for problem in problems:
        click.echo(one_line(problem), err=True)
    if output:
        _save(output.expanduser(), matches)
    elif options.json:
        listed = [
            {"when": each.when.replace(microsecond=0), "game": each.game, "players": each.players}
            for each in matches
        ]
        jsonl.write({"matches": listed})
    elif as_csv:
        streams.write_now(_spreadsheet(matches))
    else:
        click.echo("\n".join(map(_describe, matches)) or "No matches yet.")


def _describe(match: PastMatch) -> str:
    def described(player: PlayerResult) -> str:
        score = "" if player.score is None else f" {wording.number(player.score)}"
        return f"{player.name}{score} ({player.result})"

    players = sorted(match.players, key=lambda player: (player.result != "won", -(player.score or 0)))
    return one_line(f"{match.local_time}  {match.game}: {', '.join(map(described, players))}")


def _save(path: Path, matches: list[PastMatch]) -> None:
    from peer.session import marks

    data = marks.workbook(matches) if path.suffix.lower() == ".xlsx" else _spreadsheet(matches)
    try:
        path.write_bytes(data)
    except OSError as error:
        cure = "If it is open in a spreadsheet, close it first."
        raise Failure("bad_output", f"Cannot write {path}: {error.strerror}. {cure}") from None
    click.echo(one_line(f"Saved {len(matches):,} {'match' if len(matches) == 1 else 'matches'} in {path}."))


def _spreadsheet(matches: list[PastMatch]) -> bytes:
    from peer.session import marks

    writer = csv.writer(text := io.StringIO())
    for row in marks.totals(matches):
        writer.writerow(_defuse_formula(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes it for a legacy encoding.


def _defuse_formula(text: str) -> str:
    """Return the text in a form that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", one_line(text))
