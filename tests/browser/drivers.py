"""Debian's Firefox and WebKitGTK, which Playwright cannot drive. Both take WebDriver's commands."""

import http.client
import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.support import require_program, wait_until

PORT = 2828
"""Fixed, since each runs in a network of its own."""
ENTER = "\ue007"
FIREFOX_PREFERENCES = {"ui.prefersReducedMotion": 1, "layout.frame_rate": 10}
"""With no graphics card, Firefox would spend much of its time on painting."""


class Driver:
    """Subclasses carry a command, named as WebDriver's route and as Marionette's."""

    def open(self, url):
        self.command("url", "Navigate", url=url)

    def reload(self):
        self.command("refresh", "Refresh")

    def evaluate(self, expression):
        return self.command("execute/sync", "ExecuteScript", script=f"return {expression}", args=[])

    def find(self, xpath):
        found = wait_until(lambda: self.command("elements", "FindElements", using="xpath", value=xpath), 120)
        [element] = found[0].values()
        return element

    def click(self, xpath):
        element = self.find(xpath)
        # A new question takes no taps at first, and WebDriver does not wait for that as Playwright does.
        wait_until(lambda: self.evaluate("!document.querySelector('.settling')"))
        self.command(f"element/{element}/click", "ElementClick", id=element)

    def type(self, xpath, text):
        element = self.find(xpath)
        self.command(f"element/{element}/value", "ElementSendKeys", id=element, text=text + ENTER)


class Marionette(Driver):
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._read()
        self.command("", "NewSession", acceptInsecureCerts=True)  # The lab signs its own.

    def command(self, _route, name, **parameters):
        body = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


class WebDriver(Driver):
    def __init__(self, connect):
        self._connect, self._session = connect, ""
        self._session = self.command("", "", capabilities={})["sessionId"]

    def command(self, route, _name, **parameters):
        client = http.client.HTTPConnection("127.0.0.1", PORT)
        with self._connect() as client.sock:
            client.request("POST", f"/session/{self._session}/{route}".rstrip("/"), json.dumps(parameters))
            response = client.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value


@contextmanager
def running(home, folder, *command):
    """Yields a way to connect to the program, and ends all its processes."""

    def connect():
        with suppress(ConnectionRefusedError):
            return home.call(socket.create_connection, ("127.0.0.1", PORT), 60)

    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*home.prefix, *command], env=environment, start_new_session=True, **quiet
    ) as process:
        try:
            yield lambda: wait_until(connect, 60)
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(home, folder):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_PREFERENCES.items())
    (folder / "user.js").write_text("".join(lines))
    command = require_program("firefox-esr"), "--headless", "--marionette", "--profile", folder
    with running(home, folder, *command) as connect, connect() as connection:
        yield Marionette(connection)


@contextmanager
def webkit(home, folder):
    # WebKit reserves 4.5 GB that it never touches, even with these two off, so its cap is higher.
    capped = "prlimit", f"--data={6 << 30}:", "env", "GIGACAGE_ENABLED=0", "JSC_useJIT=0"
    command = require_program("xvfb-run"), "-a", require_program("WebKitWebDriver"), f"--port={PORT}"
    with running(home, folder, *capped, *command) as connect:
        yield WebDriver(connect)
