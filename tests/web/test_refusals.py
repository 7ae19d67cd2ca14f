"""Real Chromium at a real directory: each way of not getting in has its sentence, and loses nothing."""

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.conftest import browser  # noqa: F401
from tests.browser.phone import Phone
from tests.directories import DirectoryProcess
from tests.peers import GAMES


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    with DirectoryProcess(
        tmp_path_factory.mktemp("directory"), {"MATCHMAKER_RELAY_DAILY_MB": "0.3"}
    ) as process:
        yield process


@pytest.fixture
def phone(browser):  # noqa: F811
    with Phone(browser) as phone:
        yield phone


def listed(directory, locator, **slot):
    """The link to a room whose host says this of itself."""
    slot = {"fingerprint": "f" * 64, "relay": True, **slot}
    headers = {"Authorization": f"Bearer {locator * 8}"}
    requests.put(f"{directory.url}/api/v1/rooms/{locator}", json=slot, headers=headers).raise_for_status()
    return f"{directory.url}/j/{locator}#4XPD"


def test_a_room_that_no_browser_can_enter_shows_how_a_peer_can(phone, directory):
    able = {"browsers": True, "noise_key": "a" * 64}
    for link, sentence in [
        (listed(directory, "B002", browsers=False), "takes no guests in a browser"),
        (listed(directory, "B003", **able, relay=False), "A browser needs the relay"),
    ]:
        phone.page.goto(link)
        phone.sees(sentence)
        phone.sees(f'peer join "{link}"')


def test_a_guest_gets_in_after_every_mishap_and_is_told_when_the_quota_ends(phone, directory, peer):
    ann = peer("ann", "host", GAMES / "counting.py", "--directory", directory.url)
    link = ann.expect("hosting")["link"]
    site, locator, secret = link[:-12], link[-9:-5], link[-4:]
    ann.send("lock")

    phone.page.goto(link[:-1])
    phone.sees("This has 7")
    phone.page.goto(f"{site}/j/B0B0#{secret}")
    phone.sees("It may be mistyped")
    phone.page.goto(f"{site}/j/{locator}")
    phone.sees("lost the second half")
    phone.field("Your name").fill("bob")
    phone.type("Code", "0000" if secret != "0000" else "1111")
    phone.sees("the second half of the code is wrong")
    phone.type("Code", secret.lower())
    phone.sees("Ask the host to unlock it")

    ann.send("unlock")
    ann.expect("room", locked=True)
    ann.expect("room", locked=False)
    phone.page.route("**/api/**", lambda route: route.fulfill(status=502, body="<h1>Starting</h1>"))
    phone.button("Try again").click()
    phone.sees("Waiting for the directory")
    phone.page.unroute("**/api/**")
    ann.expect("room", players=["ann", "bob"])
    expect(phone.page).to_have_url(link)

    phone.page.goto("about:blank")
    phone.page.goto(f"{site}/j/{locator}%23{secret}.")
    expect(phone.button("Leave")).to_be_visible()

    for _ in range(42):
        ann.send("chat", text="x" * 1000)
    phone.sees("has carried most of")
    for _ in range(60):
        ann.send("chat", text="x" * 1000)
    phone.sees("used up its share of the relay")
    assert ann.all("room")[-1]["players"] == ["ann", "bob"]
