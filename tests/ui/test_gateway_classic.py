import json
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.protocol import events
from peer.ui.gateway import classic
from peer.ui.gateway.interpreter import Interpreter
from tests.ui.scripted import ScriptedPlayer, joined, profile, room
from tests.ui.test_hostile_host import nonsense

awkward = st.text(st.sampled_from('{}"\\ é\n漢x'))
objects = st.dictionaries(
    awkward, st.recursive(awkward, lambda inner: st.dictionaries(awkward, inner), max_leaves=3)
)


@given(st.lists(objects, max_size=3), st.sampled_from([b"", b"\r\n "]), st.lists(st.integers(0, 200)))
def test_requests_are_found_however_they_are_split_and_joined(requests, gap, cuts):
    stream = gap.join(json.dumps(each, ensure_ascii=False).encode() for each in requests)
    for edges in ([0, *sorted(cuts), None], range(len(stream) + 1)):
        splitter = classic.Splitter()
        found = [each for start, end in pairwise(edges) for each in splitter.feed(stream[start:end])]
        assert [json.loads(each) for each in found] == requests


@given(
    st.lists(st.binary() | st.sampled_from([b"{", b"}", b'"', b"\\", b'{"action":"logout"}', b"[" * 4000]))
)
def test_any_bytes_give_a_request_or_a_refusal(chunks):
    splitter = classic.Splitter()
    with suppress(classic.Garbled):
        for request in (each for chunk in chunks for each in splitter.feed(chunk)):
            with suppress(classic.Refusal):
                assert isinstance(classic.decode(request), classic.ClassicRequest)


def test_a_request_may_be_as_long_as_the_limit_and_no_longer():
    def padded(size):
        return b"{" + b" " * (size - 2) + b"}"

    assert len(next(classic.Splitter().feed(padded(classic.MAX_REQUEST_BYTES)))) == classic.MAX_REQUEST_BYTES
    with pytest.raises(classic.Garbled, match="at most"):
        next(classic.Splitter().feed(padded(classic.MAX_REQUEST_BYTES + 1)))


def test_deep_nesting_is_refused():
    with pytest.raises(classic.Refusal):
        classic.decode(b'{"x":' + b"[" * 8000 + b"}")


@pytest.mark.parametrize("text", ["short", "x" * 5000, "🎲" * 5000])
def test_a_message_is_one_block(text):
    block = classic.encode(classic.error(text))
    assert len(block) == classic.REPLY_BYTES
    assert (message := json.loads(block)["message"])
    assert text.startswith(message)


def test_a_long_list_of_users_keeps_as_many_as_fit():
    users = [f"user{number:04}" for number in range(2000)]
    block = classic.encode({"action": "list_users", "users": users})
    assert len(block) == classic.REPLY_BYTES
    assert json.loads(block)["users"] == users[:82]


async def test_whatever_a_host_sends_in_a_match_the_client_gets_whole_blocks_and_boards():
    pushed = []
    for seed in range(200):
        match = (profile(logged_in=True), joined(), room(phase="playing"), *nonsense(seed, 10))
        player = ScriptedPlayer(*match, events.Left("lost"), None)
        await Interpreter(player, pushed.append).follow()
    assert {len(classic.encode(reply)) for reply in pushed} == {classic.REPLY_BYTES}
    boards = [reply["game_state"] for reply in pushed if "game_state" in reply]
    assert {len(board) for board in boards} == {9}
    assert {mark for board in boards for mark in board} <= set("XO ")
