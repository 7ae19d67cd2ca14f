"""The distribution holds all that the programs need outside a checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.session.test_rooms import play_tictactoe

ROOT = Path(__file__).parents[1]


def test_a_built_wheel_holds_every_file_and_plays(peer, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [built] = tmp_path.glob("peerlobby-*.whl")
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall(tmp_path / "installed")
        files = (
            path for package in ("games", "matchmaker", "peer") for path in (ROOT / package).rglob("*.*")
        )
        assert {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"} <= {
            *wheel.namelist()
        }

    installed = {"PYTHONPATH": str(tmp_path / "installed")}
    ann = peer("ann", "host", env=installed)
    bob = peer("bob", "join", ann.expect("hosting")["code"], env=installed)
    bob.expect("joined")
    ann.send("start")
    play_tictactoe(ann, bob)
    bob.expect("over", winners=["ann"])
    assert list((tmp_path / "installed" / "peer" / "__pycache__").iterdir()), "the checkout ran instead"
