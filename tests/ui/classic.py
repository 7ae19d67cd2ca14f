"""A stand-in for the classic tic-tac-toe client, as strict as the real one."""

import asyncio
import hashlib
import json


class Classic:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    def send(self, action, **keys):
        self.writer.write(json.dumps({"action": action, **keys}).encode())

    async def hear(self):
        """One read of 1024 bytes must be exactly one object."""
        message = json.loads(await asyncio.wait_for(self.reader.read(1024), 60))
        assert "action" in message or "status" in message
        return message

    async def ask(self, action, **keys):
        self.send(action, **keys)
        return await self.hear()

    async def account(self, action, name, password="secret"):
        return await self.ask(action, username=name, password=hashlib.sha256(password.encode()).hexdigest())

    async def sign_up(self, name):
        assert await self.account("register", name) == success("User registered successfully.")
        assert await self.account("login", name) == {"status": "success", "username": name}
        return self


def success(message):
    return {"status": "success", "message": message}


def error(message):
    return {"status": "error", "message": message}
