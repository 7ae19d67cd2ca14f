"""One set of transcripts holds the peer's guest and the page's guest to the same behaviour.

Each file in transcripts/ names its transcripts, which begin with Bob seated in a match. A step has one of:

    hears       a message from the host, whose missing keys are taken from `USUAL`
    does        a command from the player
    loses_host  the connection ends, with this code of failure or with none
    refused     an attempt to come back ends with this code of failure
    waits       this many seconds pass

After the step, the guest must have sent exactly `sends` to the host, and shown exactly `shows` to the player.
`asks` is what its next attempt to come back would prove and say. Keys that are not named may be anything.
"""

import json
from pathlib import Path

import msgspec
import pytest

from peer.errors import Failure
from peer.protocol import commands, messages
from peer.protocol.claims import CodeClaim
from peer.room.guest import Member
from peer.room.reconnection import Reconnection

TRANSCRIPTS = {
    name: steps
    for path in sorted(Path(__file__).with_name("transcripts").glob("*.json"))
    for name, steps in json.loads(path.read_text()).items()
}
USUAL = {
    "seated": {
        **{"seat": "s", "token": "t", "you": "Bob", "code": {"locator": "C431", "secret": "ZVSB"}},
        "rank": {"epoch": 1, "confirmed": True, "since": 0, "seat": "ann"},
    },
    "room": {
        **{"host": "Ann", "heir": "Cy", "players": ["Ann", "Bob", "Cy"], "waiting_for": ["Ann", "Bob"]},
        **{"watchers": [], "bots": [], "away": [], "invited": []},
        **{"game": "quiz", "seats": 8, "locked": False, "phase": "playing", "epoch": 1, "revision": 5},
    },
    "ask": {"player": "Bob", "prompt": "Well?", "seconds": 20},
    "chat": {"from": "Bob"},
    "over": {"winners": ["Ann"], "reason": "finished", "message": "Ann wins."},
    "error": {"message": "No."},
}
OPENING = [
    {"hears": {"event": "seated"}},
    {"hears": {"event": "room"}, "shows": [{"event": "room"}]},
    {"hears": {"event": "done", "action": "enter"}},
]


def play_to_a_peer(steps):
    member, reconnection, now = Member("Bob", device="d"), None, 0
    for step in steps:
        match step:
            case {"hears": message}:
                reconnection = None
                outputs = member.receive(msgspec.convert(message, messages.ToGuest))
            case {"does": command}:
                outputs = member.submit(msgspec.convert(command, commands.RoomCommand))
            case {"loses_host": code}:
                outputs = member.lose_host()
                reconnection = Reconnection(member, now)
                outputs += reconnection.explain(code and Failure(code, code))
            case {"refused": code}:
                outputs = reconnection.hear_refusal(Failure(code, code), reconnection.credential(now)[0], now)
            case _:
                now, outputs = now + step["waits"], []

        asks = None
        if reconnection and not reconnection.state(now).searching:
            outputs += [*member.give_up(), reconnection.farewell(now)]
        elif reconnection:
            proves = "code" if reconnection.credential(now)[0] == CodeClaim() else "seat"
            asks = {"proves": proves, **as_json(msgspec.structs.asdict(reconnection.greeting(now)[0]))}
        # These two are for the peer's own session, and no player sees them.
        outputs = [each for each in outputs if not isinstance(each, messages.Done | messages.Seated)]
        yield {
            "sends": [as_json(each) for each in outputs if isinstance(each, commands.Command)],
            "shows": [as_json(each) for each in outputs if not isinstance(each, commands.Command)],
            "asks": asks,
        }


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def matches(actual, wanted):
    if isinstance(wanted, dict):
        return actual is not None and all(
            key in actual and matches(actual[key], value) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        return len(actual) == len(wanted) and all(map(matches, actual, wanted))
    return actual == wanted


@pytest.mark.parametrize("name", TRANSCRIPTS)
@pytest.mark.parametrize("guest", ["peer", "page"])
def test_a_guest_follows_the_transcript(guest, name, js):
    steps = [
        step | {"hears": USUAL.get(step["hears"]["event"], {}) | step["hears"]} if "hears" in step else step
        for step in [*OPENING, *TRANSCRIPTS[name]]
    ]
    outcomes = play_to_a_peer(steps) if guest == "peer" else js("playTranscript", steps)
    for step, outcome in zip(steps, outcomes, strict=True):
        wanted = {"sends": [], "shows": []} | {key: step[key] for key in step.keys() & outcome.keys()}
        assert matches(outcome, wanted), f"after {step}, got {outcome}"
