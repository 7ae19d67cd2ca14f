"""What users who are online cost one instance on one core: memory, CPU when idle, and a message to them all.

python -m bench.directory_lobby [USERS ...]. A tenth of the users host a public room too. Takes one or two
minutes for each number.
"""

import argparse
import asyncio
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import msgspec

from matchmaker import schema
from matchmaker.config import DirectoryConfig
from matchmaker.contract import API, MAX_WAIT_SECONDS, key_hash
from matchmaker.database import Stores
from tests.directories import DirectoryProcess

MESSAGES = 3
LOBBY_QUERY = "&state=idle&peer=0123456789ab"


class PollingClient:
    """Keeps one connection alive, sends a peer's headers, and costs the machine far less than a peer."""

    def __init__(self, port: int, number: int) -> None:
        self.port = port
        self.headers = (
            "Host: lobby.example.org\r\nUser-Agent: python-requests/2\r\nAccept-Encoding: gzip, deflate\r\n"
            f"Accept: */*\r\nConnection: keep-alive\r\nAuthorization: Bearer {token(number)}\r\n"
            f"X-Real-IP: 10.0.{number // 256}.{number % 256}\r\n"
        )
        self.stream: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.traffic = 0

    async def call(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        self.stream = reader, writer = self.stream or await asyncio.open_connection("127.0.0.1", self.port)
        data = b"" if body is None else msgspec.json.encode(body)
        writer.write(
            f"{method} {API}{path} HTTP/1.1\r\n{self.headers}Content-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = head.partition(b"Content-Length: ")[2].partition(b"\r")[0]
        reply = await reader.readexactly(int(length or 0))
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(head + reply)
        self.traffic += len(head) + len(reply)
        return msgspec.json.decode(reply or b"{}", type=dict[str, Any])

    async def follow(self, path: str, hear: Callable[[dict[str, Any]], None], query: str = "") -> None:
        cursor = ""
        while True:
            page = await self.call("GET", f"{path}?cursor={cursor}&wait={MAX_WAIT_SECONDS}{query}")
            cursor = page["cursor"]
            for event in page["events"]:
                hear(event)
            if page["pause"]:
                await asyncio.sleep(page["pause"])


def token(number: int) -> str:
    return f"{number:043}"


def seed(directory: DirectoryProcess, users: int) -> None:
    names, now = [f"user{number}" for number in range(users)], time.time()
    account = {"password_hash": "-", "banned": False, "seen_at": now}
    sessions = [{"token_hash": key_hash(token(number)), "account": name} for number, name in enumerate(names)]
    database = Stores(DirectoryConfig(instance=directory.instance)).live
    with database.write() as connection:
        connection.execute(
            schema.accounts.insert(), [account | {"key": name, "name": name} for name in names]
        )
        connection.execute(schema.sessions.insert().values(expires_at=now + 90 * 86400), sessions)
    database.close()


async def measure(directory: DirectoryProcess, users: int) -> str:
    arrivals: list[float] = []
    clients = [PollingClient(directory.port, number) for number in range(users)]
    hosts = [PollingClient(directory.port, number) for number in range(users // 10)]
    sender = PollingClient(directory.port, 0)

    def hear(event: dict[str, Any]) -> None:
        if event["event"] == "chat":
            arrivals.append(time.monotonic())

    async def say(message_id: str) -> float:
        """Return how long the message takes to reach the last user."""
        arrivals.clear()
        sent = time.monotonic()
        await sender.call("POST", "/lobby/chat", {"id": message_id, "text": "x" * 100})
        while len(arrivals) < users:
            await asyncio.sleep(0.02)
        return max(arrivals) - sent

    async with asyncio.timeout(600), asyncio.TaskGroup() as group:
        following = []
        for number, host in enumerate(hosts):
            summary = {
                "game": "tictactoe",
                "host": f"user{number}",
                "players": 1,
                "seats": 2,
                "phase": "waiting",
            }
            await host.call("PUT", f"/rooms/{number:04}", {"fingerprint": "f" * 64, "summary": summary})
            following.append(group.create_task(host.follow(f"/rooms/{number:04}/feed", hear)))
        # They are spread over one wait, as real arrivals are.
        began = time.monotonic()
        for number, client in enumerate(clients):
            await asyncio.sleep(began + MAX_WAIT_SECONDS * number / users - time.monotonic())
            following.append(group.create_task(client.follow("/lobby/feed", hear, LOBBY_QUERY)))
        while not all(client.traffic for client in clients):
            await asyncio.sleep(0.1)
        await asyncio.sleep(2)

        cpu, traffic = directory.cpu_seconds(), sum(each.traffic for each in clients + hosts)
        await asyncio.sleep(MAX_WAIT_SECONDS)
        cpu = (directory.cpu_seconds() - cpu) / MAX_WAIT_SECONDS
        traffic = (sum(each.traffic for each in clients + hosts) - traffic) / MAX_WAIT_SECONDS / users
        memory = directory.memory_bytes()

        delays, costs = [], []
        for number in range(MESSAGES):
            before = directory.cpu_seconds()
            delays.append(await say(str(number)))
            costs.append((directory.cpu_seconds() - before) / users)
            await asyncio.sleep(1 + users / 500)
            memory = max(memory, directory.memory_bytes())
        # A reply finds everyone between two polls, which is the worst moment for a message.
        await say("question")
        reply_delay = await say("reply")
        for task in following:
            task.cancel()
    began = time.monotonic()
    directory.stop()  # The polls are still parked there.
    stopping = time.monotonic() - began
    return (
        f"{users:,} users: {memory / 1e6:.0f} MB; idle, {cpu:.3f} CPU and "
        f"{traffic * 30 * 86400 / 1e6:.0f} MB out a user a month; "
        f"a message to the last in {statistics.median(delays):.2f} s, at worst {max(delays):.2f} s, "
        f"for {statistics.median(costs) * 1e6:.0f} us of CPU a user; "
        f"an instant reply in {reply_delay:.2f} s; SIGTERM takes {stopping:.1f} s"
    )


def main(counts: list[int]) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    one_core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    for users in counts:
        with tempfile.TemporaryDirectory() as folder:
            directory = DirectoryProcess(folder, {"MATCHMAKER_CLIENT_IP_HEADER": "X-Real-IP"}, one_core)
            seed(directory, users)
            with directory:
                print(asyncio.run(measure(directory, users)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("users", type=int, nargs="*", default=[1000, 2000, 5000])
    main(parser.parse_args().users)
