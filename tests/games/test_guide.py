"""The games in the authors' guide. Its commands are run in tests/cli/test_games.py."""

import re
from pathlib import Path

import pytest

from games.check import check
from games.manifest import read_source
from games.runner.python import MODULES

GUIDE = (Path(__file__).parents[2] / "docs" / "games.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda source: source[3:23])
async def test_each_example_passes_the_check(runtime, source):
    report = await check(runtime, read_source("example", source), 5)
    assert report.problems == []
    assert any(sum(tally.wins) for tally in report.tallies)


def test_the_guide_lists_the_modules_that_there_are():
    listed = GUIDE.partition("may import these modules:")[2].partition("\n\n")[0]
    assert tuple(re.findall(r"`(\w+)`", listed)) == MODULES
