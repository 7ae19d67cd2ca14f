"""The sandbox's entry point, as runner.wit describes it. It can be imported only in there."""

import json

import wit_world  # type: ignore[import-not-found]

from games.runner import python
from games.runner.dealer import Dealer

python.prepare()


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def run(self, request: str) -> None:
        Dealer(json.loads(request), wit_world.exchange, wit_world.looping).run()
