import json
import re
import socket
import subprocess
from contextlib import ExitStack

import pytest
import requests

from matchmaker.api import godot
from tests.directories import ROOT
from tests.matchmaker.visitors import done, refusal
from tests.support import free_port, require_program

ENGINES = {
    3: ("godot3-server", "--path", ROOT / "examples/godot3"),
    4: ("godot4", "--headless", "--path", ROOT / "examples/godot", "--"),
}


def register(site, **options):
    return site.fetch("POST", "/register", **options)


def resolve(site, code):
    return site.fetch("GET", "/resolve", query_string={"code": code})


def test_a_code_gives_the_bare_address_until_it_expires(site, skip_ahead):
    registered = register(site.at("::ffff:11.0.0.11"))
    code = registered.json["code"]
    assert (registered.status_code, registered.json) == (200, {"code": code, "success": True})
    assert re.fullmatch("[0-9]{4}", code)
    assert resolve(site, code).json == {"address": "11.0.0.11"}
    skip_ahead(godot.CODE_SECONDS + 1)
    for miss in (resolve(site, code), resolve(site, "\0"), site.fetch("GET", "/resolve")):
        assert (miss.status_code, miss.json) == (404, {"error": "Code not found"})


@pytest.mark.parametrize("way", ["json", "data", "query_string"])
def test_a_port_comes_back(sqlite_site, way):
    code = register(sqlite_site, **{way: {"port": 7777}}).json["code"]
    assert resolve(sqlite_site, code).json == {"address": "11.0.0.1", "port": 7777}
    assert register(sqlite_site, **{way: {"port": 70000}}).status_code == 400


def test_the_two_kinds_of_code_never_mix(site):
    done(site.host("0442").announce())
    assert resolve(site, "0442").status_code == 404
    done(site.host("0443").announce())
    while (code := register(site).json["code"]) in ("0442", "0443"):
        pass
    assert refusal(site(f"GET /rooms/{code}")) == "godot_code"


def test_live_codes_are_never_overwritten_and_a_full_table_says_so(site, monkeypatch):
    monkeypatch.setattr(godot, "ALL_CODES", 5)
    assert sorted(register(site).json["code"] for _ in range(5)) == ["0000", "0001", "0002", "0003", "0004"]
    full = register(site)
    assert (full.status_code, full.json) == (503, {"error": "Every code is in use"})
    assert int(full.headers["Retry-After"]) > 0


def test_an_address_may_hold_so_many_codes(sqlite_site):
    for _ in range(godot.MAX_CODES_PER_NETWORK):
        done(register(sqlite_site))
    assert register(sqlite_site).status_code == 429
    done(register(sqlite_site.at("11.0.0.2")))


def test_registering_needs_no_body_and_no_header_about_one(running):
    with socket.create_connection(("127.0.0.1", running.port)) as connection:
        connection.sendall(b"POST /register HTTP/1.1\r\nHost: directory\r\nConnection: close\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200 ")
    assert json.loads(body)["success"] is True


@pytest.fixture
def example(running, tmp_path):
    """Starts the example for one version of Godot, with these options."""
    with ExitStack() as stack:

        def start(version, **options):
            program, *arguments = ENGINES[version]
            flags = [f"--{name}={value}" for name, value in ({"directory": running.url} | options).items()]
            command = [require_program("stdbuf"), "-oL", require_program(program), *arguments, *flags]
            output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            process = stack.enter_context(subprocess.Popen(command, env={"HOME": tmp_path}, **output))
            stack.callback(process.kill)
            return process

        yield start


def outcome(process):
    output, _ = process.communicate(timeout=60)
    return process.returncode, output.strip().splitlines()[-1]


@pytest.mark.parametrize("version", ENGINES)
def test_the_example_hosts_and_joins(example, version):
    host = example(version, port=free_port(), bind="127.0.0.1")
    code = next(line.split()[-1] for line in host.stdout if line.startswith("Your code is"))
    assert outcome(example(version, code=code)) == (0, "The host says: Welcome")


def test_the_example_says_why_it_cannot_join(example, running):
    abandoned = requests.post(f"{running.url}/register", params={"port": free_port()}).json()["code"]
    guests = {
        "The host does not answer": example(4, code=abandoned),
        "Code not found": example(4, code="none"),
        "The directory does not answer": example(4, code="0442", directory=f"http://127.0.0.1:{free_port()}"),
    }
    for message, guest in guests.items():
        assert outcome(guest) == (1, message)
