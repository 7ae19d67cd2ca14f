import asyncio
import html
import re

import pytest
from playwright.async_api import async_playwright, expect
from sqlalchemy import update

from games.library import CatalogueName, Library
from matchmaker import schema
from matchmaker.config import DirectoryConfig
from matchmaker.contract import Announcement, Summary, Upload
from matchmaker.web import games
from tests.browser.phone import AXE, CHROMIUM
from tests.directories import directory_at
from tests.matchmaker.visitors import PASSWORD, SUMMARY, done
from tests.support import require_program

HOSTILE = '<img src=x onerror="document.title=1">\x1b[2J[red]🎲漢字\u202eمرحبا'
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1280, "height": 800}
KEY = "k" * 16
# A card's link is stretched over the whole card.
SMALL_TARGETS = """[...document.querySelectorAll("a:not(.linked a), button, input, summary, .linked")]
    .filter((each) => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML)"""
BROKEN_WORDS = """() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
        for (const word of text.parentElement.closest("code") ? [] : text.data.matchAll(/[a-z]+/gi)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


@pytest.fixture
async def page():
    """Fails the test on a script's error, or on anything that the content policy had to stop."""
    async with async_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = await playwright.chromium.launch(executable_path=require_program(CHROMIUM), args=offline)
        page = await browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        faults = []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        yield page
        await browser.close()
    assert faults == []


async def announce(directory, locator, summary):
    await directory.announce(locator, KEY, Announcement(fingerprint="0" * 64, summary=summary))


async def test_the_front_page_takes_a_code_and_stays_current_while_someone_looks(running, page):
    directory, requested = directory_at(running.url), []
    page.on("request", lambda request: requested.append(request.url))
    await page.route("**/j/*", lambda route: route.fulfill(body="The room's page"))
    await page.clock.install()

    async def hide_the_origin(route):
        """A proxy that ends TLS does the like: the directory takes itself for another site."""
        await route.fulfill(response=await route.fetch(headers={"Host": "inside.test"}))

    await page.route(f"{running.url}/", hide_the_origin)
    for typed, link in {
        " k7mo 4xpl ": "/j/K7M0#4XP1",
        f"Come! {running.url}/j/K7MQ#4XPD.": "/j/K7MQ#4XPD",
    }.items():
        await page.goto(running.url)
        await page.get_by_role("textbox", name="Code").fill(typed)
        await page.keyboard.press("Enter")
        await page.wait_for_url(running.url + link)
    assert not any("4XP" in url.upper().partition("#")[0] for url in requested)

    await page.goto(running.url)
    code = page.get_by_role("textbox", name="Code")
    await code.fill("K7MQ-4XP")
    await page.get_by_role("button", name="Join").click()
    await expect(page.get_by_role("alert")).to_contain_text("8 characters")
    await expect(code).to_have_value("K7MQ-4XP")
    await page.locator(".command", has_text="peer config").get_by_role("button").click()
    await expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == f"peer config directory {running.url}"

    card = page.locator("#rooms li", has_text="hosted by Quill")
    await announce(directory, "QQ11", Summary("connect_four", "Quill", 1, 2, "waiting", "Connect four"))
    await page.clock.fast_forward("00:05")
    await expect(card).to_contain_text(re.compile(r"Connect four.*1 seat free", re.S))
    await expect(card.get_by_role("link", name="Join")).to_have_attribute("href", "/j/QQ11")

    await card.get_by_role("link", name="Watch").focus()
    await announce(directory, "QQ11", Summary("connect_four", "Quill", 2, 2, "playing"))
    await page.clock.fast_forward("00:05")
    await expect(card).to_contain_text("Playing")
    await expect(card.get_by_role("link")).to_have_attribute("href", "/j/QQ11?watch")
    await expect(card.get_by_role("link")).to_be_focused()

    hide = "Object.defineProperty(document, 'hidden', {value: %s, configurable: true})"
    for hidden, away in (("false", "06:00"), ("true", "00:05")):
        await page.evaluate(hide % hidden)
        await page.clock.fast_forward(away)
        await expect(page.get_by_role("status")).to_contain_text("paused", timeout=20_000)
        requested.clear()
        await page.clock.run_for("01:00")
        assert requested == []
        await directory.close_room("QQ11", KEY)
        await page.evaluate(hide % "false")
        await page.keyboard.press("Shift")
        await expect(page.get_by_role("status", include_hidden=True)).to_be_empty()
        await expect(card).to_have_count(0)


async def test_every_page_fits_a_phone_and_a_finger_and_shows_hostile_text_as_text(running, page):
    directory = directory_at(running.url)
    await announce(directory, "QQ22", Summary("crazy_eights", "Ada", 1, 6, "waiting"))
    await page.set_viewport_size(PHONE)
    for path in ("/", "/games/tictactoe", "/nothing"):
        await page.goto(running.url + path)
        await page.evaluate("document.documentElement.style.fontSize = '200%'")
        assert await page.evaluate(BROKEN_WORDS) == []
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    await announce(directory, "QQ22", Summary("W" * 128, HOSTILE, 1, 2, "waiting"))
    token = (await directory.register("作者" * 12, PASSWORD)).token
    for source in (f"\n# first </pre>{HOSTILE}", "x" * 500):
        await directory.publish_game(token, Upload("w" * 40, HOSTILE, HOSTILE + "W" * 999, 2, 6, source))

    async def check(text):
        await expect(page.locator("main")).to_contain_text(text)
        await page.wait_for_load_state()
        assert await page.locator("main img").count() == 0
        await page.evaluate(AXE.read_text("utf-8"))
        for size, scheme in ((PHONE, "light"), (DESKTOP, "dark")):
            await page.set_viewport_size(size)
            await page.emulate_media(color_scheme=scheme)
            assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            assert await page.evaluate(SMALL_TARGETS) == []
            assert (await page.evaluate("axe.run({preload: false})"))["violations"] == []

    await page.goto(running.url)
    await check(f"hosted by {HOSTILE}")
    await page.get_by_role("link", name="Games", exact=True).click()
    await page.get_by_role("searchbox").fill("漢字")
    await page.get_by_role("button", name="Search").click()
    await page.wait_for_url("**/games?q=*")
    await check(HOSTILE)
    await page.locator("h2 a").click()
    await page.get_by_role("link", name="1", exact=True).click()
    await check("@1 --directory")
    assert await page.locator("pre").text_content() == f"\n# first </pre>{HOSTILE}"
    await asyncio.gather(directory.close_room("QQ22", KEY), directory.delete_account(token, PASSWORD))


def shown(site, path, pattern):
    response = site.fetch("GET", path, follow_redirects=True)
    assert response.status_code == 200
    return [html.unescape(each) for each in re.findall(pattern, response.text)]


def titles(site, path):
    return shown(site, path, r"<h[123][^>]*>(?:<a [^>]*>)?<bdi>(.*?)</bdi>")


def test_rooms_have_titles_and_the_figures_say_what_they_count(sqlite_site, skip_ahead):
    def figures():
        return shown(sqlite_site, "/", r'id="count"[^>]*>(.*?)</p>')

    assert figures() == []
    done(sqlite_site.host("PPPP").announce())
    assert figures() == ["1 room open now, none listed here"]
    for number, game in enumerate([{}, {"game": "ada/my_game@2"}, {"game": "x", "title": "Its own title"}]):
        skip_ahead(1)
        done(sqlite_site.host(f"B00{number}").announce(summary=SUMMARY | game))
    sqlite_site.enter("Ada")
    assert titles(sqlite_site, "/") == ["Its own title", "ada/my_game@2", "tictactoe"]
    assert figures() == ["4 rooms open now, 3 listed here · 1 player logged in"]
    unchanged = {"If-None-Match": sqlite_site.fetch("GET", "/live").headers["ETag"]}
    assert sqlite_site.fetch("GET", "/live", unchanged).status_code == 304


def test_bundled_and_published_games_are_searched_together_and_paged(site, monkeypatch):
    ada = site.register("Ada")
    done(ada.publish("four", title="Four"))
    done(ada.publish("stones", "# The first", title="Stones", description="Connect four of them."))
    done(ada.publish("stones", "# The second", title="Stones", description="Connect four of them."))
    assert titles(site, "/games?q=connect+four") == ["Connect four", "Stones"]
    assert titles(site, "/games?q=four")[:2] == ["Four", "Connect four"]
    assert titles(site, "/games/ada") == titles(site, "/games?q=ada")
    assert titles(site, "/games/connect_four") == ["Connect four"]
    for path in ("/games/ada/stones@1", "/games/ada/stones/1/"):
        assert shown(site, path, "# The (\\w+)") == ["first"]

    everything = {words: titles(site, f"/games/?q={words}") for words in ("", "four")}
    assert len(everything[""]) == len(list(games.BUNDLED.glob("[!_]*.py"))) + 2
    monkeypatch.setattr(games, "PAGE_GAMES", 2)
    for words, expected in everything.items():
        paged, following = [], [f"/games?q={words}"]
        while following:
            paged += titles(site, following[0])
            following = shown(site, following[0], 'rel="next" href="(.*?)"')
        assert paged == expected
    assert titles(site, "/games?page=99999999999999999999") == []


@pytest.mark.parametrize(
    ("words", "title"),
    [("connect 4", "Connect four"), ("trivia", "Quiz"), ("card game", "Crazy eights"), ("party", "Werewolf")],
)
def test_a_bundled_game_is_found_by_what_people_call_it(sqlite_site, words, title):
    assert title in titles(sqlite_site, f"/games?q={words}")


def test_the_command_for_a_game_whose_name_ends_in_py_names_no_file(sqlite_site, tmp_path):
    done(sqlite_site.register("Ada").publish("duel"))
    with sqlite_site.services.stores.lasting.write() as connection:
        # An earlier release took such names.
        connection.execute(update(schema.games).values(key="duel.py", name="duel.py"))
        connection.execute(update(schema.releases).values(game="duel.py"))
    [reference] = shown(sqlite_site, "/games/ada/duel.py", r"peer host (\S+)")
    assert Library(tmp_path).catalogue_name(reference) == CatalogueName("Ada", "duel.py", 1)


@pytest.mark.parametrize(
    ("setting", "installed"),
    [
        ("", None),
        ("https://example.org/peerlobby.whl", "https://example.org/peerlobby.whl"),
        ("git+https://github.com/ada/lobby.git", "https://github.com/ada/lobby/archive/HEAD.zip"),
        ("git+https://github.com/ada/lobby@v1.1", "https://github.com/ada/lobby/archive/v1.1.zip"),
        ("git+https://example.org/lobby", "git+https://example.org/lobby"),
    ],
)
def test_the_install_step_can_be_pasted_or_is_not_offered_as_a_command(
    start, monkeypatch, setting, installed
):
    monkeypatch.setenv("MATCHMAKER_INSTALL_URL", setting)
    site = start(install_url=DirectoryConfig.from_environment().install_url)
    assert shown(site, "/", r'"command"><code>uv tool install .*? "(.*?)"</code>') == [installed] * bool(
        installed
    )
    assert bool(shown(site, "/", "This needs Git")) == (installed or "").startswith("git+")


def test_a_page_that_is_not_there_says_so_in_html(sqlite_site):
    for path in ("/games/<b>/x", "/games/a/b/99999999999999999999", "/play/nothing.js", "/nothing"):
        response = sqlite_site.fetch("GET", path)
        assert (response.status_code, response.mimetype) == (404, "text/html")
        assert "<b>" not in response.text


def test_a_forged_host_never_reaches_a_command_or_the_policy(sqlite_site):
    forged = {"Host": "x$(reboot); script-src *"}
    assert "$(" not in sqlite_site.fetch("GET", "/", forged).text
    assert "*" not in sqlite_site.fetch("GET", "/j/K7MQ", forged).headers["Content-Security-Policy"]
