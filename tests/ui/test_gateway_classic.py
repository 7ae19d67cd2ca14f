import json
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.protocol import commands, events
from peer.tasks import alongside
from peer.ui.gateway import classic, translator
from peer.ui.gateway.translator import ClassicTranslator
from tests.ui.scripted import ScriptedPlayer, grid, joined, profile, room
from tests.ui.test_hostile_host import nonsense

awkward = st.text(st.sampled_from('{}"\\ é\n漢x'))
objects = st.dictionaries(
    awkward, st.recursive(awkward, lambda inner: st.dictionaries(awkward, inner), max_leaves=3)
)


@given(st.lists(objects, max_size=3), st.sampled_from([b"", b"\r\n "]), st.lists(st.integers(0, 200)))
def test_requests_are_found_however_they_are_split_and_joined(requests, gap, cuts):
    stream = gap.join(json.dumps(each, ensure_ascii=False).encode() for each in requests)
    for edges in ([0, *sorted(cuts), None], range(len(stream) + 1)):
        splitter = classic.RequestSplitter()
        found = [each for start, end in pairwise(edges) for each in splitter.feed(stream[start:end])]
        assert [json.loads(each) for each in found] == requests


@given(
    st.lists(st.binary() | st.sampled_from([b"{", b"}", b'"', b"\\", b'{"action":"logout"}', b"[" * 4000]))
)
def test_any_bytes_give_a_request_or_a_refusal(chunks):
    splitter = classic.RequestSplitter()
    with suppress(classic.GarbledStream):
        for request in (each for chunk in chunks for each in splitter.feed(chunk)):
            with suppress(classic.RequestRefused):
                assert isinstance(classic.decode(request), classic.ClassicRequest)


def test_a_request_may_be_as_long_as_the_limit_and_no_longer():
    def padded(size):
        return b"{" + b" " * (size - 2) + b"}"

    assert (
        len(next(classic.RequestSplitter().feed(padded(classic.MAX_REQUEST_BYTES))))
        == classic.MAX_REQUEST_BYTES
    )
    with pytest.raises(classic.GarbledStream, match="at most"):
        next(classic.RequestSplitter().feed(padded(classic.MAX_REQUEST_BYTES + 1)))


def test_deep_nesting_is_refused():
    with pytest.raises(classic.RequestRefused):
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
        await ClassicTranslator(player, pushed.append).follow()
    assert {len(classic.encode(reply)) for reply in pushed} == {classic.REPLY_BYTES}
    boards = [reply["game_state"] for reply in pushed if "game_state" in reply]
    assert {len(board) for board in boards} == {9}
    assert {mark for board in boards for mark in board} <= set("XO ")


@pytest.mark.parametrize(
    "absence", [room(phase="playing", away=["Bob"]), events.Status("reconnecting", "The host is gone.")]
)
async def test_a_client_is_told_at_once_of_a_lost_opponent_and_is_not_kept_for_long(absence, monkeypatch):
    monkeypatch.setattr(translator, "ABSENCE_SECONDS", 0.05)
    pushed = []
    player = ScriptedPlayer(profile(logged_in=True), joined(), room(phase="playing"), grid("X  "), absence)
    client = ClassicTranslator(player, pushed.append)
    await alongside(player.gets(commands.Leave()), client.follow(), client.limit_absences())
    assert "cut off" in pushed[-3]["message"]
    assert pushed[-2:] == [classic.error("Your opponent did not come back."), classic.logged_in("Ada")]
