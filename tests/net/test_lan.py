import asyncio
import gc
import random
import secrets
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from zeroconf import DNSOutgoing, DNSText, RecordUpdate, ServiceInfo, current_time_millis
from zeroconf.asyncio import AsyncZeroconf

from peer.net import mdns
from peer.net.addresses import Endpoint
from peer.net.interfaces import MAX_ADDRESSES
from peer.net.mdns import MAX_RECORD_BYTES, MAX_RECORDS, MAX_VALUE_BYTES, Announcer, MdnsBrowser, read_record
from tests.support import eventually

HEADER = {"name": "Ann", "fingerprint": "0" * 64, "addresses": "127.0.0.1", "port": "9", "revision": "0"}
SERVICE = mdns.service("user")


def text(**changes):
    return ServiceInfo(SERVICE, SERVICE, properties=HEADER | changes).text


def txt(instance, content, ttl=60):
    return DNSText(f"{instance}.{SERVICE}", 16, 1, ttl, content)


def hear(browser, *records):
    browser.async_update_records(None, current_time_millis(), [RecordUpdate(each, None) for each in records])


@pytest.fixture
async def browser():
    browser = MdnsBrowser("user", "127.0.0.1", lambda: None)
    yield browser
    await browser.close()


@pytest.fixture
async def deaf_browser():
    """Hears only what it is handed."""
    browser = MdnsBrowser("user", "127.0.0.1", lambda: None)
    await browser.close()
    yield browser
    await browser.close()


async def test_a_record_comes_changes_and_goes(browser):
    fingerprint, name = secrets.token_hex(32), "Zoë. 李=\\"
    announcer = Announcer("user", "127.0.0.1", 4000, fingerprint)

    def ours(browser):
        return [record for record in browser.records if record.fingerprint == fingerprint]

    announcer.announce(name, {"state": "idle"})
    [record] = await eventually(lambda: ours(browser))
    assert record == mdns.MdnsRecord(name, fingerprint, (Endpoint("127.0.0.1", 4000),), {"state": "idle"})

    announcer.announce(name, {"state": "é" * MAX_VALUE_BYTES})
    await eventually(lambda: ours(browser)[0].properties == {"state": "é" * (MAX_VALUE_BYTES // 2)})
    latecomer = MdnsBrowser("user", "127.0.0.1", lambda: None)
    await eventually(lambda: ours(latecomer) == ours(browser))
    await latecomer.close()

    await announcer.close()
    await eventually(lambda: not ours(browser))


async def test_a_live_peers_record_is_renewed(browser, monkeypatch):
    monkeypatch.setattr(mdns, "HEARTBEAT_SECONDS", 0.05)
    announcer = Announcer("user", "127.0.0.1", 4000, "0" * 64)
    announcer.announce(name := secrets.token_hex(8), {})
    heard = browser._heard.values()
    await eventually(
        lambda: any(each.revision > 2 and each.record and each.record.name == name for each in heard)
    )
    await announcer.close()


async def test_a_crashed_peers_record_expires(deaf_browser, monkeypatch):
    monkeypatch.setattr(mdns, "LIFETIME_SECONDS", 0.05)
    hear(deaf_browser, txt("a", text()))
    assert deaf_browser.records
    await eventually(lambda: not deaf_browser.records)


async def test_a_late_answer_undoes_neither_a_change_nor_a_goodbye(deaf_browser):
    old, new = text(), text(name="Bob", revision="1")
    hear(deaf_browser, txt("a", new), txt("a", old), txt("a", old, ttl=0))
    assert [record.name for record in deaf_browser.records] == ["Bob"]
    hear(deaf_browser, txt("a", new, ttl=0), txt("a", new))
    assert deaf_browser.records == []


async def test_a_flood_of_records_keeps_only_the_newest(deaf_browser):
    hear(deaf_browser, *(txt(n, text(name=str(n))) for n in range(MAX_RECORDS)))
    assert deaf_browser.records[0].name == "0"
    hear(deaf_browser, *(txt(n, text(name=str(n))) for n in range(MAX_RECORDS, 10 * MAX_RECORDS)))
    assert [int(record.name) for record in deaf_browser.records] == [
        *range(9 * MAX_RECORDS, 10 * MAX_RECORDS)
    ]


def test_a_record_leads_to_few_addresses_and_never_to_the_internet():
    _, record = read_record("user", text(addresses="11.0.0.1," + ",".join(f"10.0.0.{n}" for n in range(9))))
    assert [each.host for each in record.endpoints] == [f"10.0.0.{n}" for n in range(MAX_ADDRESSES - 1)]


def test_a_record_has_a_largest_size():
    longest = text().ljust(MAX_RECORD_BYTES, b"\0")
    assert read_record("user", longest)[1].name == "Ann"
    with pytest.raises(ValueError, match="too long"):
        read_record("user", longest + b"\0")


@given(st.dictionaries(st.sampled_from([*HEADER, "state"]), st.binary(max_size=50) | st.none()), st.binary())
def test_any_record_is_read_or_refused(changes, tail):
    with suppress(ValueError):
        _, record = read_record("user", text(**changes) + tail)
        assert len(record.fingerprint) == 64
        assert all(0 < each.port < 65536 for each in record.endpoints)


async def test_malformed_records_on_the_wire_leave_a_browser_working(browser):
    chance, name = random.Random(0), secrets.token_hex(8)
    errors = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
    async with AsyncZeroconf(["127.0.0.1"]) as sender:
        await sender.zeroconf.async_wait_for_start()
        # Without a valid port, none of these can show up in the lobby of a test that runs beside this one.
        contents = [text(port="x") + chance.randbytes(chance.randrange(300)) for _ in range(60)]
        for content in [*contents, *(chance.randbytes(80) for _ in range(60))]:
            packet = DNSOutgoing(0x8400)
            packet.add_answer_at_time(txt(name, content), 0)
            sender.zeroconf.async_send(packet)
            await asyncio.sleep(0)
    announcer = Announcer("user", "127.0.0.1", 4000, "0" * 64)
    announcer.announce(name, {})
    await eventually(lambda: name in [record.name for record in browser.records])
    await announcer.close()
    assert errors == []


async def test_closing_at_any_moment_is_prompt_and_leaves_no_socket_open(caplog):
    def open_files():
        return set(Path("/proc/self/fd").iterdir())

    async def close_after(turns):
        announcer = Announcer("user", "127.0.0.1", 4000, "0" * 64)
        browser = MdnsBrowser("user", "127.0.0.1", lambda: None)
        announcer.announce(name := secrets.token_hex(8), {})
        for _ in range(turns):
            await asyncio.sleep(0)
        announcer.announce(name, {"state": "idle"})
        await asyncio.gather(announcer.close(), browser.close())

    before = open_files()
    async with asyncio.timeout(10):
        await asyncio.gather(*map(close_after, range(30)))
    await eventually(lambda: len(open_files()) <= len(before), timeout=2)
    gc.collect()
    assert not [record for record in caplog.records if record.name == "asyncio"]
