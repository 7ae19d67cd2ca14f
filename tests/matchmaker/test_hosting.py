"""What the directory offers to a browser that would host. tests/tab has the browser's side."""

import html
import json
import re

import pytest

from matchmaker.relay.quota import DAY
from matchmaker.web import hosting
from tests.matchmaker.visitors import done

FILES = {
    "sandbox": hosting.TabFile("sandbox-1.wasm", size=3000, sent=1000),
    "playerWorker": hosting.TabFile("playerWorker-1.js", size=30, sent=10),
    "sandboxWorker": hosting.TabFile("sandboxWorker-1.js", size=30, sent=10),
}
SANDBOX = "/host/sandbox-1.wasm"


@pytest.fixture(autouse=True)
def small_files(tmp_path, monkeypatch):
    for file in FILES.values():
        (tmp_path / f"{file.name}.br").write_bytes(bytes(file.sent))
    monkeypatch.setattr(hosting, "BUILT_TAB", tmp_path)
    monkeypatch.setattr(hosting, "tab_files", lambda: FILES)


def offer(visitor, **options):
    return json.loads(re.search(r"data-offer='(.*?)'", visitor.fetch("GET", "/host", **options).text)[1])


def links_to_host(visitor, path):
    return list(map(html.unescape, re.findall(r'href="(/host.*?)"', visitor.fetch("GET", path).text)))


def test_a_day_sends_only_so_much_and_half_of_it_to_one_address(start, database_url, skip_ahead):
    school = start(database_url, hosting_daily_bytes=4500)
    home, late = school.at("11.0.0.2"), school.at("11.0.0.3")

    def downloads(visitor, times):
        return [visitor.fetch("GET", SANDBOX).status_code for _ in range(times)]

    assert offer(school)["bytesLeft"] == 2250
    assert downloads(school, 3) == downloads(home, 3) == [200, 200, 429]
    assert (offer(school)["bytesLeft"], offer(late)["bytesLeft"]) == (250, 500)
    assert downloads(late, 1) == [429]
    assert downloads(start(database_url, hosting_daily_bytes=4500).at(late.address), 1) == [429]

    # A browser that has hosted before needs only these.
    assert school.fetch("GET", SANDBOX, {"If-None-Match": '"sandbox-1.wasm"'}).status_code == 304
    assert school.fetch("GET", "/host/playerWorker-1.js").status_code == 200
    skip_ahead(DAY)
    assert downloads(late, 1) == [200]


def test_a_file_is_sent_compressed_and_kept_for_good(sqlite_site):
    sent = sqlite_site.fetch("GET", SANDBOX)
    assert (len(sent.data), sent.content_encoding, sent.mimetype) == (1000, "br", "application/wasm")
    assert sent.cache_control.immutable
    for other in ("manifest.json", "sandbox-1.wasm.br", "..%2Fhosting.py"):
        assert sqlite_site.fetch("GET", f"/host/{other}").status_code == 404


def test_only_the_workers_may_run_webassembly_and_a_games_may_reach_nothing(sqlite_site):
    def policy(path):
        return sqlite_site.fetch("GET", path).headers["Content-Security-Policy"]

    assert policy("/host/sandboxWorker-1.js") == "default-src 'none'; script-src 'wasm-unsafe-eval'"
    assert policy("/host/playerWorker-1.js").endswith("connect-src 'self' blob: ws://localhost")
    assert policy("/host") == policy("/")
    assert "unsafe" not in policy("/host") + policy("/j/K7MQ")


def test_the_front_page_and_each_games_page_lead_to_hosting(sqlite_site):
    ada = sqlite_site.register("Ada")
    for source in ("# first", "# second"):
        done(ada.publish("stones", source))
    assert set(links_to_host(sqlite_site, "/")) == {"/host"}
    assert links_to_host(sqlite_site, "/games/quiz") == ["/host?game=quiz"]
    assert links_to_host(sqlite_site, "/games/ada/stones") == ["/host?game=Ada/stones"]
    assert links_to_host(sqlite_site, "/games/ada/stones@1") == ["/host?game=Ada/stones@1"]


@pytest.mark.parametrize(
    ("settings", "reason", "promise"),
    [
        ({"hosting_daily_bytes": 0}, "turned that off", "Right here in your browser"),
        ({"relays": ()}, "this directory has none", "only on its host’s own network"),
        ({"relay_daily_bytes": 0}, "this directory has none", "only on its host’s own network"),
    ],
)
def test_a_directory_promises_only_what_it_can_do(start, settings, reason, promise):
    site = start(**settings)
    refusal = site.fetch("GET", "/host").text
    assert reason in refusal and "peer host" in refusal
    assert promise in site.fetch("GET", "/").text
    assert links_to_host(site, "/") == links_to_host(site, "/games/quiz") == []
    assert site.fetch("GET", SANDBOX).status_code == 404


def test_only_a_browser_on_the_directorys_own_machine_is_told_its_lan_address(start):
    stranger = start(lan_url="http://192.168.1.5:8000")
    own = stranger.at("127.0.0.1")
    assert offer(own)["lanUrl"] == "http://192.168.1.5:8000"
    assert offer(stranger)["lanUrl"] is None
    assert offer(own, headers={"Host": "lobby.example.org"})["lanUrl"] is None
