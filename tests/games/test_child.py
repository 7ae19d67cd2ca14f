"""A child process, which on Windows must not be hidden behind a virtual environment's launcher."""

import sys

from games.sandbox import child as child_module
from games.sandbox.child import Child


async def test_the_process_that_is_killed_is_the_one_that_runs_the_program(tmp_path, monkeypatch):
    (tmp_path / "idle.py").write_text("import os, sys\nprint(os.getpid(), sys.prefix, flush=True)\ninput()")
    monkeypatch.setattr(child_module, "__file__", str(tmp_path / "child.py"))
    child = Child("idle.py")
    introduction = await child.receive()
    child.close()
    assert introduction.decode().strip() == f"{child._process.pid} {sys.prefix}"
    assert await child.receive() == b""
