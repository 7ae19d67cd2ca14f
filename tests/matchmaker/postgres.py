"""A PostgreSQL server that lives for one test run, and listens only on a socket in its own folder."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import make_url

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


class DistantDatabase:
    """A way to the database at `url` that takes `round_trip` seconds, and counts the requests on it."""

    def __init__(self, url, round_trip):
        near = make_url(url)
        self.requests = 0
        self.round_trip = round_trip
        self._target = f"{near.query['host']}/.s.PGSQL.5432"
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=64)
        far = near.difference_update_query(["host"]).set(
            host="127.0.0.1", port=self._listener.getsockname()[1]
        )
        self.url = far.render_as_string(hide_password=False)
        self._sockets = [self._listener]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.socket(socket.AF_UNIX)
                server.connect(self._target)
                self._sockets += [client, server]
                for way in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._copy, args=way, daemon=True).start()

    def _copy(self, source, target, outward):
        with suppress(OSError):
            while data := source.recv(65536):
                if outward:
                    self.requests += 1
                    time.sleep(self.round_trip)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
