"""A game's options, as a person gives them from a file."""

from pathlib import Path

from peer.errors import Failure
from peer.protocol.commands import MAX_FILE_BYTES


def read_option_file(path: str) -> str:
    """Return the text of the file in `--set NAME=@FILE`."""
    # Every command imports this module, and few need the libraries for spreadsheets.
    from peer.option_files import text_of_file

    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise Failure("bad_option", f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    return text_of_file(path, data)
