"""A match between real peers: an answer beside a chat message, the host's footprint, and 1,000 matches.

python -m bench.match
"""

import time
from itertools import cycle, islice, pairwise
from statistics import median

from bench.rig import TimedPeer, cpu_seconds, footprint, rig

ANSWERS, WINDOW, MATCHES, IDLE_SECONDS = 2100, 150, 1000, 20


def timed(sender: TimedPeer, receiver: TimedPeer, action: str, event: str, **keys: object) -> float:
    time.sleep(0.003)  # Let the last message finish reaching the others.
    began = time.perf_counter()
    sender.send(action, **keys)
    receiver.until(event)
    return (time.perf_counter() - began) * 1e3


def answers(members: list[TimedPeer]) -> None:
    """Each turn, the player chats to the next one and then answers, so both cross the same pipes."""
    host = members[0]
    host.send("start")
    host.until("ask")
    for guest in members[1:]:
        guest.until("room", waiting_for=["ann"])
    chats, moves = [], []
    for player, following in islice(pairwise(cycle(members)), ANSWERS):
        others = [member for member in members if member is not following]
        chats.append(timed(player, following, "chat", "chat", text="hello"))
        for other in others:
            other.until("chat")
        moves.append(timed(player, following, "answer", "ask", value=1))
        for other in others:
            other.until("room")
    early, late = median(moves[20 : 20 + WINDOW]), median(moves[2000 - WINDOW // 2 : 2000 + WINDOW // 2])
    print(f"answer {median(moves):.2f} ms, chat {median(chats):.2f} ms: {median(moves) / median(chats):.1f}x")
    print(f"from the 20th answer {early:.2f} ms, around the 2,000th {late:.2f} ms: {late / early:.2f}x")

    before = cpu_seconds(host.process.pid)
    time.sleep(IDLE_SECONDS)
    idle = (cpu_seconds(host.process.pid) - before) / IDLE_SECONDS
    print(f"the host with its sandbox: {footprint(host.process.pid)}, {idle:.2%} of a core when idle")


def matches(members: list[TimedPeer]) -> None:
    host, guest = members
    for number in range(1, MATCHES + 1):
        host.send("start")
        host.until("ask")
        timed(host, guest, "answer", "ask", value=1)
        timed(guest, host, "answer", "over", value="stop")
        time.sleep(0.01)  # Within the room's limit on commands.
        if number in (100, MATCHES // 2, MATCHES):
            print(f"after {number:,} matches: {footprint(host.process.pid)}")


if __name__ == "__main__":
    with rig() as bench:
        answers(bench.room("ann", "bob", "cat"))
    with rig() as bench:
        matches(bench.room("ann", "bob"))
