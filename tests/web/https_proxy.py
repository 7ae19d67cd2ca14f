"""Ends TLS at ADDRESS:443, passes each connection to port 80, and keeps its bytes in FOLDER."""

import asyncio
import ssl
import sys
from contextlib import closing, suppress
from itertools import count
from pathlib import Path


async def serve(address, folder):
    numbers = count()

    async def copy(reader, writer, path):
        with path.open("wb", buffering=0) as kept, closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                kept.write(data)
                writer.write(data)
                await writer.drain()

    async def forward(reader, writer):
        with closing(writer), suppress(OSError):
            answers, requests = await asyncio.open_connection("127.0.0.1", 80)
            name = folder / str(next(numbers))
            down, up = name.with_suffix(".down"), name.with_suffix(".up")
            await asyncio.gather(copy(answers, writer, down), copy(reader, requests, up))

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    server = await asyncio.start_server(forward, address, 443, ssl=context)
    print("ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], Path(sys.argv[2])))
