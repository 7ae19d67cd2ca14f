"""Runs a game in CPython compiled to WebAssembly, with no files, network or clock.

These names need no operating system. `games.sandbox.process` has the runtime that does.
"""

from games.sandbox.sandbox import Sandbox, SandboxLost, SandboxRuntime, WorkerLimits, WorkerPipe

__all__ = ["Sandbox", "SandboxLost", "SandboxRuntime", "WorkerLimits", "WorkerPipe"]
