"""Puts the sandbox's component, the page and what a hosting tab downloads into every build of the package."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
# This is run and not imported, because a build does not have this folder on its path.
page = runpy.run_path(str(ROOT / "page/build.py"))
COMPONENT_MAKER = page["component"]["MAKER"]


class BuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            built = page["build_all"]()
        except page["PageBuildError"] as error:
            raise SystemExit(str(error)) from None  # A traceback would bury the cure.
        if version == "editable":
            # A checkout makes the component again whenever the runner is edited.
            build_data["dependencies"].append(COMPONENT_MAKER)
        else:
            build_data["artifacts"] += [path.relative_to(ROOT).as_posix() for path in built]
