import asyncio

import pytest
from playwright.async_api import async_playwright, expect

from matchmaker.contract import Announcement, Summary, Upload
from peer.directory import Directory
from tests.matchmaker.visitors import PASSWORD
from tests.support import require_program

HOSTILE = '<img src=x onerror="document.title=1">\x1b[2J[red]🎲漢字\u202eمرحبا'
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1280, "height": 800}


@pytest.fixture
async def page():
    """Fails the test on a script's error, or on any request but for a page."""
    async with async_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = await playwright.chromium.launch(executable_path=require_program("chromium"), args=offline)
        page = await browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        faults = []
        page.on("pageerror", faults.append)
        page.on(
            "response", lambda response: response.request.is_navigation_request() or faults.append(response)
        )
        yield page
        await browser.close()
    assert faults == []


async def test_browsing_shows_hostile_text_as_text_and_fits_a_phone(running, page):
    directory, key = Directory(running.url), "k" * 16
    summary = Summary("W" * 128, HOSTILE, 1, 2, "waiting")
    await directory.announce("WXYZ", key, Announcement(fingerprint="0" * 64, summary=summary))
    token = (await directory.register("作者" * 12, PASSWORD)).token
    await directory.set_presence(token, "idle")
    for source in (f"\n# first </pre>{HOSTILE}", "x" * 500):
        await directory.publish_game(token, Upload("w" * 40, HOSTILE, HOSTILE + "W" * 999, 2, 6, source))

    async def check(text):
        await expect(page.locator("main")).to_contain_text(text)
        assert await page.locator("main img").count() == 0
        for size in (PHONE, DESKTOP):
            await page.set_viewport_size(size)
            assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"]

    await page.goto(running.url)
    await check(f"hosted by {HOSTILE}")
    await expect(page.locator("#online")).to_have_text("1 online")
    await page.get_by_role("link", name="Games", exact=True).click()
    await page.get_by_role("searchbox").fill("漢字")
    await page.get_by_role("button", name="Search").click()
    await page.wait_for_url("**/games?q=*")
    await check(HOSTILE)
    await page.locator("h3 a").click()
    await check("x" * 500)
    await page.get_by_role("link", name="1", exact=True).click()
    await check("@1 --directory")
    assert await page.locator("pre").text_content() == f"\n# first </pre>{HOSTILE}"
    await asyncio.gather(directory.close_room("WXYZ", key), directory.delete_account(token, PASSWORD))


def test_pages_make_sense_with_nothing_to_show_and_nothing_to_install_from(sqlite_site):
    assert "No public room is open" in sqlite_site.fetch("GET", "/").text
    assert "Nothing is published yet" in sqlite_site.fetch("GET", "/games").text
    assert "in a copy of Peerlobby’s source" in sqlite_site.fetch("GET", "/").text


def test_a_page_that_is_not_there_says_so_in_html(sqlite_site):
    for path in ("/games/<b>/x", "/games/a/b/99999999999999999999", "/nothing"):
        response = sqlite_site.fetch("GET", path)
        assert (response.status_code, response.mimetype) == (404, "text/html")
        assert "<b>" not in response.text


def test_a_forged_host_never_reaches_a_command(sqlite_site):
    assert "$(" not in sqlite_site.fetch("GET", "/", {"Host": "x$(reboot)"}).text
