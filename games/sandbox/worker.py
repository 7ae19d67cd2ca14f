"""The child process that holds a sandbox: `worker.py IMAGE SECONDS MEMORY REPLY_BYTES`.

It says `ready`, or `failed` and why. Then it copies lines between its parent and the runner, as
`games.sandbox.WorkerPipe` describes. Nothing of ours is imported, so that it starts quickly.
"""

import os
import signal
import sys
import threading
import time
import zlib
from collections.abc import Iterable
from pathlib import Path

import wasmtime
from wasmtime.component import Component, Linker

# Runaway recursion must reach WebAssembly's own limit before it reaches the end of the thread's stack.
WASM_STACK = 2 * 1024 * 1024
THREAD_STACK = 8 * 1024 * 1024

WINCH = 2
CHECKSUM_BYTES = 4
BLOCK_BYTES = 256 * 1024


class MatchEnded(Exception):
    pass


def new_engine() -> wasmtime.Engine:
    """An image loads only in an engine with the settings that it was compiled under."""
    config = wasmtime.Config()
    config.max_wasm_stack = WASM_STACK
    # Winch compiles much sooner than Cranelift. The `strategy` property does not know its name yet.
    wasmtime._ffi.wasmtime_config_strategy_set(config.ptr(), WINCH)
    return wasmtime.Engine(config)


def checksum(blocks: Iterable[bytes | bytearray]) -> bytes:
    """An image ends with this, because wasmtime would run damaged machine code without noticing."""
    crc = 0
    for block in blocks:
        crc = zlib.crc32(block, crc)
    return crc.to_bytes(CHECKSUM_BYTES)


def load(engine: wasmtime.Engine, image: Path) -> Component:
    size = image.stat().st_size - CHECKSUM_BYTES
    with image.open("rb") as file:
        blocks = (file.read(min(BLOCK_BYTES, size - start)) for start in range(0, size, BLOCK_BYTES))
        if checksum(blocks) != file.read():
            raise ValueError("its file is damaged")
    # Mapping the file saves memory, but Wine refuses it, and Windows could not then replace the file.
    if sys.platform == "win32":
        return Component.deserialize(engine, image.read_bytes())
    return Component.deserialize_file(engine, str(image))


class Worker:
    def __init__(self, image: Path, seconds: float, memory: int, reply_bytes: int) -> None:
        self._seconds, self._memory, self._reply_bytes = seconds, memory, reply_bytes
        self._deadline: float | None = None
        self._line, self._line_time = 0, 0.0
        self._engine = new_engine()
        self._component = load(self._engine, image)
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
                # A loop that has not reported lately has ended, and is not the one to blame.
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
            except Exception as trap:
                # To end without a word would tell the parent that this process was killed.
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
    try:
        worker = Worker(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
    except (OSError, ValueError, wasmtime.WasmtimeError) as error:
        print("failed", *str(error).split())
    else:
        worker.run()
