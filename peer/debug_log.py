"""The debug log that `PEER_LOG` asks for. It holds states and kinds of message, and never their content."""

import logging
import os
from pathlib import Path

from peer.errors import Failure

MAX_BYTES = 5_000_000


def start_debug_log() -> None:
    # Only our own loggers: those of the libraries would write URLs, headers and frames.
    log = logging.getLogger("peer")
    log.propagate = False
    if not (path := os.environ.get("PEER_LOG")):
        log.addHandler(logging.NullHandler())
        return
    from logging.handlers import RotatingFileHandler  # It takes 4 ms to import, and is seldom wanted.

    try:
        handler = RotatingFileHandler(Path(path), maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8")
    except OSError as error:
        raise Failure(
            "bad_log", f"PEER_LOG names {path}, which cannot be written: {error.strerror}."
        ) from None
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
