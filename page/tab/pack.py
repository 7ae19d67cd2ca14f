"""Packs the Python that a tab downloads into three archives. pack.js runs this in Pyodide.

    library.zip    the standard library, without the parts that no player could need
    packages.zip   Peerlobby, and the libraries that it imports
    readers.zip    the libraries that only a teacher's file needs, which a tab fetches when it first meets one

Each module that a tab imports as it starts is compiled here, which spares the tab most of its wait. Any other
stays as source, which is smaller. The archives are not compressed, because Brotli does better on the whole.
"""

import importlib
import py_compile
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import FrozenImporter
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZipFile, ZipInfo

STANDARD, SOURCE, LIBRARIES, OUTPUT = map(Path, ("/standard", "/source", "/libraries", "/output"))
FOR_WORKBOOKS = {
    SOURCE: ("peer/option_files.py", "peer/session/marks.py", "peer/workbooks/*.py"),
    STANDARD: ("mimetypes.py", "xml/*.py", "xml/etree/*.py"),
}
"""A tab imports these only for a teacher's file or her marks. Of `peer`, only what it imports is packed."""
UNNEEDED = {
    *("_pydatetime", "_pydecimal", "_pyio", "_pyrepl", "argparse", "bdb", "cProfile", "cmd", "compileall"),
    *("configparser", "ctypes", "dbm", "doctest", "email", "ftplib", "html", "http", "imaplib", "mailbox"),
    *("mimetypes", "modulefinder", "multiprocessing", "optparse", "pdb", "pickletools", "plistlib", "poplib"),
    *("profile", "pstats", "pydoc", "smtplib", "socketserver", "sqlite3", "tarfile", "timeit", "tomllib"),
    *("trace", "unittest", "wave", "wsgiref", "xml", "xmlrpc"),
}
"""A module of these that a tab does import is packed all the same."""
UNCHECKED_HEADER = MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)

PackedFile = tuple[str, bytes]


def main() -> None:
    sys.path += [str(SOURCE), str(LIBRARIES)]
    readers = importlib.import_module("peer.tab").READERS
    if early := sys.modules.keys() & readers:
        raise ImportError(f"A tab would have to download {' and '.join(early)} before it could start.")
    at_start = imported_files()
    ever = at_start.union(*(root.glob(each) for root, late in FOR_WORKBOOKS.items() for each in late))

    def compiled(folder: Path, files: Iterable[PackedFile]) -> Iterator[PackedFile]:
        for name, content in files:
            if name.endswith(".py") and folder / name in at_start:
                yield f"{name}c", UNCHECKED_HEADER + bytecode(folder / name)
            else:
                yield name, content

    standard = [each for each in files_in(STANDARD, "**/*.py") if not is_frozen(each[0])]
    kept = [each for each in standard if top_level(each[0]) not in UNNEEDED or STANDARD / each[0] in ever]
    write("library.zip", compiled(STANDARD, kept))

    modules = files_in(SOURCE, "peer/**/*.py", "matchmaker/*.py")
    ours = [*files_in(SOURCE, "games/**/*.py"), *(each for each in modules if SOURCE / each[0] in ever)]
    installed = files_in(LIBRARIES, "**/*.py", "**/*.so", "**/*.json", "**/*.bin", "**/LICEN[CS]E*")
    libraries = [each for each in installed if ".dist-info/sboms/" not in each[0]]
    for_start = [each for each in libraries if top_level(each[0]) not in readers]
    write("packages.zip", [*compiled(SOURCE, ours), *compiled(LIBRARIES, for_start)])
    write("readers.zip", [each for each in libraries if top_level(each[0]) in readers])


def imported_files() -> set[Path]:
    files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    return {Path(file) for file in files if file}


def bytecode(source: Path) -> bytes:
    """Python compiled most modules as it imported them, and those are not compiled again."""
    cached = cache_from_source(source)
    if not Path(cached).exists():
        py_compile.compile(str(source), cached, doraise=True)
    return Path(cached).read_bytes()[len(UNCHECKED_HEADER) :]


def files_in(folder: Path, *patterns: str) -> list[PackedFile]:
    paths = {path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}
    return [(str(path.relative_to(folder)), path.read_bytes()) for path in paths]


def is_frozen(name: str) -> bool:
    """Python has such a module inside itself, and never reads the file."""
    return FrozenImporter.find_spec(name.removesuffix(".py").replace("/", ".")) is not None


def top_level(name: str) -> str:
    return name.partition("/")[0].removesuffix(".py")


def write(archive_name: str, files: Iterable[PackedFile]) -> None:
    with ZipFile(OUTPUT / archive_name, "w") as archive:
        for name, content in sorted(files):
            archive.writestr(ZipInfo(name), content)


main()
