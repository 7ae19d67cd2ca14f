"""Ending a child process."""

import sys

from games.sandbox.child import Child
from tests.support import require_program


async def test_a_child_that_outlives_its_launcher_is_ended_and_never_waited_for(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f"#!{require_program('sh')}\ncat\nexit\n")
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    child = Child("worker.py")
    child.send(b"started")
    assert await child.receive() == b"started\n"
    child.close()
    assert await child.receive() == b""
