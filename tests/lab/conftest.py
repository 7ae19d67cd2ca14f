import subprocess
from contextlib import ExitStack

import pytest

from tests.lab.lab import Lab
from tests.support import require, require_program


@pytest.fixture
def build(tmp_path):
    for program in ("ip", "nft", "miniupnpd"):
        require_program(program)
    allowed = subprocess.run([require_program("unshare"), "--net", "--mount", "true"]).returncode == 0
    require(allowed, "making network namespaces needs root")
    with ExitStack() as stack:
        yield lambda *homes: stack.enter_context(Lab(tmp_path, *homes))
