"""Version 1.0, installed from the repository's history, to be played against today's code."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from tests.support import require

COMMIT = "31a1de5"
ROOT = Path(__file__).parents[1]
FOLDER = ROOT / ".pytest_cache" / f"release-{COMMIT}"
BUILD_SANDBOX = (
    "import asyncio, pathlib, sys, games.sandbox as s; asyncio.run(s.build(pathlib.Path(sys.argv[1])))"
)


def install_release():
    """The environment in which `python -m peer` and `python -m matchmaker` are the release's.

    It shares today's libraries, and keeps its installation and its sandbox from one run to the next.
    """
    site, cache = FOLDER / "site", FOLDER / "sandbox"
    environment = {"PYTHONPATH": str(site), "PYTHONSAFEPATH": "1", "PEER_CACHE": str(cache)}
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER / "lock"), TemporaryDirectory() as scratch:
        if not site.exists():
            archive = Path(scratch, "release.tar.gz")
            made = subprocess.run(["git", "archive", "--prefix=release/", "-o", archive, COMMIT], cwd=ROOT)
            require(made.returncode == 0, f"this checkout's history does not reach {COMMIT}")
            install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site]
            subprocess.run([sys.executable, "-m", "uv", *install, archive], check=True)
        subprocess.run([sys.executable, "-c", BUILD_SANDBOX, cache], env=os.environ | environment, check=True)
    return environment
