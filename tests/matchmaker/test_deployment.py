"""The Procfile's command behind the manual's nginx settings, on PostgreSQL, with real peers."""

import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest
import requests

from matchmaker.contract import API
from tests.directories import ROOT, DirectoryProcess
from tests.matchmaker.visitors import PASSWORD
from tests.peers import Peers
from tests.support import free_port, require_program, wait_until

PROCFILE_COMMAND = (ROOT / "Procfile").read_text().removeprefix("web:").strip()


class Deployed(DirectoryProcess):
    def command(self):
        _python, *arguments = shlex.split(PROCFILE_COMMAND)
        return [sys.executable, *arguments, "--host", "127.0.0.1"]


@contextmanager
def nginx(folder, ports):
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "directory.md").read_text(), re.S)[1]
    port = free_port()
    temporary = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
        http {{
            access_log off; {temporary}
            upstream instances {{ {"".join(f"server 127.0.0.1:{each};" for each in ports)} }}
            server {{ listen 127.0.0.1:{port}; {location.replace("127.0.0.1:8000", "instances")} }}
        }}
    """)
    url = f"http://127.0.0.1:{port}"

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"{url}/healthz").ok

    with subprocess.Popen(
        [require_program("nginx"), "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]
    ) as proxy:
        try:
            wait_until(is_up)
            yield url
        finally:
            proxy.kill()


@pytest.fixture
def deploy(tmp_path, postgres_url):
    """Returns the proxy's URL, and the instances behind it."""
    with ExitStack() as stack:

        def deploy(count):
            ports = [free_port() for _ in range(count)]
            env = {
                "DATABASE_URL": postgres_url,
                "MATCHMAKER_PROXY_HOPS": "1",
                "MATCHMAKER_RELAY": ",".join(f"http://127.0.0.1:{port}" for port in ports)
                if count > 1
                else "",
                "WEB_CONCURRENCY": "2",
                "GUNICORN_CMD_ARGS": "--preload --workers 3",
            }
            instances = [Deployed(tmp_path / str(port), env | {"PORT": str(port)}) for port in ports]
            for instance in instances:
                stack.callback(instance.kill)
            with ThreadPoolExecutor() as pool:
                list(pool.map(Deployed.start, instances))
            return stack.enter_context(nginx(tmp_path, ports)), instances

        yield deploy


def play(host, guest, moves):
    for number, cell in enumerate(moves):
        (host, guest)[number % 2].answer(cell)


def test_render_runs_the_procfiles_command():
    assert f"startCommand: {PROCFILE_COMMAND}\n" in (ROOT / "render.yaml").read_text()


def test_the_main_job_is_served_through_the_proxy_relay_included(deploy, tmp_path):
    url, (instance,) = deploy(1)
    assert (
        requests.get(f"{url}{API}/about", headers={"X-Forwarded-For": "11.0.0.66"}).json()["address"]
        == "127.0.0.1"
    )
    assert f"peer config directory <span data-origin>{url}<" in requests.get(url).text
    assert len(instance.pids()) == 2
    with Peers(tmp_path) as peers:
        host = peers("Ada", "host", "--directory", url, "--relay-only")
        guest = peers("Bo", "join", host.expect("hosting")["link"], "--relay-only")
        guest.expect("joined", path="relay")
        guest.send("chat", text="hello")
        host.expect("chat", text="hello")
        host.send("start")
        play(host, guest, ["a1", "a2", "b1", "b2", "c1"])
        guest.expect("over", winners=["Ada"])


def test_two_instances_are_one_directory_and_either_may_die(deploy, tmp_path):
    url, instances = deploy(2)
    with Peers(tmp_path) as peers:
        host, guest = (peers(name, "lobby", "--directory", url, "--relay-only") for name in ("Ada", "Bo"))
        for peer, name in ((host, "Ada"), (guest, "Bo")):
            peer.send("register", name=name, password=PASSWORD)
            peer.expect(
                "lobby", lambda lobby, name=name: any(user["name"] == name for user in lobby["users"])
            )
        host.send("invite", user="Bo")
        guest.send("accept", id=guest.expect("invitation")["id"])
        guest.expect("joined", path="relay")
        host.expect("room", players=["Ada", "Bo"])
        host.send("start")
        play(host, guest, ["a1", "a2"])

        instances[0].kill()
        play(host, guest, ["b1", "b2"])
        instances[0].start()
        instances[1].kill()
        guest.send("lobby_chat", text="still here")
        host.expect("lobby_chat", text="still here")
        play(host, guest, ["c1"])
        guest.expect("over", winners=["Ada"])
        assert len(guest.all("joined")) > 1
