"""Look-ups a second, beside a bare Flask route with one indexed SQLite read under the same server.

python -m bench.directory_lookup [--seconds 5] [--rounds 3]. Needs wrk.
"""

import argparse
import itertools
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec
from flask import Flask, Response

from matchmaker import listing, schema, server
from matchmaker.config import DirectoryConfig
from matchmaker.contract import Announcement, Endpoint
from matchmaker.database import Stores
from tests.directories import DirectoryProcess

ALPHABET = "0123456789BCDFGHJKMNPQRSTVWXYZ"
SCRIPT = """
local requests = {}
function init()
  for locator in io.lines("%s") do
    requests[#requests + 1] = wrk.format("GET", "/api/v1/rooms/" .. locator)
  end
end
function request() return requests[math.random(#requests)] end
"""


class BareFlask(DirectoryProcess):
    def command(self) -> list[str]:
        return [sys.executable, "-m", "bench.directory_lookup", "--serve-bare"]


def serve_bare() -> None:
    app = Flask("bare")
    database = sqlite3.connect(DirectoryConfig.from_environment().sqlite_file, check_same_thread=False)

    @app.get("/api/v1/rooms/<locator>")
    def look_up(locator: str) -> Response:
        (record,) = database.execute("SELECT record FROM rooms WHERE locator = ?", [locator]).fetchone()
        return Response(record, content_type="application/json")

    listener = server.listen("127.0.0.1", 0)
    print(f"The bare route is at {server.urls(listener)[0]}\nRelay: off", flush=True)
    server.run(app, listener)


def seed(directory: DirectoryProcess, count: int) -> None:
    locators = random.Random(1).sample(
        ["".join(each) for each in itertools.product(ALPHABET, repeat=4)], count
    )
    endpoints = (Endpoint("192.168.1.4", 40000), Endpoint("203.0.113.7", 40000))
    announcement = Announcement(fingerprint="f" * 64, endpoints=endpoints, relay=True, heir="b" * 64)
    record = listing.announce(None, "a" * 64, announcement, time.time() + 3600)
    row = {"record": msgspec.json.encode(record), "network": "", "expires_at": record.expires_at}
    row |= {"public": False, "joinable": False, "opened_at": 0}
    database = Stores(DirectoryConfig(instance=directory.instance, standalone=True)).live
    with database.write() as connection:
        connection.execute(schema.rooms.insert(), [row | {"locator": locator} for locator in locators])
    database.close()
    (directory.folder / "locators").write_text("\n".join(locators))
    (directory.folder / "wrk.lua").write_text(SCRIPT % (directory.folder / "locators"))


def measure(directory: DirectoryProcess, seconds: int) -> tuple[float, float]:
    """Return the requests a second, and the server's CPU time for each in microseconds."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}", "-s", str(directory.folder / "wrk.lua"), directory.url]
    before = directory.cpu_seconds()
    report = subprocess.check_output(command, text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    requests = int(re.findall(r"(\d+) requests in", report)[0])
    return requests / seconds, (directory.cpu_seconds() - before) / requests * 1e6


def main(seconds: int, rounds: int) -> None:
    cases = {
        "bare Flask, 100,000 rooms": (BareFlask, 100_000),
        "directory, 100,000 rooms": (DirectoryProcess, 100_000),
        "directory, 1,000 rooms": (DirectoryProcess, 1000),
    }
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        servers = []
        for number, (kind, count) in enumerate(cases.values()):
            servers.append(kind(Path(folder, str(number))))
            seed(servers[-1], count)
            stack.enter_context(servers[-1])
        # They take turns, so that whatever else the machine is doing falls on all alike.
        samples = [[measure(server, seconds) for server in servers] for _ in range(rounds)]
    rates = []
    for name, results in zip(cases, zip(*samples, strict=True), strict=True):
        rate, cost = map(statistics.median, zip(*results, strict=True))
        rates.append(rate)
        print(f"{name:28}{rate:7,.0f} requests/s {cost:5.0f} us of CPU each")
    bare, many, few = rates
    print(f"{many / bare:.2f}x the bare route; {many / few:.2f}x its own rate among 1,000")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--serve-bare", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    serve_bare() if options.serve_bare else main(options.seconds, options.rounds)
