"""The component: CPython and our runner as one WebAssembly file, which is the same for every platform.

It is made when the package is built, and again in a checkout whose runner has been edited. The build has none
of our dependencies, so this module imports only the standard library.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

MAKER = "componentize-py==0.25.1"

_HERE = Path(__file__).parent
_GAMES = _HERE.parent


def path() -> Path:
    """The file is named after all that goes into it, so that a stale one is never found."""
    digest = hashlib.sha256(MAKER.encode())
    for source in _sources():
        digest.update(source.read_bytes())
    return _HERE / f"runner-{digest.hexdigest()[:16]}.wasm"


def make(cleanup: ExitStack) -> Path:
    """Closing `cleanup`, from any thread, stops the work and removes its traces."""
    component = path()
    scratch = Path(cleanup.enter_context(TemporaryDirectory(prefix="peerlobby-", ignore_cleanup_errors=True)))
    for source in _sources():
        copy = scratch / "source" / source.relative_to(_GAMES.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    made = _componentize(scratch, cleanup)

    for stale in _HERE.glob("runner-*.wasm"):
        if stale != component:
            stale.unlink(missing_ok=True)
    partial = component.with_suffix(f".{os.getpid()}.partial")
    cleanup.callback(partial.unlink, missing_ok=True)
    return Path(shutil.copyfile(made, partial)).replace(component)


def _sources() -> list[Path]:
    runner = _GAMES / "runner"
    return [_GAMES / "__init__.py", runner / "runner.wit", *sorted(runner.rglob("*.py"), key=Path.as_posix)]


def _componentize(scratch: Path, cleanup: ExitStack) -> Path:
    # componentize-py bakes in the site-packages that it finds, so it is shown an empty environment.
    (scratch / "empty/lib/site-packages").mkdir(parents=True)
    settings = {"VIRTUAL_ENV": str(scratch / "empty"), "TMPDIR": str(scratch), "TMP": str(scratch)}
    command = [
        *(sys.executable, "-P", "-c", "import componentize_py; componentize_py.script()"),
        *("--quiet", "--wit-path", "source/games/runner/runner.wit", "componentize", "--stub-wasi"),
        *("--python-path", "source", "--output", "runner.wasm", "games.runner.main"),
    ]
    process = subprocess.Popen(
        command,
        cwd=scratch,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    complaint, _ = process.communicate()
    if process.returncode:
        raise RuntimeError(f"{MAKER} failed: {complaint.decode(errors='replace')}")
    return scratch / "runner.wasm"
