"""What a large room costs at the relay, in the bytes that its quota counts.

python -m bench.relay_traffic [burst | lesson | idle]...
"""

import asyncio
import json
import os
import random
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.rig import CACHE, RUN_SECONDS
from games.sandbox.process import ProcessRuntime
from matchmaker.config import DEFAULT_RELAY_MEGABYTES
from matchmaker.relay.quota import Budget
from tests.directories import DirectoryProcess

PUPILS, QUESTIONS, IDLE_GUESTS = 30, 100, 63
LESSON_SECONDS, WATCHED_SECONDS = 45 * 60, 90
JITTER_SECONDS = 0.02
BURST_GAME = f"""
PLAYERS = 1, 32

def play(table):
    for number in range({QUESTIONS}):
        answers = table.ask_all(f"Question {{number}}: which is right?", ["red", "green", "blue", "gold"])
        table.say(f"{{list(answers.values()).count('red')}} of you were right.")
"""

JsonEvent = dict[str, Any]


class Meter:
    """Stands before the directory, delays each chunk a little, and counts what is sent into the relay."""

    def __init__(self, port: int) -> None:
        self.count, self.jitter, self._port = 0, 0.0, port

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            from_directory, to_directory = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._copy(reader, to_directory), self._copy(from_directory, writer))

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relayed = False
        while chunk := await reader.read(65536):
            if relayed:
                self.count += len(chunk)
            relayed = relayed or chunk.startswith(b"GET /api/v1/relay")
            await asyncio.sleep(random.random() * self.jitter)
            writer.write(chunk)
            await writer.drain()
        writer.close()


class AsyncPeer:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout

    def send(self, action: str, **keys: object) -> None:
        self._input.write(json.dumps({"action": action, **keys}).encode() + b"\n")

    async def until(self, kind: str, on_ask: Callable[[JsonEvent], object] = lambda ask: None) -> JsonEvent:
        async for line in self._output:
            event: JsonEvent = json.loads(line)
            if event["event"] == kind:
                return event
            if event["event"] == "ask":
                on_ask(event)
            elif event["event"] in ("error", "left"):
                raise SystemExit(line.decode())
        raise SystemExit(f"A peer ended before `{kind}`.")

    async def answer_all(self, seconds: Callable[[], float]) -> None:
        def answer(ask: JsonEvent) -> None:
            choice = random.choice(ask["choices"])
            asyncio.get_running_loop().call_later(seconds(), lambda: self.send("answer", value=choice))

        await self.until("over", answer)


@asynccontextmanager
async def classroom(
    size: int, game: str, *options: str
) -> AsyncIterator[tuple[Meter, AsyncPeer, list[AsyncPeer]]]:
    """Yield a host who watches, and guests who all come by the relay from one address."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "burst.py").write_text(BURST_GAME)
        directory = stack.enter_context(DirectoryProcess(folder / "directory"))
        meter = Meter(directory.port)
        server = await asyncio.start_server(meter.serve, "127.0.0.1", 0)
        stack.callback(server.close)
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"

        async def start(name: str, *arguments: str) -> AsyncPeer:
            own = {"PEER_INTERFACE": "127.0.0.1", "PEER_HOME": str(folder / name), "PEER_CACHE": str(CACHE)}
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "peer", *arguments, "--name", name),
                *("--directory", url, "--relay-only", "--json"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""},
                cwd=folder,
            )
            stack.push_async_callback(process.wait)
            stack.callback(process.kill)
            return AsyncPeer(process)

        host = await start("teacher", "host", game, "--watch", *options)
        code = (await host.until("hosting"))["code"]
        await host.until("reach")
        guests = []
        for number in range(size):
            watch = ["--watch"] if number >= 32 else []
            guests.append(await start(f"pupil {number}", "join", code, *watch))
            await guests[-1].until("joined")
        yield meter, host, guests


async def burst() -> None:
    async with classroom(PUPILS, "burst.py") as (meter, host, guests):
        host.send("start")
        await asyncio.gather(host.until("over"), *(guest.answer_all(lambda: 0) for guest in guests))
        print(f"{PUPILS} guests join, and answer {QUESTIONS} questions at once: {meter.count / 1e6:.1f} MB")


async def bytes_a_second(meter: Meter, members: list[Any]) -> float:
    """Measure the traffic while the members' coroutines keep reading."""
    reading = asyncio.gather(*members)
    await asyncio.sleep(5)
    before, began = meter.count, time.monotonic()
    await asyncio.wait([reading], timeout=WATCHED_SECONDS)
    rate = (meter.count - before) / (time.monotonic() - began)
    reading.cancel()
    with suppress(asyncio.CancelledError):
        await reading
    return rate


async def lesson() -> None:
    async with classroom(PUPILS, "quiz") as (meter, host, guests):
        host.send("start")
        pupils = [guest.answer_all(lambda: random.uniform(1, 15)) for guest in guests]
        total = await bytes_a_second(meter, [host.until("over"), *pupils]) * LESSON_SECONDS / 1e6
        print(
            f"{PUPILS} guests play the quiz without a break, each answering after 1 to 15 s. At the rate of "
            f"{WATCHED_SECONDS} s, 45 minutes take {total:.1f} MB, "
            f"of an address's {Budget.for_rooms(DEFAULT_RELAY_MEGABYTES).address}."
        )


async def idle() -> None:
    async with classroom(IDLE_GUESTS, "burst.py") as (meter, host, guests):
        meter.jitter = JITTER_SECONDS
        rate = await bytes_a_second(meter, [member.until("over") for member in (host, *guests)])
        print(f"An idle guest among {IDLE_GUESTS + 1}, with jitter: {rate / IDLE_GUESTS:.0f} bytes a second")


async def main(names: list[str]) -> None:
    await ProcessRuntime(CACHE).build()
    parts = {"burst": burst, "lesson": lesson, "idle": idle}
    for name in names or parts:
        async with asyncio.timeout(RUN_SECONDS):
            await parts[name]()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
