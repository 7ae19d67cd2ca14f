"""A sealed internet of homes and routers (see netlab.sh), with real peers and a real directory inside."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.directories import DirectoryProcess
from tests.peers import GAMES, Peers, run_peer
from tests.support import wait_until

NETLAB = Path(__file__).with_name("netlab.sh")
SLOW_LINK = Path(__file__).with_name("slow_link.py")
STUN_SERVER = Path(__file__).parents[1] / "stun.py"
DIRECTORY = "http://11.0.0.2"

KINDS = {
    "a": "UPnP",
    "b": "plain NAT",
    "c": "symmetric NAT",
    "d": "carrier NAT",
    "e": "UDP blocked",
    "g": "IPv6 firewall",
    "h": "web only",
}


def best_path(host, guest):
    """Between two kinds of home, where the directory names a STUN server."""
    kinds = {host, guest}
    can_dial = "a" in kinds and "h" not in kinds
    can_punch = kinds <= {"b", "d"} or kinds == {"g"}
    return "direct" if can_dial or can_punch else "relay"


def wait_for_one_room(members):
    """Until all name the same host, and miss nobody."""

    def views():
        return [(room["host"], room["away"]) for room in (each.all("room")[-1] for each in members)]

    try:
        wait_until(lambda: views() == [(views()[0][0], [])] * len(members), timeout=60)
    except AssertionError:
        raise AssertionError(f"The members see these hosts and absentees: {views()}") from None


def play_round(members):
    """In a `Lab.match` where the first member's question is open: all play, and are shown the same total."""
    for member in members:
        member.skip()
    members[0].send("answer", value=1)
    for member in members[1:]:
        member.answer(1)
    members[0].expect("ask")
    total = next(event["text"] for event in reversed(members[0].events) if event["event"] == "show")
    for member in members:
        member.expect("show", text=total)
    return total


class Lab:
    """The Nth of `homes` has the public address 11.0.0.(10+N), and its PC is 192.168.N.10."""

    def __init__(self, folder, *homes):
        self.folder = Path(folder)
        # An empty PEER_INTERFACE means every interface, which is safe only in here.
        self._env = {
            "LAB": f"peerlab-{secrets.token_hex(4)}",
            "LAB_DIR": str(self.folder),
            "HOMES": " ".join(homes),
            "PEER_INTERFACE": "",
            "no_proxy": "*",
        }
        self._stack = ExitStack()

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.netlab, "down")
            self.netlab("up")
            self._peers = stack.enter_context(Peers(self.folder))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def netlab(self, *arguments, input=None):
        command = [NETLAB, *map(str, arguments)]
        done = subprocess.run(
            command, env=os.environ | self._env, input=input, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def run(self, node, command):
        return self.netlab("exec", node, "sh", "-ec", command)

    def start(self, node, *command, **options):
        """A process that lasts until the lab ends, at the latest."""
        process = subprocess.Popen([*self._prefix(node), *command], env=os.environ | self._env, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def directory(self, stun=False, **env):
        """Start one, at DIRECTORY. With `stun`, it names a STUN server beside it."""
        if stun:
            server = self.start(
                "srv", sys.executable, STUN_SERVER, "11.0.0.2", "3478", stdout=subprocess.PIPE
            )
            assert server.stdout.readline() == b"ready\n"
            env["MATCHMAKER_STUN"] = "11.0.0.2:3478"
        process = DirectoryProcess(self.folder / "directory", self._env | env, self._prefix("srv"), "::", 80)
        return self._stack.enter_context(process)

    def peer(self, node, *arguments, name=None, env=None, **options):
        env = self._env | (env or {})
        return self._peers(name or node, *arguments, env=env, prefix=self._prefix(node), **options)

    def command(self, node, *arguments):
        return run_peer(self.folder / node, *arguments, env=self._env, prefix=self._prefix(node))

    def host(self, node, *arguments, **options):
        """A host that has heard from the directory and, if it has one that answers, from its router."""
        host = self.peer(node, "host", *arguments, "--directory", DIRECTORY, **options)
        host.link = host.expect("hosting")["link"]
        opens_port = node[0] in "af" and not {"--no-upnp", "--relay-only", "--address"} & set(arguments)
        host.reach = host.expect("reach", directory=True, upnp=opens_port)
        return host

    def match(self, *homes, **options):
        """A counting match in which each has added 1. The first hosts and is asked; the second is heir."""
        members = [self.host(homes[0], GAMES / "counting.py", **options)]
        for home in homes[1:]:
            members.append(self.peer(home, "join", members[0].link, **options))
            members[-1].expect("joined")
        members[0].expect("room", players=list(homes), heir=homes[1])
        members[0].send("start")
        for member in members:
            member.answer(1)
        for member in members:
            member.expect("show", text=f"total {len(homes)}")
        members[0].expect("ask")
        for member in members:
            member.skip()
        return members

    def forwarded(self, home):
        """The rules that peers have had made at this home's router."""
        chain = self.run(f"{home}-r", "nft list chain inet filter prerouting_miniupnpd")
        return [line.strip() for line in chain.splitlines() if "dnat" in line]

    def cut(self, home):
        """Drop all that passes this home's router, and tell nobody."""
        rules = "table inet cut { chain both_ways { type filter hook forward priority -10; policy drop; }; }"
        self.netlab("exec", f"{home}-r", "nft", "-f", "-", input=rules)

    def mend(self, home):
        self.run(f"{home}-r", "nft delete table inet cut")

    def renumber(self, home, address):
        """Give this home's router another public address, so that all its connections die in silence."""
        self.run(f"{home}-r", f"ip -4 addr flush dev eth0; ip addr add {address}/24 dev eth0")
        # Its neighbours remember where the old one was, and its NAT would still take packets for it.
        rule = f"iifname eth0 ip daddr != {address} drop"
        chain = f"chain old {{ type filter hook prerouting priority raw; {rule}; }}"
        self.netlab("exec", f"{home}-r", "nft", "-f", "-", input=f"table ip moved {{ {chain}; }}")

    def accept_unsolicited(self, *homes):
        """These routers take packets that nobody asked for, as many do, and are a hop from each other."""
        self.run("srv", "sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.all.send_redirects=0")
        self.run("srv", "sysctl -qw net.ipv4.conf.eth0.send_redirects=0")
        for home in homes:
            self.run(f"{home}-r", "nft flush chain inet filter input")
            self.run(f"{home}-r", "ip route add 11.0.0.2 dev eth0; ip route add 11.0.0.0/25 via 11.0.0.2")

    def slow_down(self, *homes, round_trip_ms, jitter_ms=0, loss=0.0):
        """Each home's uplink adds this round trip, and loses this share of its packets each way.

        `srv` counts as a home.
        """
        for node in (home if home == "srv" else f"{home}-r" for home in homes):
            numbers = map(str, (round_trip_ms / 2, jitter_ms, loss))
            link = self.start("net", sys.executable, SLOW_LINK, node, *numbers, stdout=subprocess.PIPE)
            assert link.stdout.readline() == b"ready\n"

    def drop(self, node, match):
        """Drop the packets that arrive at a node and fit this nftables match."""
        chain = f"chain in {{ type filter hook input priority -10; {match} drop; }}"
        self.netlab("exec", node, "nft", "-f", "-", input=f"table ip deaf {{ {chain}; }}")

    def freeze(self, *nodes):
        """Stop every process there, so that calls are taken and never answered."""
        for node in nodes:
            self.run("net", f"ip netns pids {self._env['LAB']}-{node} | xargs -r kill -STOP")

    def _prefix(self, node):
        return [str(NETLAB), "exec", node]
