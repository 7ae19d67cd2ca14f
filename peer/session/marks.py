"""Past matches as a spreadsheet: each player's result and totals, and every row that a game recorded."""

import io
from collections.abc import Sequence
from datetime import datetime

from xlsxwriter import Workbook

from peer.errors import Failure
from peer.protocol.messages import PlayerResult
from peer.session.history import PastMatch

MAX_SHEET_ROWS = 1_048_576
"""No spreadsheet has more."""
MAX_COLUMN_PIXELS = 480

SheetCell = str | int | float | bool | datetime | None
SheetRows = list[list[SheetCell]]
"""The first row has the headings."""


def totals(matches: Sequence[PastMatch]) -> SheetRows:
    """A row for each player in each match. Each recorded number or boolean adds a column with its total."""
    counted = [_fields([match], numbers_only=True) for match in matches]
    columns = list(dict.fromkeys(name for names in counted for name in names))
    rows: SheetRows = [["match", "when", "game", "player", "score", "result", *columns]]
    for number, (match, names) in enumerate(zip(matches, counted, strict=True), 1):
        for player in match.players:
            sums = [_total(player, name) if name in names else None for name in columns]
            rows.append(
                [number, match.local_time, match.game, player.name, player.score, player.result, *sums]
            )
    return rows


def answers(matches: Sequence[PastMatch]) -> SheetRows:
    """A row for each call of `table.record`."""
    columns = _fields(matches, numbers_only=False)
    rows: SheetRows = [["match", "player", *columns]]
    for number, match in enumerate(matches, 1):
        for player in match.players:
            rows += ([number, player.name, *map(record.get, columns)] for record in player.records)
    return rows


def workbook(matches: Sequence[PastMatch]) -> bytes:
    """Every cell has its type, so nothing depends on a region's separators, and no text is a formula."""
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        _add_sheet(book, "Marks", totals(matches))
        if len(recorded := answers(matches)) > 1:
            _add_sheet(book, "Answers", recorded)
    return file.getvalue()


def _fields(matches: Sequence[PastMatch], *, numbers_only: bool) -> list[str]:
    records = (record for match in matches for player in match.players for record in player.records)
    fields = (field for record in records for field in record.items())
    return list(
        dict.fromkeys(name for name, value in fields if not numbers_only or isinstance(value, int | float))
    )


def _total(player: PlayerResult, name: str) -> float:
    values = [record.get(name) for record in player.records]
    numbers: list[float] = [value for value in values if isinstance(value, int | float)]
    return sum(numbers)


def _add_sheet(book: Workbook, title: str, rows: SheetRows) -> None:
    if len(rows) > MAX_SHEET_ROWS:
        raise Failure("bad_output", f"A sheet holds {MAX_SHEET_ROWS:,} rows, and these are more. Use CSV.")
    sheet = book.add_worksheet(title)
    heading = book.add_format({"bold": True, "bottom": 1})
    # With this format, text stays text even when its cell is edited.
    text = book.add_format({"num_format": "@"})
    time = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
    figure = book.add_format({"align": "left"})
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            look = text if number else heading
            match cell:
                case str() if cell.startswith("<r>"):
                    # The library would take this for markup of its own, unless it is given in pieces.
                    sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:], look)
                case str():
                    sheet.write_string(number, column, cell, look)
                case datetime():
                    sheet.write_datetime(number, column, cell, time)
                case int() | float():
                    # A boolean becomes 1 or 0, which can be added up, and reads the same in every language.
                    sheet.write_number(number, column, float(cell), figure)
    sheet.fit_to_pages(1, 0)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    sheet.autofit(MAX_COLUMN_PIXELS)
    if title == "Marks":
        sheet.set_column(1, 1, len("yyyy-mm-dd hh:mm") + 2)
