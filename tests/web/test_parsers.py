"""What the page reads: links, a host's lines and events, and the addresses that others name."""

import json
from ipaddress import IPv4Network
from itertools import pairwise
from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import match
from games.match import Span
from peer import codes
from peer.protocol import events, messages

CODE = {"locator": "C431", "secret": "ZVSB"}
STYLES = {"text": (Span(0, 1, "red"),)}
ROOM = events.Room("Ann", None, ["Ann"], [], [], [], [], ["Ann"], "quiz", 8, False, "playing")
SAMPLES = [
    events.Audience(3, closed=False, private=True, members=("Ann",)),
    events.Retract([1, 2]),
    events.Error("chat_closed", "No.", "chat", 3, "hello"),
    ROOM,
    events.Connections({"Bob": events.Route("relay", None)}),
    events.Chat("Ann", "hi"),
    events.Audience(4, closed=False, private=True, members=("Ann", "Bob")),
    events.Retract([1, 2], "Bob"),
    events.Say("hi", 3, True, STYLES),
    events.Show("", grid=(("x", ""),), name="hand", rows=("1",), columns=("a", "b")),
    events.Ask(1, "Bob", "Well?", ("pass",), ((0, 1),), 2.5, STYLES),
    events.Score({"Ann": 1.5}),
    events.Clock(20),
    events.Over(["Ann"], "finished", "Ann wins."),
    events.Left("closed"),
    events.Status("takeover", "Wait."),
    events.Error("not_host", "No.", "start", seq=3),
    messages.Done("enter"),
    messages.Moving(None),
    messages.Paused(),
]

any_json = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize(
    "link",
    [
        "/j/C431#ZVSB",
        "/j/C431%23ZVSB",
        "/j/C431%2523ZVSB",
        "/j/C431-ZVSB",
        "/j/C431/#ZVSB",
        "/j/C431#ZVSB.",
        "/j/c43l#zvsb",
        "/j/C431#ZVSB%E5%BF%AB%E7%82%B9",
        "/j/C431#ZVSB](https://lobby.example/j/C431#ZVSB)",
        "/j/C431#ZVSB?utm_source=chat",
        "/j/C431#ZVSB&seat=ab.cd-e_f",
        "https://lobby.example/games/j/C431?watch#ZVSB",
        "peer join C431-ZVSB --at 10.0.0.2:4000",
        " ｃ４３１ zvsb ",
    ],
)
def test_a_damaged_link_gives_its_code(js, link):
    assert js("readCode", link) == CODE


@pytest.mark.parametrize("link", ["/j/", "/j/C43", "/j/C431#ZVS", "/j/C431#ZVSBB", "/j/C431#ZVSA", "/j/%"])
def test_a_link_with_no_whole_code_is_refused(js, link):
    assert js("readCode", link) == {"failure": "bad_code"}


@given(st.randoms(use_true_random=True), st.booleans())
def test_the_page_and_the_peer_write_and_read_the_same_links(js, random, public):
    code, site = codes.draw(random, public=public), "http://10.0.0.2:4000"
    unsent = {"lines": [{"text": "100% /j/B0B0#&seat=é\n?", "audience": 3}]}
    transfer = {"seat": {"id": "a-b", "token": "c_d"}, "device": "d", "unsent": unsent}
    transfer |= {"watch": False, "sound": False}
    plain = msgspec.to_builtins(code)
    assert js("linkTo", site, plain) == code.link(site)
    assert js("readCode", str(code).lower()) == plain
    handed_on = js("transferLink", site, plain, transfer)
    assert (js("readCode", handed_on), js("readTransfer", handed_on)) == (plain, transfer)
    for damaged in (handed_on[:-1], handed_on.replace("token", "door"), code.link(site) + "&seat=null"):
        assert js("readTransfer", damaged) is None


@given(st.text("/j#%?&=.- C43lZVsAseat2５é", max_size=16))
def test_any_text_is_a_valid_code_or_is_refused(js, text):
    found = js("readCode", text)
    assert found == {"failure": "bad_code"} or msgspec.convert(found, codes.Code)


@given(st.ip_addresses(v=4) | st.ip_addresses(network="172.0.0.0/10") | st.ip_addresses(network="10.0.0.0/7"))
def test_only_a_local_address_is_taken_for_a_lan_page(js, address):
    local = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "11.0.0.0/24"]
    expected = any(address in IPv4Network(network) for network in local)
    assert js("isLanPage", f"http://{address}:4000", "11.0.0.7") == expected


@pytest.mark.parametrize(
    "page",
    [
        "http://10.0.0.2.example.org:4000",
        "http://10.0.0.2:4000@example.org",
        "http://010.0.0.2:4000",
        "http://10.0.2:4000",
        "http://10.0.0.2:80",
        "http://127.0.0.1:4000",
        "javascript:alert(1)//10.0.0.2:4000",
    ],
)
@pytest.mark.parametrize("here", ["10.0.0.7", "lobby.example", "7"])
def test_a_disguised_address_is_no_lan_page(js, page, here):
    assert js("isLanPage", page, here) is False


def test_there_is_a_sample_of_every_event_that_a_guest_is_sent():
    not_for_browsers = {events.Options, events.InvitationEnded, events.Wait, events.Controls}
    assert set(get_args(events.RoomEvent)) - not_for_browsers <= set(map(type, SAMPLES))


@pytest.mark.parametrize("event", SAMPLES, ids=lambda event: type(event).__name__)
def test_an_event_comes_through_whole_with_the_peers_defaults(js, event):
    fields = {field.encode_name: getattr(event, field.name) for field in msgspec.structs.fields(event)}
    fields = {key: value for key, value in fields.items() if value is not msgspec.UNSET}
    whole = json.loads(msgspec.json.encode({"event": event.__struct_config__.tag, **fields}))
    assert js("checked", {**json.loads(messages.encode(event)), "later": 1}) == whole


@settings(max_examples=150)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_mangled_event_is_dropped_unless_a_peer_would_take_it_too(js, event, data):
    mangled = js("checked", json.loads(messages.encode(event)))
    mangled[data.draw(st.sampled_from(sorted(mangled)))] = data.draw(any_json)
    if passed := js("checked", mangled):
        assert messages.from_host(json.dumps(passed).encode())


PICTURE = match.Picture((match.Stroke("red", 8, ((1, 2),)),))
PARTS = [
    match.HeadingPart("Hi", STYLES),
    match.TextPart("Hi", STYLES),
    match.ItemsPart((match.Item("Hi", "note", True, PICTURE),), STYLES),
    match.RowsPart((("a", "b"),), ("A", "B"), STYLES),
    match.BarsPart((match.Bar("Hi", 1, "note", True),), 2, STYLES),
    match.CardsPart(("8♠",), STYLES),
    PICTURE,
]


def places_in(value):
    """Yields each container within some JSON, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@settings(max_examples=300)
@given(st.sampled_from(PARTS), st.data())
def test_a_part_with_a_value_of_the_wrong_kind_anywhere_in_it_is_dropped(js, part, data):
    show = json.loads(messages.encode(events.Show("", parts=(part,))))
    assert js("checked", show)["parts"] == show["parts"]
    container, key = data.draw(st.sampled_from(list(places_in(show["parts"]))))
    kind = type(container[key])
    container[key] = data.draw(any_json.filter(lambda junk: junk is not None and type(junk) is not kind))
    assert js("checked", show) is None


@pytest.mark.parametrize("kind", ["joined", "qr", "own_player", "entrance", "constructor", "__proto__"])
def test_a_host_cannot_send_the_pages_own_events(js, kind):
    assert js("checked", {"event": kind, "code": "C431", "you": "Ann", "path": "lan"}) is None


READ_ALL = """async (chunks) => {
  const [heard, sent] = [[], []];
  const connection = new Connection({
    read: async () => (chunks.length ? Uint8Array.from(chunks.shift()) : Promise.reject(unreachable())),
    write: (bytes) => sent.push(new TextDecoder().decode(bytes)),
  }, true);
  for (let message; (message = await connection.receive().catch(() => null)); ) heard.push(message);
  return [heard, sent];
}"""


@given(st.lists(st.text(max_size=5), max_size=3), st.sets(st.integers(0, 120)))
def test_lines_are_the_same_wherever_the_bytes_are_cut(js, texts, cuts):
    said = [{"text": f"🎲{text}"} for text in texts]
    stream = b'{"ping":7}\nnot json\n{"pong":1}\n' + msgspec.json.Encoder().encode_lines(said)
    edges = [0, *sorted(cuts), None]
    chunks = [list(stream[start:end]) for start, end in pairwise(edges)]
    assert js(READ_ALL, chunks) == [said, ['{"pong":7}\n']]


@given(st.lists(st.binary(max_size=4) | any_json.map(msgspec.json.encode), max_size=4))
def test_a_line_that_is_no_event_is_skipped(js, lines):
    heard, _ = js(READ_ALL, [list(b"\n".join([*lines, b'{"event":"clock"}\n']))])
    assert js("(heard) => heard.map(checked).filter(Boolean)", heard) == [{"event": "clock", "seconds": None}]


def test_an_endless_line_ends_the_connection(js):
    endless = "() => new Connection({ read: async () => new Uint8Array(65536).fill(32) }, true).receive()"
    assert js(endless) == {"failure": "bad_message"}


def test_a_cut_emoji_is_sent_in_a_form_that_the_host_can_read(js):
    send = """(text) => {
      let line;
      new Connection({ write: (bytes) => (line = [...bytes]) }, true).send({ action: "chat", text });
      return line;
    }"""
    assert messages.from_guest(bytes(js(send, "🎲\ud83c"))).text == "🎲\ufffd"


def test_a_seat_that_version_1_stored_is_found_and_an_expired_one_is_cleared_away(js):
    seat = '{"secret":"ZVSB","seat":{"id":"a","token":"b"},"tab":0.5}'
    stored = {
        "peerlobby.C431": f'{{"version":1,"expires":99999999999999,"value":{seat}}}',
        "peerlobby.K7MQ": f'{{"version":1,"expires":1,"value":{seat}}}',
    }
    load = """(stored) => {
      const methods = { getItem: (key) => stored[key] ?? null, removeItem: (key) => delete stored[key] };
      globalThis.localStorage = Object.setPrototypeOf(stored, methods);
      return [load("C431"), load("K7MQ"), Object.keys(stored)];
    }"""
    assert js(load, stored) == [json.loads(seat), None, ["peerlobby.C431"]]


def test_a_browser_is_the_same_device_in_one_room_and_another_in_the_next(js):
    devices = """(locators) => {
      const stored = {};
      const methods = { getItem: (key) => stored[key] ?? null, setItem: (key, text) => (stored[key] = text) };
      globalThis.localStorage = Object.setPrototypeOf(stored, methods);
      return locators.map(deviceFor);
    }"""
    first, other_room, again = js(devices, ["C431", "K7MQ", "C431"])
    assert first == again and len({first, other_room, *js(devices, ["C431"])}) == 3
