"""The page reads a code as `peer join` does."""

import msgspec
import pytest

from peer import codes
from tests.test_codes import COMMANDS, LINKS, NOT_CODES, PUBLIC, TYPED


@pytest.mark.parametrize(
    "typed", [*TYPED, *LINKS, *PUBLIC, *(line for line, _ in COMMANDS), "The code is V305-7VY8"]
)
def test_the_page_finds_the_code_that_a_peer_finds(js, typed):
    assert js("readCode", typed) == msgspec.to_builtins(codes.parse(typed)[0])


@pytest.mark.parametrize(("typed", "code"), [(typed, code) for typed, code, _ in NOT_CODES])
def test_the_page_refuses_what_a_peer_refuses(js, typed, code):
    assert js("readCode", typed) == {"failure": code}
