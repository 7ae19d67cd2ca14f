"""From starting `peer join` to being seated, beside `wormhole receive`; and other waits that people feel.

python -m bench.join. Needs the `bench` extra.
"""

import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from bench.rig import COUNTING, Rig, rig
from tests.directories import DirectoryProcess
from tests.support import free_port, wait_until

ROUNDS = 15
BIN = Path(sys.executable).parent


def wormhole(port: int, number: int) -> float:
    """Time a receiver until it prints the text, which is sooner than the process ends."""
    command = [str(BIN / "wormhole"), "--relay-url", f"ws://127.0.0.1:{port}/v1"]
    code = f"{number + 1}-bench-mark"
    with subprocess.Popen(
        [*command, "send", "--code", code, "--text", "hi"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ):
        time.sleep(1.5)  # The sender is up and idle, as the host is.
        began = time.perf_counter()
        with subprocess.Popen(
            [*command, "receive", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as receiver:
            assert receiver.stdout and receiver.stdout.readline() == b"hi\n"
            return time.perf_counter() - began


def host_and_join(bench: Rig, *options: str) -> tuple[float, float, float, float]:
    host = bench.peer("ann", "host", COUNTING, *options)
    code = host.until("hosting")["code"]
    shown = time.perf_counter() - host.began
    time.sleep(1)
    guest = bench.peer("bob", "join", code, *options)
    guest.until("joined")
    seated = time.perf_counter() - guest.began
    time.sleep(0.3)
    exits = []
    for peer in (guest, host):
        began = time.perf_counter()
        peer.process.send_signal(signal.SIGINT)
        peer.process.wait()
        exits.append(time.perf_counter() - began)
    return shown, seated, exits[0], exits[1]


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def main() -> None:
    port = free_port()
    with rig() as bench, DirectoryProcess(bench.folder / "directory") as directory:
        serve = [BIN / "twist", "wormhole-mailbox", "--port", f"tcp:{port}:interface=127.0.0.1"]
        mailbox = subprocess.Popen(serve, cwd=bench.folder, stdout=subprocess.DEVNULL)
        try:
            wait_until(lambda: is_listening(port))
            rounds = [
                (
                    wormhole(port, number),
                    host_and_join(bench),
                    host_and_join(bench, "--directory", directory.url),
                )
                for number in range(ROUNDS)
            ]
        finally:
            mailbox.kill()
            mailbox.wait()
    theirs, *ours = zip(*rounds, strict=True)
    print(f"wormhole receive: {median(theirs):.2f} s")
    for name, samples in zip(("on the LAN", "with a directory"), ours, strict=True):
        shown, seated, guest_exit, host_exit = map(median, zip(*samples, strict=True))
        print(f"peer join {name}: {seated:.2f} s, {seated / median(theirs):.2f}x")
        print(f"  the code shows in {shown:.2f} s")
        print(f"  Ctrl-C ends a guest in {guest_exit:.2f} s, and the last host in {host_exit:.2f} s")


if __name__ == "__main__":
    main()
