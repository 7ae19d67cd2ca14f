"""The process behind a sandbox: it leaves nothing behind, and its failures are the match's alone."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from games.match import LOG_VERSION, Log, Refused, Step
from games.sandbox import Sandbox, SandboxLost
from games.sandbox import sandbox as sandbox_module
from tests.games.arena import game, play_out, said
from tests.processes import is_running
from tests.support import require, wait_until

ASKING = game("table.ask('ann', '?', 'ab')")

ORPHANING = """
import asyncio, sys
from pathlib import Path
import games.sandbox.sandbox
from games.sandbox import Sandbox
from games.sandbox.process import ProcessRuntime
from games.manifest import read_source

async def main():
    games.sandbox.sandbox.MAX_SECONDS = 0.5
    script = read_source("game", "def play(table):\\n table.ask('ann', '?')\\n while True: pass")
    sandbox = Sandbox(ProcessRuntime(Path(sys.argv[1])), script)
    await sandbox.start("", ["ann"])
    if sys.argv[2] == "looping":
        answering = asyncio.create_task(sandbox.answer("ann", ""))
        await asyncio.sleep(0)
    print(sandbox._worker._process.pid, flush=True)
    await asyncio.Future()

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def needs_proc():
    require(Path("/proc/self/fd").exists(), "there is no /proc to count processes and files in")


def worker_pid(sandbox):
    return sandbox._worker._process.pid


def open_files(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def footprint(pid):
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) // 1024, int(status["Threads"]), open_files(pid)


async def test_many_matches_share_one_process_that_does_not_grow(runtime):
    with closing(Sandbox(runtime, ASKING)) as sandbox:
        for warming_up in "abc":
            await play_out(sandbox, warming_up, ["ann"])
        pid = worker_pid(sandbox)
        megabytes, *handles = footprint(pid)
        for number in range(100):
            await play_out(sandbox, str(number), ["ann"])
        assert worker_pid(sandbox) == pid
        assert footprint(pid)[0] < megabytes + 2
        assert list(footprint(pid)[1:]) == handles


async def test_closing_leaves_no_process_thread_or_file(runtime):
    threads, files = set(threading.enumerate()), open_files("self")
    sandbox = Sandbox(runtime, ASKING)
    await sandbox.start("", ["ann"])
    pid = worker_pid(sandbox)
    sandbox.close()
    assert not Path(f"/proc/{pid}").exists()
    wait_until(lambda: set(threading.enumerate()) <= threads)
    assert open_files("self") <= files


@pytest.mark.parametrize("state", ["waiting", "looping"])
def test_the_worker_ends_when_its_parent_is_killed(runtime, state):
    command = [sys.executable, "-c", ORPHANING, str(runtime.image.parent), state]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_running(pid)
        parent.kill()
    wait_until(lambda: not is_running(pid), timeout=60)


def signal_worker(sandbox, name):
    os.kill(worker_pid(sandbox), getattr(signal, name))
    # A signal takes a moment to reach every thread.
    os.waitid(os.P_PID, worker_pid(sandbox), os.WEXITED | os.WSTOPPED | os.WNOWAIT)


@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGSTOP"])
async def test_a_worker_that_dies_or_freezes_is_not_the_games_fault_and_the_round_goes_on(
    runtime, monkeypatch, signal_name
):
    script = game("print(table.ask_all('?', seconds=9), table.elapsed, table.absent)")
    with closing(Sandbox(runtime, script)) as sandbox:
        players = ("ann", "bob", "cy")
        first = await sandbox.start("", players)
        await sandbox.answer("ann", "a", 2)
        await sandbox.give_default("bob", absent=True)
        signal_worker(sandbox, signal_name)
        with monkeypatch.context() as patch, pytest.raises(SandboxLost):
            patch.setattr(sandbox_module, "FROZEN_SECONDS", 0.2)
            await sandbox.answer("cy", "c", 3)

        await sandbox.replay(Log(script.sha256, "", players, [Step({}, first.digest)], LOG_VERSION))
        await sandbox.repeat_answers(Step({"ann": "a", "bob": None}, "", {"ann": 2}, absent=("bob",)))
        last = (await sandbox.answer("cy", "c", 3)).progress
        assert said(last) == ["{'ann': 'a', 'bob': None, 'cy': 'c'} {'ann': 2.0, 'cy': 3.0} ['bob']"]


async def test_a_worker_that_was_killed_between_matches_is_replaced(runtime):
    with closing(Sandbox(runtime, ASKING)) as sandbox:
        await play_out(sandbox, "", ["ann"])
        signal_worker(sandbox, "SIGKILL")
        assert (await sandbox.start("", ["ann"])).questions


async def test_a_cancelled_answer_is_not_taken_for_the_next(runtime):
    with closing(Sandbox(runtime, game("table.ask('ann', '?')\nwhile True: pass"))) as sandbox:
        await sandbox.start("", ["ann"])
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(sandbox.answer("ann", "a"), 0.05)
        assert isinstance(await sandbox.answer("ann", "a"), Refused)
        assert (await sandbox.start("", ["ann"])).questions


async def test_a_file_in_the_current_folder_is_not_run_in_place_of_ours(runtime, tmp_path, monkeypatch):
    (tmp_path / "wasmtime.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with closing(Sandbox(runtime, ASKING)) as sandbox:
        assert (await sandbox.start("", ["ann"])).questions


def test_the_parent_never_loads_wasmtime():
    check = "import sys, games.check, games.sandbox.process; sys.exit('wasmtime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
