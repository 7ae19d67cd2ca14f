"""A game's options, as a person gives them from a file."""

from contextlib import suppress
from pathlib import Path

from peer.errors import Failure

MAX_FILE_BYTES = 1_000_000


def read_option_file(path: str) -> str:
    """The text of the file in `--set NAME=@FILE`."""
    import webencodings  # It would add 2 ms to every start.

    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise Failure("bad_option", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise Failure("bad_option", f"{path} is larger than {MAX_FILE_BYTES:,} bytes.")
    with suppress(UnicodeDecodeError):
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]  # A BOM overrides UTF-8.
        if "\0" not in text:
            return text
    advice = 'Save it as UTF-8 text: in Excel, that is "CSV UTF-8".'
    raise Failure("bad_option", f"The encoding of {path} cannot be told. {advice}")
