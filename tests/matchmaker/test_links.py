import gzip
import logging
import re

import pytest

from matchmaker import static
from matchmaker.contract import RELAY_PATH


@pytest.fixture(autouse=True)
def small_page(tmp_path, monkeypatch):
    (tmp_path / "play/net").mkdir(parents=True)
    (tmp_path / "play/index.html").write_text('<script type="module" src="../play/net/main.js"></script>')
    (tmp_path / "play/net/main.js").write_text("export {};")
    (tmp_path / "play/notes.txt").write_text("Not for visitors.")
    monkeypatch.setattr(static, "play", lambda: static.Bundle(tmp_path / "play"))


def test_the_page_names_files_that_are_kept_until_one_of_them_changes(sqlite_site, tmp_path):
    def script():
        page = sqlite_site.fetch("GET", "/j/K7MQ")
        assert (page.status_code, page.headers["Cache-Control"]) == (200, "no-cache")
        return re.search(r'src="\.\.(.*?)"', page.text)[1]

    before = script()
    sent = sqlite_site.fetch("GET", before, {"Accept-Encoding": "br, gzip"})
    assert (gzip.decompress(sent.data), sent.mimetype) == (b"export {};", "text/javascript")
    assert sent.cache_control.immutable
    again = sqlite_site.fetch("GET", "/play/net/main.js", {"If-None-Match": sent.headers["ETag"]})
    assert again.status_code == 304

    (tmp_path / "play/net/main.js").write_text("export const changed = true;")
    assert script() != before
    stale = sqlite_site.fetch("GET", before)
    assert (stale.text, stale.headers["Cache-Control"]) == ("export const changed = true;", "no-cache")
    for path in ("/play/notes.txt", "/play/../static.py", "/play/net", "/play/@"):
        assert sqlite_site.fetch("GET", path).status_code == 404


def test_the_page_starts_its_script_and_its_look_up_early_and_sends_brotli_to_who_takes_it(
    sqlite_site, tmp_path
):
    (tmp_path / "play/net/main.js.br").write_bytes(b"small")
    page = sqlite_site.fetch("GET", "/j/K7MQ")
    early = [f"../play/@{static.play().version}/main.js", "../api/v1/rooms/K7MQ"]
    assert re.findall("<(.*?)>", page.headers["Link"]) == early
    sent = sqlite_site.fetch("GET", "/play/net/main.js", {"Accept-Encoding": "br, gzip"})
    assert (sent.data, sent.content_encoding) == (b"small", "br")
    assert (
        sqlite_site.fetch("GET", "/play/net/main.js", {"Accept-Encoding": "gzip"}).content_encoding == "gzip"
    )


def test_the_page_may_reach_only_this_directory_and_its_relays(start):
    def reach(*relays):
        page = start(relays=relays).fetch("GET", "/j/K7MQ", {"Host": "lobby.example:81"})
        return re.search("connect-src (.*?);", page.headers["Content-Security-Policy"])[1]

    assert reach() == "'self'"
    assert reach(RELAY_PATH) == "'self' ws://lobby.example:81"
    assert reach(f"wss://a.example{RELAY_PATH}", "ws://b:8/x") == "'self' wss://a.example ws://b:8"


def test_a_rewritten_link_leads_to_the_page_with_its_secret_out_of_the_path(sqlite_site, caplog):
    caplog.set_level(logging.DEBUG)
    for path, meant in {
        "/j/C431%23ZVSB": "/j/C431#ZVSB",
        "/j/C431%2523ZVSB": "/j/C431#ZVSB",
        "/j/C431-ZVSB": "/j/C431#ZVSB",
        "/j/c43lzvsb).": "/j/C431#ZVSB",
        "/j/C431/ZVSB/?watch&fbclid=1": "/j/C431?watch=#ZVSB",
        "/j/Ｃ４３１–ZVS": "/j/C431#ZVS",
        "/j/C431/": "/j/C431",
        "/j/C431%20%E2%80%8B": "/j/C431",
        "/j/": "/",
        "/j/...": "/",
    }.items():
        assert sqlite_site.fetch("GET", path).location == meant, path
    assert "ZVS" not in caplog.text.upper()
    for path in ("/j/C43", "/j/CA31", "/j/漢字"):
        damaged = sqlite_site.fetch("GET", path)
        assert (damaged.status_code, "main.js" in damaged.text) == (404, True)
