"""The browser guest's files, ready to send. A hosting peer serves them too, so this needs no Flask."""

import gzip
import hashlib
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

PLAY = Path(__file__).parent / "web" / "play"
INDEX = "index.html"
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
"""Not from `mimetypes`, which on Windows may call a script plain text. Other kinds of file are not served."""

WHOLE_LINE_COMMENT = re.compile(rb"(?m)^[ \t]*(?://.*|/\*(?:(?!\*/)[\s\S])*\*/)\r?$")
"""These are a fifth of what would be sent. So no line inside a string may look like one."""
SELF = "'self'"
LOOK_ALIKES = str.maketrans("OIL", "011")


class File(NamedTuple):
    content_type: str
    body: bytes
    gzipped: bytes


class Bundle:
    """The files in a folder, by their paths in it."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix in CONTENT_TYPES)
        bodies = {path.relative_to(folder).as_posix(): _read(path) for path in paths}
        self.version = hashlib.sha256(repr(bodies).encode()).hexdigest()[:12]
        self._prefix = f"@{self.version}/"
        if INDEX in bodies:
            # Modules import each other by relative paths, so all of them get the version from the page.
            bodies[INDEX] = bodies[INDEX].replace(b"/play/", f"/play/{self._prefix}".encode())
        self._files = {
            name: File(CONTENT_TYPES[Path(name).suffix], body, gzip.compress(body, mtime=0))
            for name, body in bodies.items()
        }

    def answer(self, path: str, *, takes_gzip: bool) -> tuple[bytes, dict[str, str]] | None:
        """The body and headers for INDEX, or for what follows `/play/` in a URL."""
        # A page that was loaded before an upgrade asks under its own version, and gets today's file.
        name = path.partition("/")[2] if path.startswith("@") else path
        if not (file := self._files.get(name)):
            return None
        headers = {
            "Content-Type": file.content_type,
            "Cache-Control": "public, max-age=31536000, immutable"
            if path == self._prefix + name
            else "no-cache",
            "ETag": f'W/"{self.version}"',
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
        }
        return (file.gzipped, headers | {"Content-Encoding": "gzip"}) if takes_gzip else (file.body, headers)


def _read(path: Path) -> bytes:
    """Without its comments, but with its lines where they were, for the sake of error messages."""
    if path.suffix not in (".js", ".css"):
        return path.read_bytes()
    return WHOLE_LINE_COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), path.read_bytes())


@cache
def play() -> Bundle:
    return Bundle(PLAY)


def guards(*sockets: str) -> dict[str, str]:
    """Headers that let a page run only its own files, and reach only its own origin and `sockets`."""
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        f"connect-src {' '.join([SELF, *sockets])}; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    return {
        "Content-Security-Policy": policy,
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }


def split_link(typed: str) -> tuple[str, str]:
    """The locator and the secret in what follows `/j/`, however a chat app or a person rewrote it."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKC", typed))
    code = "".join(letters).upper().translate(LOOK_ALIKES)
    return code[:4], code[4:]
