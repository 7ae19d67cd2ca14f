"""A PostgreSQL server that lives for one test run, and listens only on a socket in its own folder."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import require, wait_until


@contextmanager
def throwaway_server():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    require(initdb, "PostgreSQL is not installed")
    programs = Path(initdb).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        quietly = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = ["--no-sync", "--auth=trust", "--username=tests", "--encoding=UTF8", "--no-locale"]
        subprocess.run([programs / "initdb", *options, "data"], check=True, **quietly)
        server = subprocess.Popen(
            [programs / "postgres", "-D", "data", "-F", "-h", "", "-k", folder], **quietly
        )
        try:
            wait_until(lambda: subprocess.run([programs / "pg_isready", "-q", "-h", folder]).returncode == 0)
            yield f"postgresql://tests@/postgres?host={folder}"
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
