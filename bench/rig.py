"""Peers for measuring: read on the measuring thread, so that little but the peer itself is timed."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from games.sandbox.process import ProcessRuntime

ROOT = Path(__file__).parents[1]
PEER = (str(Path(sys.executable).with_name("peer")),)
COUNTING = str(ROOT / "tests" / "scripts" / "counting.py")
CACHE = ROOT / ".pytest_cache" / "sandbox"
RUN_SECONDS = 600


class TimedPeer:
    def __init__(self, command: Sequence[str], home: Path) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PEER_")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        environment |= {
            "PEER_INTERFACE": "127.0.0.1",
            "PEER_HOME": str(home),
            "PEER_CACHE": str(CACHE),
        }
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def send(self, action: str, **keys: object) -> None:
        self.input.write(json.dumps({"action": action, **keys}).encode() + b"\n")
        self.input.flush()

    def until(self, event: str, **keys: object) -> dict[str, Any]:
        for line in self.output:
            if line.startswith(b'{"event":"error"'):
                raise SystemExit(line.decode())
            if (
                line.startswith(b'{"event":"%s"' % event.encode())
                and keys.items() <= (found := json.loads(line)).items()
            ):
                return dict(found)
        raise SystemExit(f"A peer ended before `{event}`.")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Rig:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self._stack = folder, stack

    def peer(self, name: str, *arguments: str, program: Sequence[str] = PEER) -> TimedPeer:
        started = TimedPeer([*program, *arguments, "--name", name, "--json"], self.folder / name)
        self._stack.callback(started.kill)
        return started

    def room(self, *names: str) -> list[TimedPeer]:
        members = [self.peer(names[0], "host", COUNTING)]
        code = members[0].until("hosting")["code"]
        for name in names[1:]:
            members.append(self.peer(name, "join", code))
            members[-1].until("joined")
        return members


@contextmanager
def rig() -> Iterator[Rig]:
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("The benchmark is stuck."))
    signal.alarm(RUN_SECONDS)
    # Otherwise the first peers would build it while they are measured.
    asyncio.run(ProcessRuntime(CACHE).build())
    with TemporaryDirectory() as folder, ExitStack() as stack:
        yield Rig(Path(folder), stack)


def print_row(what: str, ours: Iterable[float], theirs: Iterable[float]) -> None:
    one, other = median(ours), median(theirs)
    print(f"| {what} | {one:.3g} | {other:.3g} | {one / other:.2f} |", flush=True)


def family(pid: int) -> list[int]:
    children = (path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(each for some in children for child in some for each in family(int(child)))]


def cpu_seconds(pid: int) -> float:
    """Add up the time of every thread of the process and its children."""
    stats = (path for each in family(pid) for path in Path(f"/proc/{each}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in stats) / 1e9


def footprint(pid: int) -> dict[str, int]:
    pids = family(pid)
    pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in pids)
    return {
        "MB": round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6),
        "processes": len(pids),
        "threads": sum(len(list(Path(f"/proc/{each}/task").iterdir())) for each in pids),
        "files": sum(len(list(Path(f"/proc/{each}/fd").iterdir())) for each in pids),
    }
