"""The child process that holds a sandbox: `worker.py IMAGE SECONDS MEMORY REPLY_BYTES`.

It copies lines between its parent and the runner, one reply to each request. An empty line ends the match,
and the next line starts another in a fresh instance. Nothing of ours is imported, so that it starts quickly.
"""

import os
import signal
import sys
import threading
import time
from pathlib import Path

import wasmtime
from wasmtime.component import Component, Linker

# Runaway recursion must reach WebAssembly's own limit before it reaches the end of the thread's stack.
WASM_STACK = 2 * 1024 * 1024
THREAD_STACK = 8 * 1024 * 1024


class MatchEnded(Exception):
    pass


class Worker:
    def __init__(self, image: str, seconds: float, memory: int, reply_bytes: int) -> None:
        self._seconds, self._memory, self._reply_bytes = seconds, memory, reply_bytes
        self._deadline: float | None = None
        self._line, self._line_time = 0, 0.0
        config = wasmtime.Config()
        config.max_wasm_stack = WASM_STACK
        self._engine = wasmtime.Engine(config)
        try:
            self._component = Component.deserialize_file(self._engine, image)
        except wasmtime.WasmtimeError:
            # Damaged, or made for another processor.
            Path(image).unlink()
            raise
        # These two functions are all that a game can reach: the linker is never given WASI.
        self._linker = Linker(self._engine)
        with self._linker.root() as root:
            root.add_func("exchange", self._exchange)
            root.add_func("looping", self._looping)

    def run(self) -> None:
        threading.stack_size(THREAD_STACK)
        matches = threading.Thread(target=self._serve, daemon=True)
        matches.start()
        while matches.is_alive():
            matches.join(0.25)
            deadline = self._deadline
            if deadline is not None and time.process_time() > deadline:
                # A loop that has been quiet for so long has ended, and is not the one to blame.
                is_recent = self._line_time > deadline - self._seconds * 2 / 3
                self._stop("time", self._line if is_recent else 0)

    def _serve(self) -> None:
        self._send(b"ready")
        while True:
            if request := self._receive():
                self._play(request)

    def _play(self, request: str) -> None:
        with wasmtime.Store(self._engine) as store:
            store.set_limits(memory_size=self._memory)
            run = self._linker.instantiate(store, self._component).get_func(store, "run")
            assert run is not None
            try:
                run(store, request)
            except MatchEnded:
                return
            except wasmtime.WasmtimeError as trap:
                self._stop("stack" if "call stack exhausted" in str(trap) else "crash")
            self._stop("crash")

    def _exchange(self, _store: object, reply: str) -> str:
        line = reply.encode()
        if len(line) > self._reply_bytes:
            self._stop("size")
        self._send(line.replace(b"\n", b" "))
        if request := self._receive():
            return request
        raise MatchEnded

    def _looping(self, _store: object, line: int) -> None:
        self._line, self._line_time = line, time.process_time()

    def _receive(self) -> str:
        line = sys.stdin.buffer.readline()
        if not line:
            os._exit(0)  # The parent is gone.
        self._deadline = time.process_time() + self._seconds
        return line.decode().strip()

    def _send(self, line: bytes) -> None:
        self._deadline = None
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()

    def _stop(self, reason: str, line: int = 0) -> None:
        try:
            self._send(f'{{"stopped": "{reason}", "line": {line}}}'.encode())
        finally:
            os._exit(1)


if __name__ == "__main__":
    # Ctrl-C reaches every process of the terminal, and is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Worker(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])).run()
