"""Delay and loss on one node's uplink, for kernels with no netem. Run it in the lab's `net` node.

slow_link.py NODE DELAY_MS JITTER_MS LOSS
"""

import asyncio
import fcntl
import os
import random
import struct
import subprocess
import sys
from collections import deque

TUNSETIFF, IFF_TAP, IFF_NO_PI = 0x400454CA, 0x0002, 0x1000
ARP = b"\x08\x06"
MAX_QUEUED = 10_000
LIFETIME_SECONDS = 3600


class Direction:
    """Carries frames from one tap to another, late but in order."""

    def __init__(self, source, target, delay, jitter, loss):
        self._source, self._target = source, target
        self._delay, self._jitter, self._loss = delay, jitter, loss
        self._queue = deque()
        self._chance = random.Random(source)
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(source, self._take)

    def _take(self):
        frame = os.read(self._source, 65536)
        if frame[12:14] == ARP:  # It belongs to the lab's wiring, and would never cross a real uplink.
            os.write(self._target, frame)
        elif self._chance.random() >= self._loss and len(self._queue) < MAX_QUEUED:
            self._queue.append(frame)
            self._loop.call_later(self._delay + self._chance.uniform(0, self._jitter), self._give)

    def _give(self):
        os.write(self._target, self._queue.popleft())


def open_tap(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TAP | IFF_NO_PI))
    return tap


async def main(node, delay_ms, jitter_ms, loss):
    near, far = open_tap(f"near-{node}"), open_tap(f"far-{node}")
    for step in [
        f"add up-{node} up type bridge",
        f"set near-{node} master up-{node} up",
        f"set far-{node} master lan up",
        f"set v-{node} master up-{node}",
    ]:
        subprocess.run(["ip", "link", *step.split()], check=True)
    for source, target in [(near, far), (far, near)]:
        Direction(source, target, float(delay_ms) / 1000, float(jitter_ms) / 1000, float(loss))
    print("ready", flush=True)
    await asyncio.sleep(LIFETIME_SECONDS)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
