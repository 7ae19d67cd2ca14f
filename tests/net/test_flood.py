"""A real host under attack, in the middle of a match."""

import asyncio
import json
from contextlib import suppress

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.race import dial
from peer.net.reception import MAX_HANDSHAKES
from peer.protocol.claims import CodeClaim, Credential
from tests.net.doors import HELLO, call_without_handshake
from tests.peers import GAMES

ATTACKER = "127.0.0.2"


async def test_a_match_is_finished_under_a_flood_and_a_seat_can_still_be_reclaimed(peer):
    code, ann, bob = peer.room(GAMES / "counting.py", "ann", "bob")
    spammer = peer("spammer", "join", code, "--watch")
    spammer.expect("joined")
    host, port = ann.expect("reach")["addresses"][0].split(":")
    target, refusals, held = Endpoint(host, int(port)), [], []

    async def say_nothing():
        held.append((await asyncio.open_connection(*target, local_addr=(ATTACKER, 0)))[1])

    async def stop_halfway():
        held.append(await call_without_handshake(target, ATTACKER))
        held[-1].send(json.dumps(HELLO).encode() + b"\n")

    async def guess():
        try:
            await dial([target], Credential(CodeClaim(), "AAAA"), fingerprint=None, interface=ATTACKER)
        except Failure as failure:
            refusals.append(failure.code)

    async def chatter():
        spammer.send("chat", text="spam" * 20)

    async def repeat(attack, times):
        for _ in range(times):
            with suppress(OSError):
                await attack()
            await asyncio.sleep(0)

    def play():
        for _ in range(20):
            ann.answer(1)
            bob.answer(1)

    ann.send("start")
    await repeat(guess, 21)
    flood = asyncio.gather(
        repeat(say_nothing, 3 * MAX_HANDSHAKES),
        repeat(stop_halfway, 100),
        repeat(guess, 20),
        repeat(chatter, 300),
    )
    await asyncio.gather(asyncio.to_thread(play), flood)
    assert refusals[:21] == ["wrong_code"] * 20 + ["room_locked"]

    bob.kill()
    bob = peer("bob", "join", code)
    ann.answer(1)
    bob.answer("stop")
    assert ann.expect("over")["winners"] == ["bob"]
    for connection in held:
        connection.close()
