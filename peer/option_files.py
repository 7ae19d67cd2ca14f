"""Turns the bytes of a file that a host has chosen into the text of an option. A workbook becomes CSV."""

import csv
import io

import chardet

from peer import workbooks
from peer.errors import Failure
from peer.protocol.commands import MAX_FILE_BYTES

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs"),
)
"""These are what spreadsheets and editors write, in one region or another."""


def text_of_file(name: str, data: bytes) -> str:
    """`name` is only for the errors."""
    if len(data) > MAX_FILE_BYTES:
        raise Failure("bad_option", f"{name} is larger than {MAX_FILE_BYTES:,} bytes.")
    if workbooks.is_workbook(data):
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(workbooks.read_table(name, data))
        return text.getvalue()
    found = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise Failure("bad_option", f"{name} is neither text nor a workbook. Save it as .xlsx or as CSV.")
    return data.decode(found["encoding"], errors="replace")
