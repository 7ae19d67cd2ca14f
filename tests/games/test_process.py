"""Building the sandbox's image and loading it, on machines where that goes wrong."""

import asyncio
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from games.sandbox import WorkerLimits, process
from games.sandbox.process import ChildProcess, ProcessRuntime
from games.sandbox.worker import checksum
from games.script import GameError
from tests.processes import descendants, is_running
from tests.support import require, wait_until

ROOT = Path(__file__).parents[2]
LIMITS = WorkerLimits(1, 128 << 20, 1000)
BUILDING = """
import asyncio, pathlib, sys
from games.sandbox.process import ProcessRuntime
asyncio.run(ProcessRuntime(pathlib.Path(sys.argv[1])).build(lambda message: print(message, flush=True)))
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's own facilities")

DAMAGE = {
    "empty": lambda image: b"",
    "cut short": lambda image: image[: len(image) // 2],
    "a zeroed block": lambda image: image[:1_000_000] + bytes(4096) + image[1_004_096:],
    "whole, but not for this machine": lambda image: b"other" + checksum([b"other"]),
}


@pytest.fixture
def builds(monkeypatch):
    """Stands in for the builder, which takes seconds: each build writes the next of this list's images."""
    images = []

    async def build(runtime):
        if not runtime.is_built():
            runtime.image.write_bytes(images.pop(0))

    monkeypatch.setattr(ProcessRuntime, "build", build)
    return images


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_image_is_rebuilt(runtime, tmp_path, builds, damage):
    good = runtime.image.read_bytes()
    builds += [DAMAGE[damage](good), good]
    with closing(await ProcessRuntime(tmp_path).start_worker(LIMITS)):
        assert not builds


@pytest.mark.parametrize(
    ("damage", "cause"), [("empty", "is damaged"), ("whole, but not for this machine", "ELF")]
)
async def test_an_image_is_rebuilt_only_once_and_then_the_cause_is_named(tmp_path, builds, damage, cause):
    builds += [DAMAGE[damage](b"")] * 3
    with pytest.raises(GameError, match=f"even when rebuilt: .*{cause}"):
        await ProcessRuntime(tmp_path).start_worker(LIMITS)
    assert len(builds) == 1


async def test_of_two_builders_one_compiles_and_only_the_images_used_last_are_kept(tmp_path):
    old = [tmp_path / f"sandbox-{age}.cwasm" for age in range(5)]
    for age, image in enumerate(old):
        image.touch()
        os.utime(image, (1e9 - age, 1e9 - age))
    progress = []
    await asyncio.gather(
        ProcessRuntime(tmp_path).build(progress.append), ProcessRuntime(tmp_path).build(progress.append)
    )
    assert sum("Compiling" in message for message in progress) == 1
    assert set(tmp_path.glob("sandbox*")) == {ProcessRuntime(tmp_path).image, *old[:3]}


async def test_a_cancelled_build_leaves_no_image(tmp_path):
    messages = asyncio.Queue()
    abandoned = asyncio.create_task(ProcessRuntime(tmp_path).build(messages.put_nowait))
    await messages.get()
    abandoned.cancel()
    await asyncio.wait([abandoned])
    assert not list(tmp_path.glob("sandbox*"))


@on_linux
def test_an_edited_runner_is_made_anew_and_killing_the_peer_meanwhile_leaves_nothing(runtime, tmp_path):
    checkout, temporary, own_cache = (tmp_path / name for name in ("checkout", "tmp", "cache"))
    shutil.copytree(ROOT / "games", checkout / "games")
    temporary.mkdir()
    own_cache.mkdir()
    shutil.copy(runtime.image, own_cache)
    with (checkout / "games/runner/limits.py").open("a") as source:
        source.write("EDITED = True\n")
    before = {*checkout.rglob("runner-*"), *own_cache.iterdir(), own_cache / "build.lock"}

    environment = os.environ | {"PYTHONPATH": str(checkout), "TMPDIR": str(temporary)}
    command = [sys.executable, "-P", "-c", BUILDING, own_cache]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as parent:
        assert any(b"source has changed" in line for line in parent.stdout)
        wait_until(lambda: len(list(temporary.glob("*/.tmp*"))), timeout=60)
        helpers = descendants(parent.pid)
        parent.kill()
    assert len(helpers) == 2
    wait_until(lambda: not any(map(is_running, helpers)))
    assert {*checkout.rglob("runner-*"), *own_cache.iterdir(), *temporary.iterdir()} == before


@on_linux
def test_a_full_disk_is_told_in_a_sentence_and_leaves_nothing(tmp_path):
    require(os.geteuid() == 0, "mounting a small disk needs root")
    script = 'mount -t tmpfs -o size=1m tmpfs "$2" && "$0" -c "$1" "$2"; ls -A "$2"'
    command = ["unshare", "--mount", "sh", "-c", script, sys.executable, BUILDING, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stderr.endswith(f"could not be built in {tmp_path}: No space left on device.\n")
    assert result.stdout.endswith("machine.\nbuild.lock\n")


async def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GameError, match=r"could not be built in .*cache: (Not a directory|.*(exists|path))"):
        await ProcessRuntime(tmp_path / "file" / "cache").build()


@on_linux
async def test_a_worker_that_cannot_be_spawned_is_an_error_with_its_cause(runtime):
    import resource

    assert runtime.is_built()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(GameError, match="could not be started: Too many open files"):
            await runtime.start_worker(LIMITS)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


async def test_a_worker_that_does_not_start_in_time_is_given_up(runtime, monkeypatch):
    monkeypatch.setattr(process, "START_SECONDS", 0)
    with pytest.raises(GameError, match="did not start within"):
        await runtime.start_worker(LIMITS)


async def test_the_process_that_is_killed_is_the_one_that_runs_the_program(tmp_path, monkeypatch):
    """On Windows, a virtual environment's launcher could stand between."""
    (tmp_path / "idle.py").write_text("import os, sys\nprint(os.getpid(), sys.prefix, flush=True)\ninput()")
    monkeypatch.setattr(process, "__file__", str(tmp_path / "child.py"))
    child = ChildProcess("idle.py")
    introduction = await child.receive()
    child.close()
    assert introduction.decode().strip() == f"{child._process.pid} {sys.prefix}"
    assert await child.receive() == b""
