"""What travels in a tunnel, with no I/O: each frame is a MessagePack array, escaped to fit on a line."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from matchmaker.contract import Port
from peer.protocol.events import Protocol

MAX_PAYLOAD = 64 * 1024
MAX_LINE = 2 * MAX_PAYLOAD + 64
"""The largest frame fits, even if every byte needs escaping."""
MAX_DATAGRAM = 8192
MAX_FRAGMENTS = 8
FRAGMENT_OVERHEAD = 32
MAX_PARTIAL_DATAGRAMS = 32

Number = Annotated[int, Meta(ge=0, lt=2**32)]


class Tagged(Struct, frozen=True, array_like=True):
    pass


class Open(Tagged, frozen=True, tag=0):
    """A guest's game has made a TCP connection."""

    stream: Number
    port: Port


class Data(Tagged, frozen=True, tag=1):
    stream: Number
    payload: Annotated[bytes, Meta(max_length=MAX_PAYLOAD)]


class Credit(Tagged, frozen=True, tag=2):
    """This many more of the stream's bytes have been passed on, so as many more may be sent."""

    stream: Number
    size: Number


class Finish(Tagged, frozen=True, tag=3):
    """The sender has no more data. The other direction stays open."""

    stream: Number


class Reset(Tagged, frozen=True, tag=4):
    stream: Number


class Fragment(Tagged, frozen=True, tag=5):
    """A UDP datagram, or a part of one. A `flow` stands for one socket of the guest's game."""

    flow: Number
    port: Port
    serial: Number
    index: Number
    count: Annotated[int, Meta(ge=1, le=MAX_FRAGMENTS)]
    payload: Annotated[bytes, Meta(max_length=MAX_DATAGRAM)]


class Arrived(Tagged, frozen=True, tag=6):
    """This many more bytes of `Data` and `Fragment` payload have come through the tunnel's lines."""

    size: Number


class Trouble(Tagged, frozen=True, tag=7):
    """The host could not pass something on to this port."""

    kind: Annotated[str, Meta(max_length=32)]
    port: Port
    protocol: Protocol


Frame = Open | Data | Credit | Finish | Reset | Fragment | Arrived | Trouble

pack = msgspec.msgpack.Encoder().encode
_decoder: msgspec.msgpack.Decoder[Frame] = msgspec.msgpack.Decoder(Frame)


def unpack(packed: bytes) -> Frame | None:
    """Return None for what cannot be read, since it may be a kind that a later version added."""
    try:
        return _decoder.decode(packed)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return None


def to_line(frame: Frame) -> bytes:
    return pack(frame).replace(b"\\", b"\\\\").replace(b"\n", b"\\n") + b"\n"


def from_line(line: bytes) -> Frame | None:
    """`line` is without its newline."""
    try:
        return unpack(line.decode("unicode_escape").encode("latin-1"))
    except UnicodeError:
        return None


class Datagram(Struct, frozen=True):
    flow: int
    port: int
    payload: bytes


def fragments(datagram: Datagram, serial: int, size: int) -> Iterator[Fragment]:
    parts = [datagram.payload[start : start + size] for start in range(0, len(datagram.payload) or 1, size)]
    for index, part in enumerate(parts):
        yield Fragment(datagram.flow, datagram.port, serial, index, len(parts), part)


class Reassembler:
    """Fragments may be lost or overtake each other. A datagram comes out whole, or not at all."""

    def __init__(self) -> None:
        self._partial: dict[tuple[int, int, int, int], dict[int, bytes]] = {}

    def add(self, fragment: Fragment) -> Datagram | None:
        if fragment.index >= fragment.count:
            return None
        key = fragment.flow, fragment.port, fragment.serial, fragment.count
        parts = self._partial.setdefault(key, {})
        parts[fragment.index] = fragment.payload
        if len(parts) < fragment.count:
            if len(self._partial) > MAX_PARTIAL_DATAGRAMS:
                del self._partial[next(iter(self._partial))]
            return None
        del self._partial[key]
        payload = b"".join(parts[index] for index in range(fragment.count))
        return Datagram(fragment.flow, fragment.port, payload) if len(payload) <= MAX_DATAGRAM else None
