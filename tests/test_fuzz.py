"""Whatever is typed, piped in or found in a home gives a value, or else a refusal that names its cause."""

import shutil
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer import codes, storage
from peer.directory import normalise_url
from peer.errors import Failure
from peer.home import Config, Home, SavedLogin
from peer.native import NativeCipher, native_platform
from peer.protocol import commands, messages
from peer.room import failover, inputs, rules, sharing
from peer.room.model import HostSetup
from peer.session.context import Context
from peer.session.entrances import parse_address
from peer.session.saved import SavedSeat, SeatFile
from peer.settings import Settings
from peer.ui import jsonl, streams
from tests.room.test_fuzz import mutants

SAMPLES = Path(__file__).with_name("samples")


def text_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=9).map("".join)


ADDRESSES = text_of("[", "]", "::1", ":", "80", "65536", "host", ".", "@", "/", "%", "-", "x" * 64)


@given(st.sampled_from(["", "http://", "HTTPS%3A%2F%2F", "<https://", "localhost"]), ADDRESSES, ADDRESSES)
def test_a_link_with_any_site_and_ending(scheme, site, ending):
    with suppress(Failure):
        code, directory = codes.parse(f"{scheme}{site}/j/K7MQ#4XPD {ending}")
        assert code.locator == "K7MQ"
        assert directory is None or normalise_url(directory).startswith(("http://", "https://"))


@given(ADDRESSES)
def test_an_address(typed):
    with suppress(Failure):
        host, port = parse_address(codes.address_in(f"peer join K7MQ --at {typed}") or typed)
        assert host.encode("idna") and 0 < port < 2**16


@given(st.lists(st.integers() | text_of("25565", "0", "/", "tcp", "UDP", " ", "²", "٣"), max_size=3))
def test_ports_to_share(given):
    with suppress(Failure):
        ports = sharing.checked_ports(given, public=False)
        assert (
            sharing.checked_ports([f"{each.port}/{each.protocol}" for each in ports], public=False) == ports
        )


def test_lines_of_json_input():
    sent = (
        commands.Answer((1, 2), 3),
        commands.Host("quiz", options={"a": 1}, share=(1,)),
        commands.Play(bots=1),
    )
    taken = 0
    for line in mutants([*map(messages.encode, sent)], Random(1), 3000):
        with suppress(Failure):
            taken += isinstance(jsonl._command(streams.decode_line(line)), commands.Command)
    assert 1000 < taken < 3000


@pytest.mark.parametrize(
    ("pattern", "kind"), [("config.json", Config), ("logins/*", SavedLogin), ("seats/*.json", SeatFile)]
)
def test_a_damaged_file_in_a_home_is_named(pattern, kind):
    paths = sorted((SAMPLES / "home-v1").glob(pattern))
    for data in mutants([path.read_bytes() for path in paths], Random(1), 300):
        try:
            assert isinstance(storage.decode(paths[0], data, kind), kind)
        except Failure as failure:
            assert str(paths[0]) in failure.message


@pytest.mark.parametrize("sample", ["home-v1", "home-v2", "home-v3"])
def test_a_damaged_room_is_resumed_or_refused(sample, tmp_path):
    shutil.copytree(SAMPLES / sample, tmp_path / sample, copy_function=shutil.copyfile)
    home, random = Home(tmp_path / sample, tmp_path), Random(1)
    [path] = home.seats.glob("*.room")
    saved = SavedSeat(Context(native_platform(home), Settings(), None, print, None, None), path.stem)
    lines, resumed = path.read_bytes().splitlines(), 0
    for _ in range(500):
        damaged = random.randrange(len(lines))
        *_, mutant = mutants([lines[damaged]], random, 1)
        path.write_bytes(b"\n".join([*lines[:damaged], mutant, *lines[damaged + 1 :]]))
        with suppress(Failure):
            state = saved.load_room().state
            room = failover.resume(state, HostSetup(NativeCipher()), random, 0)
            rules.step(room, inputs.Tick(), 1)
            resumed += 1
    assert 100 < resumed < 500
