"""`python -m tests.fork_server PROGRAM MODULE...` imports a program once, and forks it on request.

Its standard input is a socket, on which `tests.forks` asks it to start a child, or whether one has ended.
"""

import ctypes
import gc
import json
import os
import socket
import sys
from importlib import import_module

# The directory has gevent patch `os`, and a child must not inherit an event loop from this process.
from os import WNOHANG, close, fork, waitpid

MAX_REQUEST_BYTES = 1 << 17
STREAMS, MAX_NAMESPACES = 3, 2


def serve(requests):
    """Returns only in a child, with the request for it and the files that came with that."""
    while True:
        message, files, *_ = socket.recv_fds(requests, MAX_REQUEST_BYTES, STREAMS + MAX_NAMESPACES)
        if not message:
            sys.exit()
        request = json.loads(message)
        if "poll" in request:
            ended, status = waitpid(request["poll"], WNOHANG)
            reply = os.waitstatus_to_exitcode(status) if ended else None
        elif not (reply := fork()):
            return request, files
        for file in files:
            close(file)
        requests.send(json.dumps(reply).encode())


def become(files, cwd, env, new_session, arguments):
    """Take on all that a new process would have been given."""
    for number, stream in enumerate(files[:STREAMS]):
        os.dup2(stream, number)
    for namespace in files[STREAMS:]:
        if ctypes.CDLL(None).setns(namespace, 0):
            sys.exit("The namespace could not be entered.")
    for file in files:
        close(file)
    if new_session:
        os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments


if __name__ == "__main__":
    program, *modules = sys.argv[1:]
    with socket.socket(fileno=os.dup(0)) as requests:
        main = import_module(f"{program}.__main__").main
        for module in modules:
            import_module(module)
        gc.freeze()
        request, files = serve(requests)
    become(files, **request)
    main()
