"""Short ways to call a directory that runs in the test's own process."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from matchmaker.contract import API, key_hash
from tests.support import wait_until

PASSWORD = "correct horse"
SUMMARY = {"game": "tictactoe", "host": "Ada", "players": 1, "seats": 2, "phase": "waiting", "title": ""}


def refusal(response):
    assert response.status_code >= 400, response.text
    return response.json["code"]


def done(response):
    assert response.status_code in (200, 204), response.text
    return response.json if response.data else None


class Visitor:
    def __init__(self, app, address="11.0.0.1", bearer=None):
        self.app = app
        self.services = app.extensions["matchmaker"]
        self.address = address
        self.bearer = bearer
        self.cursor = ""

    def at(self, address):
        return Visitor(self.app, address, self.bearer)

    def fetch(self, method, path, headers=None, **options):
        headers = ({"Authorization": f"Bearer {self.bearer}"} if self.bearer else {}) | (headers or {})
        environ = {"REMOTE_ADDR": self.address}
        return self.app.test_client().open(
            path, method=method, headers=headers, environ_base=environ, **options
        )

    def __call__(self, line, body=None, **query):
        method, path = line.split(" ", 1)
        return self.fetch(method, API + path, json=body, query_string=query)

    def poll(self, path, **query):
        page = done(self(f"GET {path}", cursor=self.cursor, **query))
        self.cursor = page["cursor"]
        return page["events"]

    @contextmanager
    def parked(self, poll):
        """Yields the future of a poll that is already waiting."""
        before = self.services.hub.parked
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(poll)
            wait_until(lambda: self.services.hub.parked > before or future.done())
            assert not future.done(), future.result()
            yield future

    def host(self, locator="K7MQ"):
        return Host(self, locator)

    def register(self, name, password=PASSWORD):
        return Player(self, done(self("POST /accounts", {"name": name, "password": password})))

    def log_in(self, name, password=PASSWORD):
        return self("POST /sessions", {"name": name, "password": password})

    def enter(self, name):
        """A new player, online, who has read the snapshot."""
        player = self.register(name)
        player.news()
        return player


class Host(Visitor):
    def __init__(self, visitor, locator):
        super().__init__(visitor.app, visitor.address, secrets.token_urlsafe())
        self.locator = locator
        self.key_hash = key_hash(self.bearer)
        self.fingerprint = secrets.token_hex(32)

    def announce(self, **fields):
        return self(f"PUT /rooms/{self.locator}", {"fingerprint": self.fingerprint} | fields)

    def knocks(self, **query):
        return self.poll(f"/rooms/{self.locator}/feed", **query)


class Player(Visitor):
    def __init__(self, visitor, session):
        super().__init__(visitor.app, visitor.address, session["token"])
        self.name = session["name"]

    def news(self, **query):
        return self.poll("/lobby/feed", **query)

    def say(self, text, id=None):
        return self("POST /lobby/chat", {"id": id or secrets.token_hex(8), "text": text})

    def invite(self, name, id="first", lifetime=120, **fields):
        invitation = {
            "id": id,
            "to": name,
            "ticket": "t",
            "locator": "K7MQ",
            "game": "go",
            "lifetime": lifetime,
        }
        return self("POST /lobby/invitations", invitation | fields)

    def publish(self, name="duel", source="def play(table): ...\n", **fields):
        about = {"title": "A duel", "description": "", "min_players": 2, "max_players": 2}
        return self("POST /games", {"name": name, "source": source} | about | fields)
