"""A tab that hosts, in Chromium or Firefox. It is opened as a person would, and then driven like a peer."""

import json

import msgspec

from peer.protocol.state import decode_addition
from peer.session.saved import RoomFile
from tests.support import wait_until

START_MS = 120_000
"""A loaded machine takes long to start Pyodide."""

# This notes the page's channel to its player, and every line that the page takes from it.
OVERHEAR = """void (() => {
  const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
  window.heard = [];
  Object.defineProperty(MessageEvent.prototype, "data", {
    get() {
      const data = get.call(this);
      if (!ArrayBuffer.isView(data)) return data;
      window.toPlayer = this.target;
      window.heard.push(new TextDecoder().decode(data));
      return data;
    },
  });
})()"""
READ_ROOM = """new Promise((resolve) => {
  indexedDB.open("peerlobby.home").onsuccess = ({ target: { result: home } }) => {
    home.transaction("files").objectStore("files").getAll().onsuccess = ({ target: { result: files } }) =>
      resolve(new TextDecoder().decode(files.find(({ path }) => path.endsWith(".room")).bytes));
  };
})"""


class PlaywrightDriver:
    """Gives Playwright's page the methods of those in tests/browser/drivers.py."""

    def __init__(self, page):
        page.set_default_timeout(START_MS)
        self.open, self.evaluate, self.click, self.type = page.goto, page.evaluate, page.click, page.fill
        self.find, self.reload = page.wait_for_selector, page.reload


class HostingTab:
    def __init__(self, driver):
        self.driver = driver
        self._events = []

    def choose(self, title):
        self.driver.click(f"//button[.//*[. = '{title}']]")

    def open_room(self, *, television=False):
        """On a game's screen. Returns the room's link."""
        driver = self.driver
        driver.type("//label[contains(., 'Your name')]//input", "ann")
        self.overhear()
        if television:
            driver.click("//label[contains(., 'Television')]")
        driver.click("//button[. = 'Open the room']")
        driver.find("//*[@aria-label = 'Link']")
        [reach, *_] = wait_until(lambda: self.all("reach"), timeout=60)
        assert reach["relay"], reach
        return driver.evaluate("document.querySelector('[aria-label=Link]').value")

    def overhear(self):
        """This is needed again after each reload."""
        self.driver.evaluate(OVERHEAR)

    def send(self, action, **keys):
        line = json.dumps(json.dumps({"action": action, **keys}) + "\n")
        wait_until(lambda: self.driver.evaluate("'toPlayer' in window"), timeout=60)
        self.driver.evaluate(f"window.toPlayer.postMessage(new TextEncoder().encode({line}))")

    def all(self, event):
        self._events += map(json.loads, self.driver.evaluate("window.heard.splice(0).join('')").splitlines())
        return [each for each in self._events if each["event"] == event]

    def stored_room(self):
        """The room's state, as a reload at this moment would find it."""
        first, *additions = self.driver.evaluate(READ_ROOM).splitlines()
        state = msgspec.json.decode(first, type=RoomFile).state
        for line in additions:
            state.apply(decode_addition(line))
        return state
