"""Runs one instance: a single gevent process, under gunicorn where there is one."""

import ipaddress
import logging
import os
import re
import signal
import socket
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import gevent
import ifaddr
from flask import Flask
from gevent import pywsgi

from matchmaker.api.relay import SOCKET
from matchmaker.errors import SetupError

if sys.platform != "win32":
    import resource

    from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped]
    from gunicorn.arbiter import Arbiter  # type: ignore[import-untyped]

MAX_CONNECTIONS = 20_000
BACKLOG = 2048
TURN_SECONDS = 10
"""gevent serves woken polls for up to this long before it reads new requests. An answer costs a fraction of
the next poll, so a crowd hears a message far sooner if all are answered first."""
KEEP_ALIVE_SECONDS = 120
"""This is longer than platforms' proxies keep idle connections, so they never reuse one that is closing."""
EXIT_SECONDS = 5
"""A worker that has not exited by then is killed."""


def hide_links(record: logging.LogRecord) -> bool:
    """The servers' logs quote bad requests, and a mangled link has its secret in the path."""
    record.msg, record.args = re.sub(r"(?i)/j/.*", "/j/…", record.getMessage()), ()
    return True


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot listen on {host}, port {port}: {error}. Try --host or --port.") from error


def urls(listener: socket.socket) -> list[str]:
    """List where the listener can be reached, the most widely useful first."""
    host, port = listener.getsockname()[:2]
    hosts = [host]
    if ipaddress.ip_address(host).is_unspecified:
        found = [
            each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)
        ]
        hosts = [each for each in found if not each.startswith(("127.", "169.254."))] or ["127.0.0.1"]
    return [f"http://[{each}]:{port}" if ":" in each else f"http://{each}:{port}" for each in hosts]


def lan_url(listener: socket.socket) -> str | None:
    first = urls(listener)[0]
    return None if ipaddress.ip_address(urlsplit(first).hostname or "").is_loopback else first


def loopback_url(listener: socket.socket) -> str | None:
    host, port = listener.getsockname()[:2]
    return f"http://localhost:{port}" if host in ("0.0.0.0", "::", "127.0.0.1", "::1") else None


def run(app: Flask, listener: socket.socket) -> None:
    gevent.setswitchinterval(TURN_SECONDS)
    if sys.platform == "win32":
        run_under_gevent(app, listener)
    else:
        run_under_gunicorn(app, listener)


def run_under_gevent(app: Flask, listener: socket.socket) -> None:
    class Handler(pywsgi.WSGIHandler):
        def get_environ(self) -> dict[str, Any]:
            return {**super().get_environ(), SOCKET: self.socket}

    faults = logging.getLogger("gevent")
    faults.addFilter(hide_links)
    faults.setLevel(logging.INFO)
    server = pywsgi.WSGIServer(
        listener, app, spawn=MAX_CONNECTIONS, log=None, error_log=faults, handler_class=Handler
    )
    server.serve_forever()


def run_under_gunicorn(app: Flask, listener: socket.socket) -> None:
    # The usual limit on open files would be the limit on players.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + 100 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError):  # macOS has a ceiling that it does not report.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))

    # A platform's GUNICORN_CMD_ARGS and WEB_CONCURRENCY are not read: the relay needs exactly one worker.
    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": 1,
        "worker_class": "gevent",
        "worker_connections": MAX_CONNECTIONS,
        "backlog": BACKLOG,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": EXIT_SECONDS,
        "loglevel": "warning",
        "control_socket_disable": True,
        # Stop at once: parked polls would not finish, and peers repeat whatever is cut off.
        "post_worker_init": lambda worker: gevent.signal_handler(signal.SIGTERM, worker.handle_quit, 0, None),
        # Python would spend seconds on taking each of those polls apart, and has nothing left to write.
        "worker_int": lambda worker: os._exit(0),
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    logging.getLogger("gunicorn.error").addFilter(hide_links)
    # To gunicorn a hang-up means reload, which would outlive a closed terminal and keep the port.
    Arbiter.SIGNALS.remove(signal.SIGHUP)
    Application().run()
