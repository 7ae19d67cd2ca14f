"""A real `matchmaker serve` that a test can start, kill and start again."""

import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from peer.directory import Directory
from peer.directory.http import RequestsClient
from tests.forks import start_process
from tests.support import wait_until

ROOT = Path(__file__).parents[1]


def directory_at(url):
    return Directory(url, RequestsClient())


class DirectoryProcess:
    """Keeps its data and log in `folder`, on SQLite unless `env` has a DATABASE_URL.

    `prefix` enters a network's namespaces, as `["ip", "netns", "exec", NAME]` does. With no `port` it takes
    a free one, and keeps it across restarts.
    """

    def __init__(self, folder, env=None, prefix=(), host="127.0.0.1", port=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.instance = self.folder / "instance"
        inherited = {
            name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "PORT")
        }
        # The default STUN server is a stranger's, so a test names its own or has none.
        own = {"MATCHMAKER_INSTANCE": str(self.instance), "MATCHMAKER_STUN": "off"}
        self.env = inherited | own | (env or {})
        self.prefix = list(prefix)
        self.host = host
        self.port = port
        self.process = None
        self._log = self.folder / "directory.log"
        self._log.touch()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def url(self):
        host = {"0.0.0.0": "127.0.0.1", "::": "127.0.0.1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def command(self):
        return [
            sys.executable,
            "-m",
            "matchmaker",
            "serve",
            "--host",
            self.host,
            "--port",
            str(self.port or 0),
        ]

    def start(self):
        """Returns once connections are accepted."""
        earlier = len(self.log())
        with self._log.open("ab") as log:
            self.process = start_process(
                self.command(), env=self.env, prefix=self.prefix, cwd=ROOT, output=log, new_session=True
            )
        try:
            wait_until(
                lambda: "Relay:" in self.log()[earlier:] or self.process.poll() is not None, timeout=60
            )
            assert self.process.poll() is None, self.log()
        except BaseException:
            self.kill()
            raise
        self.port = int(re.search(r"is at http://\S+:(\d+)", self.log()[earlier:])[1])
        return self

    def kill(self):
        """`kill -9`, of the worker too."""
        if self.process and sys.platform == "win32":  # It is one process there.
            self.process.kill()
            self.process.wait()
            self.process = None
        if self.process:
            processes = self.pids()
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
            wait_until(lambda: not any(map(_holds_files, processes)))

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        status = self.process.wait(20)
        self.kill()
        return status

    def restart(self):
        self.kill()
        return self.start()

    def wipe(self):
        """Kill it and lose its disk, as a free tier does. `start` brings it back empty."""
        self.kill()
        shutil.rmtree(self.instance)

    def pids(self):
        """The server's and its worker's."""
        pid = self.process.pid
        with suppress(OSError):
            return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
        return [pid]

    def cpu_seconds(self):
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self.pids())
        return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def memory_bytes(self):
        """The proportional set size of both processes, which counts once what they share."""
        reports = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self.pids())
        return sum(int(re.search(r"Pss:\s+(\d+)", report)[1]) * 1024 for report in reports)

    def log(self):
        return self._log.read_text(errors="replace")


def _holds_files(pid):
    """A killed worker keeps the port for a moment."""
    with suppress(OSError):
        return any(Path(f"/proc/{pid}/fd").iterdir())
    return False
