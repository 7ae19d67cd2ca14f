"""The sandbox's entry point, as runner.wit describes it. It can be imported only inside the sandbox."""

import json

import wit_world  # type: ignore[import-not-found]

from games.runner import python
from games.runner.script_runner import ScriptRunner

python.prepare()


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def run(self, request: str) -> None:
        ScriptRunner(json.loads(request), wit_world.exchange, wit_world.looping).run()
