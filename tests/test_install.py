"""The distribution holds all that the programs need, and nothing of the machine that built it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.session.test_rooms import play_tictactoe

ROOT = Path(__file__).parents[1]
PACKAGES = "games", "matchmaker", "peer"


def test_a_wheel_built_from_bare_source_holds_every_file_and_plays(peer, tmp_path):
    source, installed, environment = (tmp_path / name for name in ("source", "installed", "environment"))
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("*.pyc", "runner-*"))
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in (".gitignore", "README.md", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, source)
    site = environment / "lib/python3/site-packages"
    site.mkdir(parents=True)
    (site / "sitecustomize.py").write_text("SECRET = 'from this machine'")

    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, env=os.environ | {"VIRTUAL_ENV": str(environment)}, check=True)
    [built] = tmp_path.glob("peerlobby-*-py3-none-any.whl")
    with zipfile.ZipFile(built) as wheel:
        assert files <= set(wheel.namelist())
        wheel.extractall(installed)
    [component] = installed.glob("games/sandbox/runner-*.wasm")
    assert b"from this machine" not in component.read_bytes()

    # Players do not have componentize-py, nor an image yet.
    (installed / "componentize_py.py").write_text("raise ImportError")
    settings = {"PYTHONPATH": str(installed), "PEER_CACHE": str(tmp_path / "cache")}
    ann = peer("ann", "host", env=settings)
    bob = peer("bob", "join", ann.expect("hosting")["code"], env=settings)
    bob.expect("joined")
    ann.send("start")
    play_tictactoe(ann, bob)
    bob.expect("over", winners=["ann"])
    assert list((installed / "peer" / "__pycache__").iterdir()), "the checkout ran instead"
