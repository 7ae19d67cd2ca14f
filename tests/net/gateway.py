"""A small UPnP gateway on loopback for the real miniupnpc to talk to, with the faults of real routers."""

import re
import secrets
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SSDP = "239.255.255.250", 1900
CONNECTION = "urn:schemas-upnp-org:service:WANIPConnection:1"
COMMON = "urn:schemas-upnp-org:service:WANCommonInterfaceConfig:1"
SCREEN = "urn:schemas-upnp-org:service:RenderingControl:1"


def new_interface():
    """A device answers one loopback address only, so tests that run side by side never meet."""
    return f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(250)}.{2 + secrets.randbelow(250)}"


class Rule(NamedTuple):
    client: str
    port: int
    description: str = "Peerlobby"
    lease: int = 0


class Fault(Exception):
    pass


class Device:
    """Answers every search at once, and describes itself as a television."""

    services = (SCREEN,)
    delay = 0

    def __init__(self, interface):
        self.interface = interface
        self.awake = threading.Event()
        self.awake.set()
        self._http = self._serve()
        self._ssdp = socket.socket(type=socket.SOCK_DGRAM)
        self._ssdp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        self._ssdp.bind(SSDP)
        group = socket.inet_aton(SSDP[0]) + socket.inet_aton("127.0.0.1")
        self._ssdp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
        self._ssdp.settimeout(0.2)
        threading.Thread(target=self._answer_searches, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._ssdp.close()
        self._stop_serving()

    def act(self, action, arguments):
        raise Fault(401)

    def _serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.device = self
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server

    def _stop_serving(self):
        self._http.shutdown()
        self._http.server_close()

    def _answer_searches(self):
        while self._ssdp.fileno() != -1:
            with suppress(OSError):
                search, asker = self._ssdp.recvfrom(2000)
                if asker[0] == self.interface:
                    target = re.search(r"ST: (\S+)", search.decode())[1]
                    answer = (
                        f"HTTP/1.1 200 OK\r\nST: {target}\r\nUSN: uuid:{id(self)}\r\n"
                        f"LOCATION: http://127.0.0.1:{self._http.server_port}/root.xml\r\n\r\n"
                    )
                    threading.Timer(self.delay, self._ssdp.sendto, [answer.encode(), asker]).start()


class Gateway(Device):
    """Like the laxest of routers, it lets anyone overwrite or delete any rule."""

    services = COMMON, CONNECTION
    delay = 0.1

    def __init__(self, interface):
        self.reset()
        super().__init__(interface)

    def reset(self):
        self.rules = {}
        self.outside = "11.0.0.7"
        self.status = "Connected"
        self.refusal = lambda port, rule: None
        """The error number to give for a new rule, if any."""
        self.shows_rules = True
        self.asked = []
        self.deleted = []

    def reboot(self, outside):
        self._stop_serving()
        self.rules, self.outside = {}, outside
        self._http = self._serve()

    def act(self, action, arguments):
        port = int(arguments.get("ExternalPort", 0))
        match action:
            case "GetExternalIPAddress":
                return {"ExternalIPAddress": self.outside}
            case "GetStatusInfo":
                return {"ConnectionStatus": self.status, "LastConnectionError": "ERROR_NONE", "Uptime": 1}
            case "AddPortMapping":
                rule = Rule(
                    arguments["InternalClient"],
                    int(arguments["InternalPort"]),
                    arguments["PortMappingDescription"],
                    int(arguments["LeaseDuration"]),
                )
                self.asked.append(rule)
                if error := self.refusal(port, rule):
                    raise Fault(error)
                self.rules[port] = rule
                return {}
            case "DeletePortMapping" if port in self.rules:
                self.deleted.append(self.rules.pop(port))
                return {}
            case "GetSpecificPortMappingEntry" if port in self.rules and self.shows_rules:
                return self._entry(port)
            case "GetGenericPortMappingEntry" if int(arguments["PortMappingIndex"]) < len(self.rules):
                return self._entry(list(self.rules)[int(arguments["PortMappingIndex"])])
        raise Fault(714)

    def _entry(self, port):
        names = "InternalClient", "InternalPort", "PortMappingDescription", "LeaseDuration"
        return dict(zip(names, self.rules[port], strict=True), ExternalPort=port, Protocol="TCP", Enabled=1)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services = "".join(
            f"<service><serviceType>{service}</serviceType><controlURL>/control</controlURL></service>"
            for service in self.server.device.services
        )
        self._reply(200, f"<root><device><serviceList>{services}</serviceList></device></root>")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        action = self.headers["SOAPAction"].strip('"').split("#")[1]
        self.server.device.awake.wait()
        try:
            results = self.server.device.act(action, dict(re.findall(r"<New(\w+)>([^<]*)<", body)))
        except Fault as fault:
            self._reply(500, f"<Fault><errorCode>{fault}</errorCode></Fault>")
        else:
            fields = "".join(f"<New{name}>{value}</New{name}>" for name, value in results.items())
            self._reply(200, f"<{action}Response>{fields}</{action}Response>")

    def _reply(self, status, xml):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(xml)))
            self.end_headers()
            self.wfile.write(xml.encode())

    def log_message(self, *_):
        pass
