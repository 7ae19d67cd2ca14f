"""An option's file, as people really save it."""

import datetime
import io
import zipfile

import pytest
from xlsxwriter import Workbook

from peer.errors import Failure
from peer.option_files import text_of_file
from peer.protocol.commands import MAX_FILE_BYTES
from peer.ui.options import read_option_file
from peer.workbooks import MAX_UNPACKED_BYTES

TEXT = "Où est Łódź?;Polska\r\n"
ODF = "urn:oasis:names:tc:opendocument:xmlns"
ROWS = [["Question", "Right"], ["Two, and two?", 4]]


def xlsx(*sheets, hidden=(), far_cell=None):
    """A cell is a value, or a value and its number format."""
    with Workbook(file := io.BytesIO(), {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for number, rows in enumerate(sheets):
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                for column, cell in enumerate(row):
                    value, code = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(index, column, value, code and book.add_format({"num_format": code}))
            if number in hidden:
                sheet.hide()
        if far_cell:
            sheet.write(far_cell, "x")
    return file.getvalue()


def packed(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows, columns):
    """One cell, repeated."""
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}<text:p>x</text:p></table:table-cell>'
    table = f'<table:table table:name="One">{row}</table:table-row></table:table>'
    spaces = " ".join(f'xmlns:{each}="{ODF}:{each}:1.0"' for each in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return packed({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), *(f"\ufeff{TEXT}".encode(each) for each in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_a_file_that_tells_its_encoding_is_read(tmp_path, content):
    (tmp_path / "q.csv").write_bytes(content)
    assert read_option_file(str(tmp_path / "q.csv")) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("What’s the capital of Peru?,Lima,Quito\r\n", "cp1252"),
        ("Où est né Molière?;À Paris;En Bretagne\r\n", "cp1252"),
        ("Какая река самая длинная?;Нил;Волга\r\n", "cp1251"),
        ("Która rzeka płynie przez Kraków?;Wisła;Łyna\r\n", "cp1250"),
        ("日本の首都はどこですか,東京,大阪\r\n", "cp932"),
        ("Where is Lima?,Peru,Chile\r\n", "utf-16-le"),
    ],
)
def test_excels_plain_csv_is_read(text, encoding):
    assert text_of_file("q.csv", text.encode(encoding)) == text


def test_a_workbook_becomes_csv_with_its_rows_in_their_places():
    time = datetime.time(9, 30), "hh:mm"
    cells = [4, 0.1 + 0.2, 1e6, True, datetime.date(1969, 7, 20), time, "007", "a\nb"]
    assert text_of_file("q", xlsx([[], cells])) == ',,,,,,,\n4,0.3,1000000,TRUE,1969-07-20,09:30,007,"a\nb"\n'
    assert text_of_file("q", ods(2, 2)) == "x,x\nx,x\n"


def test_empty_sheets_hidden_ones_and_a_page_of_notes_are_passed_over():
    book = xlsx([["Read me first"]], [], [["old", "rows"]], ROWS, hidden=[2])
    assert text_of_file("q", book) == 'Question,Right\n"Two, and two?",4\n'


REFUSED = {
    "two tables": (lambda: xlsx(ROWS, ROWS), "several sheets: Sheet1, Sheet2"),
    "cut short": (lambda: xlsx(ROWS)[:-100], "cannot be opened as a workbook"),
    "a document": (lambda: packed({"word/document.xml": "<a/>"}), "cannot be opened as a workbook"),
    "a picture": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
    "large": (lambda: b"x" * (MAX_FILE_BYTES + 1), "larger than 1,000,000 bytes"),
    "large inside": (lambda: packed({"a": b" " * (MAX_UNPACKED_BYTES + 1)}), "when unpacked"),
    "a stray cell": (lambda: xlsx(ROWS, far_cell="XFD1048576"), "spreads over more than"),
    "a repeated cell": (lambda: ods(5_000, 16_000), "spreads over more than"),
    "a repeated text": (lambda: xlsx([["x" * 30_000]] * 40), "more than 1,000,000 characters"),
}


@pytest.mark.parametrize(("content", "words"), REFUSED.values(), ids=REFUSED)
def test_any_other_file_is_refused_with_the_cause(tmp_path, content, words):
    (tmp_path / "q").write_bytes(content())
    with pytest.raises(Failure, match=words):
        read_option_file(str(tmp_path / "q"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Failure, match=r"Cannot read .*q\.csv"):
        read_option_file(str(tmp_path / "q.csv"))
