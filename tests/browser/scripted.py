"""The real page under its real policy, with a test in the place of its connection."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from matchmaker import static
from tests.browser.phone import Phone

CONNECTION = b"""
import { checked } from "./events.js";
export function connect(onEvent) {
  window.sent = [];
  window.tell = (event) => onEvent({ ...event, ...checked(event) });
  return { send: (command) => sent.push(command) };
}"""
LOAD_THE_REST = """Promise.all(["room", "host"].map((name) =>
  import(new URL(`draw/${name}.js`, document.scripts[0].src)))).then(() => {})"""
TELL = "events => { events.forEach(tell); return new Promise(requestAnimationFrame); }"


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/play/") if self.path.startswith("/play/") else static.INDEX
        body, headers = static.play().answer(name, takes_gzip=False)
        self.send_response(200)
        for header in (headers | static.guards()).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(CONNECTION if name.endswith("net/index.js") else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/j/K7MQ#4XPD"
        server.shutdown()


class Scripted(Phone):
    def open(self, link, *events):
        self.page.goto("about:blank")
        self.page.goto(link)
        self.page.wait_for_function("() => document.styleSheets.length === 3")
        self.page.evaluate(LOAD_THE_REST)
        return self.tell(*events)

    def restart(self, *events):
        """Quicker than opening the page again."""
        if events[0]["event"] == "entrance":
            return self.open(self.page.url, *events)
        return self.tell({"event": "left", "reason": "left"}).tell(*events)

    def tell(self, *events):
        self.page.evaluate(TELL, list(events))
        return self

    def sent(self):
        """The commands since the last call."""
        return self.page.evaluate("sent.splice(0)")
