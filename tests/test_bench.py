"""The benchmarks are too slow to run here, but a change must not break one unseen."""

import importlib
import re
from contextlib import ExitStack

from bench.rig import ROOT, Rig


def test_the_manual_gives_the_method_of_every_benchmark_and_each_of_them_loads():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    documented = set(re.findall(r"python -m bench\.(\w+)", manual))
    scripts = {path.stem: path.read_text() for path in (ROOT / "bench").glob("*.py")}
    runnable = {name for name, source in scripts.items() if f"python -m bench.{name}" in source}
    assert documented == runnable
    for name in runnable:
        importlib.import_module(f"bench.{name}")


def test_the_rig_opens_a_room_and_reads_its_events(tmp_path):
    with ExitStack() as stack:
        ann, bob = Rig(tmp_path, stack).room("ann", "bob")
        ann.send("chat", text="hello")
        assert bob.until("chat")["text"] == "hello"
