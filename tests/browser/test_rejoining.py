"""The whole page in Chromium, against scripted hosts behind real entrances."""

import asyncio
import json
from contextlib import ExitStack, contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect

from peer.connect.ports import ReservedPorts
from peer.protocol.claims import SeatClaim, unlock_value
from tests.browser.phone import Phone
from tests.browser.scenes import chat, event, room
from tests.net.doors import SECRET
from tests.net.rooms import LOOPBACK, Host
from tests.support import wait_until

NAMING = "ab" * 16
TOKEN = "the-token"


class ScriptedHost(Host):
    """It seats whoever gets in, and keeps what they send."""

    def __init__(self, *welcome, token=TOKEN, **options):
        super().__init__(**options)
        self.passwords[SeatClaim("seat-1")] = TOKEN
        self.welcome, self.token, self.heard, self.proved = welcome or [room()], token, [], 0

    @property
    def link(self):
        return f"http://{self.way_in.page}/j/{self.locator}#{SECRET}"

    def admit(self, connection, claim):
        self.proved += 1
        connection.start(lambda line: self.receive(connection, json.loads(line)), lambda: None)

    def receive(self, connection, command):
        self.heard.append(command)
        if command["action"] == "enter":
            self.connection, code = connection, {"locator": self.locator, "secret": SECRET}
            seated = event("seated", seat="seat-1", token=self.token, you="Bob", code=code)
            self.send(seated, *self.welcome, event("done", action="enter"))

    def send(self, *messages):
        self.connection.send("".join(json.dumps(message) + "\n" for message in messages).encode())

    def sent(self, action):
        return [command for command in self.heard if command["action"] == action]


class YieldingHost(ScriptedHost):
    """It yields when it hears a line of chat, and from then on answers as a rival who never knew the seat."""

    def receive(self, connection, command):
        super().receive(connection, command)
        if command["action"] == "chat" and self.passwords.pop(SeatClaim("seat-1"), None):
            self.send(chat("Bob", command["text"]), event("moving", to=None))
            connection.close()
        elif command["action"] == "chat":
            self.send(chat("Ann", f"The winner heard {command['text']}"))


@pytest.fixture
def hosting():
    """Playwright has this thread's event loop, so the hosts get another."""
    loop = asyncio.new_event_loop()
    (thread := Thread(target=loop.run_forever)).start()

    @contextmanager
    def hosting(host):
        asyncio.run_coroutine_threadsafe(host.__aenter__(), loop).result()
        host.do = loop.call_soon_threadsafe
        try:
            yield host
        finally:
            asyncio.run_coroutine_threadsafe(host.__aexit__(), loop).result()
            if host.heard:
                asyncio.run_coroutine_threadsafe(host.connection.hang_up(), loop).result()

    yield hosting
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_a_page_whose_host_yielded_takes_a_new_seat_and_sends_its_chat_again(browser, hosting):
    with hosting(YieldingHost(room(away=["Cy"]))) as host, Phone(browser) as phone:
        phone.join(host.link, "Bob").type("Chat", "hello")
        phone.sees("The host is changing.")
        phone.sees("The winner heard hello")
        assert [enter["name"] for enter in host.sent("enter")] == ["Bob", "Bob"]


def test_a_lan_page_unlocks_the_heir_only_once_its_host_is_gone_and_leaves_its_token_behind(browser, hosting):
    reserved = ReservedPorts(LOOPBACK)
    address = event("heir_address", hosts=["127.0.0.1"], page_port=reserved.numbers.page, naming=NAMING)
    host = ScriptedHost(room(heir="Cy"), address)
    heir = ScriptedHost(token=None, listing=host.listing, reserved=reserved)
    heir.seal(NAMING, token=TOKEN)
    with Phone(browser) as phone, hosting(heir):
        with hosting(host):
            phone.join(host.link, "Bob")
            # The heir was only cut off, and hosts already. The page's own connection then drops.
            host.do(host.connection.close)
            wait_until(lambda: len(host.sent("enter")) == 2)
            phone.type("Chat", "never echoed")
            wait_until(lambda: host.sent("chat"))
            assert heir.proved == 0
        expect(phone.page).to_have_url(heir.link)
        wait_until(lambda: heir.sent("chat"))
        [enter], [line] = heir.sent("enter"), heir.sent("chat")
        assert (enter["unlock"], line["text"]) == (unlock_value(TOKEN, NAMING), "never echoed")
        assert {each["device"] for each in host.sent("enter")} == {enter["device"]}
        assert TOKEN not in phone.page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.parametrize("successor_is_up", [True, False])
def test_a_lan_page_whose_own_site_has_become_a_sealed_heir_looks_for_the_host_before_it_unlocks(
    browser, hosting, successor_is_up
):
    reserved = ReservedPorts(LOOPBACK)
    address = event("heir_address", hosts=["127.0.0.1"], page_port=reserved.numbers.page, naming=NAMING)
    former = ScriptedHost(room(heir="Cy"), address)
    successor = ScriptedHost(listing=former.listing, reserved=reserved)
    successor.seal(NAMING, token=TOKEN)
    with Phone(browser) as phone, hosting(former), ExitStack() as stack:
        phone.join(former.link, "Bob")
        stack.enter_context(hosting(successor))
        if not successor_is_up:
            stack.close()
        former.seal("cd" * 16, token=TOKEN)
        former.do(former.connection.close)
        wait_until(lambda: successor.sent("enter") or len(former.sent("enter")) == 2)
        unlocked = [enter.get("unlock") for enter in former.sent("enter")[1:]]
        assert unlocked == ([] if successor_is_up else [unlock_value(TOKEN, "cd" * 16)])


@pytest.mark.parametrize("how", ["Join", "Watch"])
def test_a_page_waits_out_a_pause_and_only_one_who_chose_to_watch_says_so_after_a_reload(
    browser, hosting, how
):
    watching = room(players=["Ann"], watchers=["Bob"])
    with Phone(browser) as phone:
        with hosting(ScriptedHost(watching)) as host:
            phone.join(host.link, "Bob", how)
            host.do(host.send, event("paused"))
        phone.sees("Ann has paused the room")
        with hosting(ScriptedHost(watching, listing=host.listing, preferred=host.way_in.ports)) as resumed:
            wait_until(lambda: resumed.sent("enter"))
            resumed.do(resumed.send, event("left", reason="closed"))
            expect(phone.button("Leave")).to_have_count(0)
            phone.page.reload()
            wait_until(lambda: len(resumed.sent("enter")) == 2)
            assert resumed.sent("enter")[-1]["watch"] == (how == "Watch")


def test_a_lan_page_that_knows_of_no_heir_says_to_ask_for_the_new_link(browser, hosting):
    with Phone(browser) as phone:
        phone.page.clock.install()
        with hosting(ScriptedHost()) as host:
            phone.join(host.link, "Bob")
        phone.sees("Reconnecting")
        phone.page.clock.fast_forward(20 * 60_000)
        phone.sees("ask them for the new link")
        phone.page.clock.fast_forward(11 * 60_000)
        phone.sees("The host did not come back")


def test_whoever_takes_a_guess_and_asks_for_another_gets_only_three(browser, hosting):
    def take_guess(claim):
        host.wrong.append(claim)
        raise ConnectionResetError

    with hosting(ScriptedHost()) as host, Phone(browser) as phone:
        host.wrong_password = take_guess
        phone.page.goto(host.link[:-4] + "0000")
        phone.type("Your name", "Bob")
        phone.sees("The host does not answer")
        assert len(host.wrong) == 3
