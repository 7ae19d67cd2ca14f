"""Where the `matchmaker` command and `python -m matchmaker` start."""

import gc

from gevent import monkey

# Libraries choose how they will wait when they are imported, so gevent must patch before any of them is.
monkey.patch_all()
# What importing makes lasts until the end. Left alone by the collector, it stays shared with the worker.
gc.disable()

from matchmaker.cli import main  # noqa: E402

gc.freeze()
gc.enable()

__all__ = ["main"]

if __name__ == "__main__":
    main(prog_name="matchmaker")
