"""What differs between systems. These are meant to run on Windows too."""

import asyncio
import gc
import socket
import struct

from peer.net.addresses import Endpoint
from peer.net.sockets import accept, bind, connect, ignore_resets, port_of
from tests.net.doors import call


async def test_an_ipv6_address_is_dialled():
    with bind("::1", 0) as listening:
        ours = await connect(Endpoint("::1", port_of(listening)), None)
        theirs, caller = await accept(listening)
    with ours.sock, theirs.sock:
        assert (ours.path, caller) == ("lan", "::1")


async def test_a_listener_may_close_just_as_a_caller_arrives(listener, caplog):
    await asyncio.sleep(0.01)
    with socket.create_connection(listener.endpoint):
        await asyncio.sleep(0)
        await listener.close()
    assert not [record for record in caplog.records if record.name == "asyncio"]


async def test_a_reset_is_quiet_and_any_other_fault_is_not(listener, door, caplog):
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(ignore_resets)
    guest, host = await call(listener), await door.guest()
    sock = guest.stream.transport.get_extra_info("socket")
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    guest.stream.abort()
    assert await host.next() is None

    def _call_connection_lost():
        raise ConnectionResetError  # As the method of this name does on Windows, though not under Wine.

    def ours():
        raise ConnectionResetError

    for callback in (_call_connection_lost, ours):
        loop.call_soon(callback)
    await asyncio.sleep(0)
    gc.collect()
    [complaint] = [record for record in caplog.records if record.name == "asyncio"]
    assert "ours" in complaint.message
