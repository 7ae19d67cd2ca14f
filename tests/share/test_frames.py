import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.net.connection import PING, PONG, LineReader
from peer.net.quic import QuicStream
from peer.share import frames

QUIC_FRAGMENT = QuicStream.max_datagram - frames.FRAGMENT_OVERHEAD
LARGEST = 2**32 - 1

numbers, ports = st.integers(0, LARGEST), st.integers(1, 65535)
awkward = st.lists(st.sampled_from([b"\n", b"\\", b"n", b"\xff", PING]) | st.binary(max_size=3)).map(b"".join)
any_frame = st.one_of(
    st.builds(frames.Open, numbers, ports),
    st.builds(frames.Data, numbers, awkward),
    st.builds(frames.Credit, numbers, numbers),
    st.builds(frames.Finish, numbers),
    st.builds(frames.Reset, numbers),
    st.builds(frames.Fragment, numbers, ports, numbers, numbers, st.integers(1, 8), awkward),
    st.builds(frames.Arrived, numbers),
    st.builds(frames.Trouble, st.text(max_size=32), ports, st.sampled_from(["tcp", "udp"])),
)


@given(st.lists(any_frame, max_size=5), st.integers(1, 50))
def test_frames_survive_the_lines_however_they_are_cut(sent, size):
    reader = LineReader()
    reader.max_line = frames.MAX_LINE
    wire = b"".join(map(frames.to_line, sent))
    lines = [line for start in range(0, len(wire), size) for line in reader.feed(wire[start : start + size])]
    assert list(map(frames.from_line, lines)) == sent
    assert not any(line.startswith((PING, PONG)) for line in lines)


@pytest.mark.filterwarnings("ignore:invalid escape")
@given(any_frame, st.data())
def test_a_damaged_frame_is_skipped_or_else_within_its_limits(frame, data):
    line = bytearray(frames.to_line(frame)[:-1])
    place = data.draw(st.integers(0, len(line) - 1))
    line[place : place + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    read = frames.from_line(bytes(line))
    assert read is None or frames.from_line(frames.to_line(read)[:-1]) == read


def test_what_is_no_frame_at_all_is_skipped():
    endless, nested = b"\xdd\xff\xff\xff\xff", b"\x93\x03\x00" + b"\x91" * 100_000
    for line in b"", b"\\", b"\\u1234", b"\\N{x}", endless, nested:
        assert frames.from_line(line) is None


def test_the_largest_frames_fit_their_carriers():
    worst = frames.Datagram(LARGEST, 65535, bytes(frames.MAX_DATAGRAM))
    assert len(frames.to_line(frames.Data(0x0A0A0A0A, b"\n" * frames.MAX_PAYLOAD))) <= frames.MAX_LINE
    packed = [frames.pack(each) for each in frames.fragments(worst, LARGEST, QUIC_FRAGMENT)]
    assert max(map(len, packed)) <= QuicStream.max_datagram and all(map(frames.unpack, packed))
    assert frames.unpack(frames.pack(frames.Data(0, bytes(frames.MAX_PAYLOAD + 1)))) is None


def test_frames_are_as_the_manual_gives_them():
    assert frames.to_line(frames.Data(10, b"a\n\\")) == b"\x93\x01\\n\xc4\x03a\\n\\\\\n"
    assert frames.from_line(b"\x92\x63\x00") is None


@given(st.lists(st.integers(0, frames.MAX_DATAGRAM), max_size=6), st.randoms(use_true_random=False))
def test_a_datagram_arrives_whole_if_and_only_if_all_its_fragments_do(sizes, random):
    sent = [frames.Datagram(1, 2, (bytes([n, 1, 2]) * 3000)[:size]) for n, size in enumerate(sizes)]
    parts = [
        part for serial, each in enumerate(sent) for part in frames.fragments(each, serial, QUIC_FRAGMENT)
    ]
    random.shuffle(parts)
    lost, arriving = parts[:2], parts[2:]
    received = list(filter(None, map(frames.Reassembler().add, arriving)))
    whole = [each for serial, each in enumerate(sent) if serial not in {part.serial for part in lost}]
    assert sorted(each.payload for each in received) == sorted(each.payload for each in whole)


def test_unfinished_and_oversized_datagrams_are_dropped():
    reassembler = frames.Reassembler()
    for serial in range(frames.MAX_PARTIAL_DATAGRAMS + 1):
        assert reassembler.add(frames.Fragment(1, 2, serial, 0, 2, bytes(8000))) is None
    assert reassembler.add(frames.Fragment(1, 2, 1, 1, 2, bytes(192))) == frames.Datagram(1, 2, bytes(8192))
    assert reassembler.add(frames.Fragment(1, 2, 0, 1, 2, b"")) is None
    assert reassembler.add(frames.Fragment(1, 2, 2, 1, 2, bytes(193))) is None
    assert reassembler.add(frames.Fragment(1, 2, 3, 2, 2, b"")) is None
