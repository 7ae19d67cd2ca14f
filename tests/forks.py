"""Starts peers and directories as forks of a process that has already imported them.

The suite starts hundreds, and each would otherwise spend most of its processor time on imports. A fork is
still a process of its own, with its own pipes, environment, namespaces, signals and exit status.
"""

import json
import os
import signal
import socket
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from tests.support import wait_until

ROOT = Path(__file__).parents[1]
LATE_IMPORTS = {
    "peer": (
        *("cryptography.x509", "peer.connect.browsers", "peer.connect.host", "peer.directory.http"),
        *("peer.net.ice", "peer.net.quic", "peer.net.relay"),
    ),
    "matchmaker": ("gunicorn.workers.ggevent", "sqlalchemy.dialects.sqlite"),
}
"""These programs are forked. Each is listed with the slow modules that it imports only once it runs."""

_servers = {}


@contextmanager
def forking():
    """Outside this, as in the benchmarks, every process starts afresh."""
    with ExitStack() as stack:
        stack.callback(_servers.clear)
        for program in LATE_IMPORTS:
            _servers[sys.executable, "-m", program] = stack.enter_context(ForkServer(program))
        yield


def start_process(command, *, env, prefix=(), cwd=None, output=None, new_session=False):
    """Its three streams are pipes, unless `output` is a file for all that it writes.

    `prefix` is a command that runs another in some network's namespaces. A fork takes nothing else from it.
    """
    server = _servers.get(tuple(command[:3]))
    if server and _python_settings(env) == server.python_settings:
        return Fork(server, command[3:], env, prefix, cwd, output, new_session)
    return Popen(
        [*prefix, *command],
        env=env,
        cwd=cwd,
        stdin=DEVNULL if output else PIPE,
        stdout=output or PIPE,
        stderr=output or PIPE,
        start_new_session=new_session,
    )


def _python_settings(env):
    """An interpreter reads these only as it starts."""
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LANG", "LC_"))}


class ForkServer:
    def __init__(self, program):
        self.python_settings = _python_settings(os.environ)
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-m", "tests.fork_server", program, *LATE_IMPORTS[program]]
            # Python sets up its streams by what they are at its start, and a child's output is a pipe.
            self._process = Popen(command, cwd=ROOT, stdin=theirs, stdout=PIPE, stderr=PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()
        _, errors = self._process.communicate()
        assert self._process.returncode == 0, errors.decode()

    def start(self, files, **request):
        return self._ask(request, [file.fileno() for file in files])

    def poll(self, pid):
        return self._ask({"poll": pid}, [])

    def _ask(self, request, files):
        """Each reply has a pipe of its own, so one that a timeout abandons is never taken for the next."""
        reading, writing = _pipe()
        with reading:
            with writing:
                socket.send_fds(self._socket, [json.dumps(request).encode()], [writing.fileno(), *files])
            reply = reading.read()
        assert reply, "the fork server has ended"
        return json.loads(reply)


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, server, arguments, env, prefix, cwd, output, new_session):
        self._server, self.returncode = server, None
        with ExitStack() as theirs:
            if output:
                streams = [theirs.enter_context(Path(os.devnull).open()), output, output]
            else:
                (stdin, self.stdin), (self.stdout, stdout), (self.stderr, stderr) = _pipe(), _pipe(), _pipe()
                streams = [theirs.enter_context(end) for end in (stdin, stdout, stderr)]
            namespaces = theirs.enter_context(_namespaces(prefix, env)) if prefix else []
            self.pid = server.start(
                streams + namespaces,
                arguments=arguments,
                cwd=str(cwd or Path.cwd()),
                env=env,
                new_session=new_session,
            )

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.poll(self.pid)
        return self.returncode

    def wait(self, timeout=60):
        wait_until(lambda: self.poll() is not None, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


@contextmanager
def _namespaces(prefix, env):
    """Those in which `prefix` runs a command."""
    command = [*prefix, "sh", "-c", "echo $$; read line"]
    with Popen(command, env=env, stdin=PIPE, stdout=PIPE) as inside:
        folder = Path(f"/proc/{int(inside.stdout.readline())}/ns")
        with (folder / "net").open() as network, (folder / "mnt").open() as mounts:
            yield [network, mounts]
