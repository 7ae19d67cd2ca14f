"""The distribution holds all that the programs need, and nothing of the machine that built it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from games.sandbox import component
from matchmaker import static
from tests.session.test_rooms import play_tictactoe
from tests.support import free_port

ROOT = Path(__file__).parents[1]
PACKAGES = "games", "matchmaker", "peer"


@pytest.mark.timeout(300)
def test_a_wheel_built_from_bare_source_holds_every_file_and_plays(built_tab, peer, tmp_path):
    source, installed, environment = (tmp_path / name for name in ("source", "installed", "environment"))
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, source / package, ignore=shutil.ignore_patterns("*.pyc", "runner-*", "dist")
        )
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    shutil.copytree(ROOT / "page", source / "page", symlinks=True)
    for name in (".gitignore", "README.md", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, source)
    site = environment / "lib/python3/site-packages"
    site.mkdir(parents=True)
    (site / "sitecustomize.py").write_text("SECRET = 'from this machine'")

    no_node = os.environ | {"PATH": str(tmp_path / "nothing")}
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, env=no_node | {"VIRTUAL_ENV": str(environment)}, check=True)
    [built] = tmp_path.glob("peerlobby-*-py3-none-any.whl")
    with zipfile.ZipFile(built) as wheel:
        assert files <= set(wheel.namelist())
        wheel.extractall(installed)
    assert static.Bundle(installed / "matchmaker/web/dist").version == static.play().version
    assert "preact" in (installed / "matchmaker/web/dist/LICENSES.txt").read_text()
    [made] = installed.glob("games/sandbox/runner-*.wasm")
    assert b"from this machine" not in made.read_bytes()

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


def test_a_build_installs_the_maker_that_the_component_is_named_after():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert component.MAKER in project["build-system"]["requires"]


def test_a_tab_has_the_same_versions_of_its_libraries_as_a_peer():
    ours, tabs = (
        set(re.findall(r"^\S+==\S+", (ROOT / folder / "requirements.txt").read_text(), re.MULTILINE))
        for folder in (".", "page/tab")
    )
    assert tabs and tabs <= ours


def test_a_build_that_cannot_reach_npms_registry_names_a_wheel_as_the_cure(tmp_path):
    shutil.copytree(ROOT / "page", tmp_path / "page", ignore=shutil.ignore_patterns("node_modules"))
    shutil.copytree(ROOT / "games", tmp_path / "games")
    unreachable = {
        "npm_config_registry": f"http://127.0.0.1:{free_port()}",
        "npm_config_cache": str(tmp_path / "cache"),
        "npm_config_fetch_retries": "0",
    }
    build = [sys.executable, tmp_path / "page/build.py"]
    done = subprocess.run(build, env=os.environ | unreachable, capture_output=True, text=True)
    assert done.returncode == 1
    assert "could not be fetched from npm's registry" in done.stderr
    assert "Install Peerlobby from a wheel instead" in done.stderr
