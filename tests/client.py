"""A second client of the peer protocol, written from `docs/` and sharing no code with `peer`."""

import hashlib
import hmac
import json
import socket
import ssl
from base64 import b64decode, b64encode

from spake2 import SPAKE2_A


def insecure_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


class Client:
    def __init__(self, address, code):
        host, _, port = address.rpartition(":")
        self.sock = insecure_context().wrap_socket(socket.create_connection((host, int(port)), timeout=30))
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.prove(code, self.sock.getpeercert(binary_form=True))

    def prove(self, code, hosts_key):
        self.heard = self._unread = b""
        fingerprint = hashlib.sha256(hosts_key).hexdigest()
        spake = SPAKE2_A(
            code.partition("-")[2].encode(), idA=b"code", idB=f"peerlobby:{fingerprint}".encode()
        )
        self.send(protocol=2, share=b64encode(spake.start()).decode())
        key = spake.finish(b64decode(self.receive()["share"]))
        self.send(proof=b64encode(hmac.digest(key, b"guest", "sha256")).decode())
        assert b64decode(self.receive()["proof"]) == hmac.digest(key, b"host", "sha256")

    def send(self, **message):
        self.sock.sendall(json.dumps(message, separators=(",", ":")).encode() + b"\n")

    def receive(self):
        while b"\n" not in self._unread:
            data = self.sock.recv(65536)
            assert data, "the host hung up"
            self._unread += data
            self.heard += data
        line, _, self._unread = self._unread.partition(b"\n")
        message = json.loads(line)
        if "ping" in message:
            self.send(pong=message["ping"])
        return message

    def until(self, *kinds):
        while (message := self.receive()).get("event") not in kinds:
            pass
        return message
