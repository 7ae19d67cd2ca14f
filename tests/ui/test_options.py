"""An option's file, as people really save it."""

import pytest

from peer.errors import Failure
from peer.ui.options import MAX_FILE_BYTES, read_option_file

TEXT = "Où est Łódź?;Polska\r\n"


@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), *(f"\ufeff{TEXT}".encode(each) for each in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_a_file_that_tells_its_encoding_is_read(tmp_path, content):
    (tmp_path / "q.csv").write_bytes(content)
    assert read_option_file(str(tmp_path / "q.csv")) == TEXT


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Où?".encode("cp1252"), "CSV UTF-8"),
        ("Where?".encode("utf-16-le"), "CSV UTF-8"),
        (b"PK\x03\x04\x14\x00", "CSV UTF-8"),
        (b"x" * (MAX_FILE_BYTES + 1), "larger than"),
        (None, "Cannot read"),
    ],
    ids=["cp1252", "unmarked", "workbook", "large", "missing"],
)
def test_any_other_file_is_refused_with_the_cause(tmp_path, content, words):
    if content:
        (tmp_path / "q.csv").write_bytes(content)
    with pytest.raises(Failure, match=words):
        read_option_file(str(tmp_path / "q.csv"))
