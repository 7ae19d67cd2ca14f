"""Puts the sandbox's component into every build of the package, so that no player waits for it to be made."""

import runpy
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent
# Importing it would import its package, whose dependencies a build does not have.
component = runpy.run_path(str(ROOT / "games/sandbox/component.py"))


class ComponentHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [component["MAKER"]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        path = component["path"]()
        if not path.exists():
            with ExitStack() as cleanup:
                component["make"](cleanup)
        if version == "editable":
            # A checkout makes it again whenever the runner is edited.
            build_data["dependencies"].append(component["MAKER"])
        else:
            build_data["artifacts"].append(path.relative_to(ROOT).as_posix())
