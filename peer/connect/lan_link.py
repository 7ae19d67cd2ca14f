"""Tells a link to a host's own page from a link to a directory. They look alike, so the site is asked."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from matchmaker import contract
from peer.directory.client import HttpRequest
from peer.net.addresses import Endpoint, is_address
from peer.net.interfaces import path_to
from peer.network import PageListing

LOOK_UP_SECONDS = 2.0
MAX_REPLY_BYTES = 4096


async def resolve_lan_link(site: str, locator: str, interface: str | None) -> Endpoint | None:
    """Where the host takes peers, or None if the site is not a host's page."""
    with suppress(OSError, ValueError, RecursionError):
        if page := _lan_endpoint(site):
            return Endpoint(page.host, (await _look_up(page, locator, interface)).port)
    return None


def _lan_endpoint(site: str) -> Endpoint | None:
    url = urlsplit(site)
    host = url.hostname or ""
    if url.scheme == "http" and url.port and not url.path and is_address(host) and path_to(host) == "lan":
        return Endpoint(host, url.port)
    return None


async def _look_up(page: Endpoint, locator: str, interface: str | None) -> PageListing:
    from peer.directory.http import RequestsClient

    url = f"http://{page}{contract.API}/rooms/{locator}"
    request = HttpRequest("GET", url, {}, None, LOOK_UP_SECONDS, MAX_REPLY_BYTES)
    async with asyncio.timeout(LOOK_UP_SECONDS):
        reply = await RequestsClient(use_proxy=False, interface=interface).send(request)
    return msgspec.json.decode(reply.body, type=PageListing)
