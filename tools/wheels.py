"""Checks that installing needs no compiler: `make check-wheels`.

An installer takes the newest version that fits, and compiles it if it has no wheel. So the versions are first
chosen as it would choose them, and only then is each asked for its wheel.
"""

import itertools
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = "3.11", "3.12", "3.13", "3.14"
PLATFORMS = {
    "Windows, x64": "x86_64-pc-windows-msvc",
    "macOS 13, Apple silicon": "aarch64-apple-darwin",
    "macOS 13, Intel": "x86_64-apple-darwin",
    "Linux, x64": "x86_64-manylinux_2_28",
    "Linux, arm64": "aarch64-manylinux_2_28",
}


def requirements() -> str:
    """To run, and to build from a git URL or an archive."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return "\n".join([*project["project"]["dependencies"], *project["build-system"]["requires"]])


def resolve(wanted: str, *options: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", *options]
    return subprocess.run(command, input=wanted, capture_output=True, text=True, check=True).stdout


def problem(platform: str, python: str) -> str | None:
    target = "--python-platform", PLATFORMS[platform], "--python-version", python
    try:
        newest = resolve(requirements(), *target)
        # Their lists of files are cached now.
        resolve(newest, *target, "--only-binary", ":all:", "--offline")
    except subprocess.CalledProcessError as error:
        return str(error.stderr)
    return None


def main() -> int:
    with ThreadPoolExecutor(len(PYTHONS)) as pool:
        checks = {target: pool.submit(problem, *target) for target in itertools.product(PLATFORMS, PYTHONS)}
        for (platform, python), check in checks.items():
            print(f"{platform}, Python {python}: {check.result() or 'every package has a wheel'}", flush=True)
    return 1 if any(check.result() for check in checks.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
