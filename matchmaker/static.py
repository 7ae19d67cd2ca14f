"""The built page's files, ready to send. A hosting peer serves them too, so this needs no Flask."""

import gzip
import hashlib
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

BUILT_PAGE = Path(__file__).parent / "web" / "dist"
"""page/build.py makes this folder."""
INDEX = "index.html"
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
"""Only these kinds are served. `mimetypes` is not asked, since on Windows it may call a script plain text."""

KEPT_FOR_GOOD = "public, max-age=31536000, immutable"
SELF = "'self'"
LOOK_ALIKES = str.maketrans("OIL", "011")


class File(NamedTuple):
    content_type: str
    body: bytes
    gzipped: bytes
    brotli: bytes | None
    """The build makes this, since Python has no brotli of its own."""


class Bundle:
    """The files in a folder, by their paths in it."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix in CONTENT_TYPES)
        bodies = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        self.version = hashlib.sha256(repr(bodies).encode()).hexdigest()[:12]
        self._prefix = f"@{self.version}/"
        if INDEX in bodies:
            # With the version in their paths, a browser may keep the other files for good.
            bodies[INDEX] = bodies[INDEX].replace(b"/play/", f"/play/{self._prefix}".encode())
        self._files = {
            name: File(
                CONTENT_TYPES[Path(name).suffix],
                body,
                _compressed_ahead(folder / f"{name}.gz") or gzip.compress(body, mtime=0),
                _compressed_ahead(folder / f"{name}.br"),
            )
            for name, body in bodies.items()
        }

    def path_of(self, name: str) -> str:
        """Return what follows `/play/` where the page names this file."""
        return self._prefix + name

    def answer(
        self, path: str, *, takes_gzip: bool, takes_brotli: bool = False
    ) -> tuple[bytes, dict[str, str]] | None:
        """Return the body and headers for INDEX, or for what follows `/play/` in a URL."""
        # A page that was loaded before an upgrade asks under its own version, and gets today's file.
        name = path.partition("/")[2] if path.startswith("@") else path
        if not (file := self._files.get(name)):
            return None
        headers = {
            "Content-Type": file.content_type,
            "Cache-Control": KEPT_FOR_GOOD if path == self._prefix + name else "no-cache",
            "ETag": f'W/"{self.version}"',
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
        }
        if takes_brotli and file.brotli:
            return file.brotli, headers | {"Content-Encoding": "br"}
        return (file.gzipped, headers | {"Content-Encoding": "gzip"}) if takes_gzip else (file.body, headers)


def _compressed_ahead(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


@cache
def play() -> Bundle:
    if not (BUILT_PAGE / INDEX).exists():
        raise FileNotFoundError("The page has not been built. In this checkout, run `pip install -e .`.")
    return Bundle(BUILT_PAGE)


def guards(*sockets: str) -> dict[str, str]:
    """Return headers that let a page run only its own files, and reach only its origin and `sockets`."""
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
    """Find the locator and the secret in what follows `/j/`, however a chat app or a person rewrote it."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKC", typed))
    code = "".join(letters).upper().translate(LOOK_ALIKES)
    return code[:4], code[4:]
