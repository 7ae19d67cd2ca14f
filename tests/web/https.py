"""HTTPS in front of the lab's directory, as a platform gives it, keeping all that the directory can read."""

import subprocess
import sys
from pathlib import Path

from wsproto.connection import CLIENT, SERVER, Connection
from wsproto.events import BytesMessage

from tests.browser.phone import chromium
from tests.support import require_program

ADDRESS = "11.0.0.2"


def browser_in(lab, node):
    return chromium(lab.folder, ["env", *map("=".join, lab._env.items()), *lab._prefix(node)])


class HttpsFront:
    """Give peers `env`, and a browser `ignore_https_errors`."""

    url = f"https://{ADDRESS}"

    def __init__(self, lab):
        self._folder = lab.folder / "https"
        self._folder.mkdir()
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={ADDRESS}"
        files = f"-addext subjectAltName=IP:{ADDRESS} -keyout key.pem -out certificate.pem"
        command = [require_program("openssl"), *request.split(), *files.split()]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
        certificate = str(self._folder / "certificate.pem")
        self.env = {"SSL_CERT_FILE": certificate, "REQUESTS_CA_BUNDLE": certificate}
        proxy = Path(__file__).with_name("https_proxy.py")
        front = lab.start("srv", sys.executable, proxy, ADDRESS, self._folder, stdout=subprocess.PIPE)
        assert front.stdout.readline() == b"ready\n"

    def bytes_sent(self):
        return sum(path.stat().st_size for path in self._folder.glob("*.down"))

    def capture(self):
        """The HTTP of the API, and what went through the relay with the WebSockets' masks taken off."""
        http = relayed = b""
        for upward in self._folder.glob("*.up"):
            sent, answered = upward.read_bytes(), upward.with_suffix(".down").read_bytes()
            if not answered.startswith(b"HTTP/1.1 101"):
                http += sent + answered
                continue
            for role, stream in ((SERVER, sent), (CLIENT, answered)):
                head, _, frames = stream.partition(b"\r\n\r\n")
                http += head
                end = Connection(role, trailing_data=frames)
                relayed += b"".join(event.data for event in end.events() if isinstance(event, BytesMessage))
        return http, relayed
