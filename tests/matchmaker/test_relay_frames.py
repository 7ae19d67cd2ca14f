"""What the relay makes of the bytes that an end sends, with no server around it."""

import socket
from contextlib import contextmanager

from hypothesis import given
from hypothesis import strategies as st
from wsproto.frame_protocol import FrameProtocol

from matchmaker.errors import Refusal
from matchmaker.relay.websocket import RelayEnd

UPGRADE = {
    "Host": "relay",
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}

masked_frames = st.builds(
    lambda first, payload: bytes([first, 0x80 | len(payload), 0, 0, 0, 0]) + payload,
    st.sampled_from([0x00, 0x01, 0x02, 0x80, 0x81, 0x82, 0x88, 0x89, 0x8A, 0x8F, 0xC2]),
    st.binary(max_size=6),
)


@contextmanager
def relay_end(headers=UPGRADE):
    near, far = socket.socketpair()
    with near, far:
        end = RelayEnd(near, headers.items())
        end.accept()
        yield end, far


def carried(sent):
    with relay_end() as (end, far):
        far.sendall(sent)
        far.shutdown(socket.SHUT_WR)
        return b"".join(payload for payload, _ in iter(end.receive, None))


@given(st.lists(st.binary(max_size=300), max_size=5))
def test_binary_frames_are_carried_whole(messages):
    client = FrameProtocol(client=True, extensions=[])
    assert carried(b"".join(map(client.send_data, messages))) == b"".join(messages)


@given(st.lists(masked_frames | st.binary(max_size=12), max_size=6).map(b"".join))
def test_any_other_bytes_are_carried_or_end_the_connection(sent):
    assert len(carried(sent)) <= len(sent)


@given(
    st.dictionaries(
        st.sampled_from([*UPGRADE, "Sec-WebSocket-Protocol", "Sec-WebSocket-Extensions"]),
        st.text(st.characters(max_codepoint=255), max_size=12),
    )
)
def test_any_headers_are_accepted_or_refused(changes):
    try:
        with relay_end(UPGRADE | changes) as (_, far):
            assert far.recv(12) == b"HTTP/1.1 101"
    except Refusal as refusal:
        assert refusal.code == "bad_request"
