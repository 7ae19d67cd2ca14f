"""`python -m tests.fork_server PROGRAM MODULE...` imports a program once, and forks it on request.

Its standard input is a socket, on which `tests.forks` asks it to start a child, or whether one has ended.
"""

import ctypes
import gc
import json
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module

# These are taken before the directory has gevent patch them, since its versions would start an event loop.
from os import WNOHANG, close, fork, waitpid

MAX_REQUEST_BYTES = 1 << 17
MAX_FILES = 8
STREAMS = 3


def serve(requests):
    """Returns only in a child, with the request for it and its streams and namespaces."""
    exit_codes = {}
    while True:
        message, files, *_ = socket.recv_fds(requests, MAX_REQUEST_BYTES, MAX_FILES)
        if not message:
            sys.exit()
        request, (reply_pipe, *files) = json.loads(message), files
        if pid := request.get("poll"):
            if exit_codes[pid] is None and (ended := waitpid(pid, WNOHANG))[0]:
                exit_codes[pid] = os.waitstatus_to_exitcode(ended[1])
            reply = exit_codes[pid]
        else:
            reply = pid = fork()
            if pid == 0:
                close(reply_pipe)
                return request, files
            exit_codes[pid] = None
        with suppress(BrokenPipeError):
            os.write(reply_pipe, json.dumps(reply).encode())
        for file in (reply_pipe, *files):
            close(file)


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
