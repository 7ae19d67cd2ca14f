"""A STUN server of the tests' own: `python stun.py ADDRESS PORT`, or `serve` in an event loop."""

import asyncio
import sys

from aioice import stun


class StunServer(asyncio.DatagramProtocol):
    def __init__(self):
        self.askers = []

    def connection_made(self, transport):
        self.transport = transport
        self.address = transport.get_extra_info("sockname")

    def datagram_received(self, data, asker):
        self.askers.append(asker)
        request = stun.parse_message(data)
        answer = stun.Message(stun.Method.BINDING, stun.Class.RESPONSE, request.transaction_id)
        answer.attributes["XOR-MAPPED-ADDRESS"] = asker
        self.transport.sendto(bytes(answer), asker)


async def serve(host="127.0.0.1", port=0):
    _, server = await asyncio.get_running_loop().create_datagram_endpoint(StunServer, (host, int(port)))
    return server


async def main():
    await serve(*sys.argv[1:])
    print("ready", flush=True)
    await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main())
