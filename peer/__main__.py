"""Where the `peer` command and `python -m peer` start."""

import gc

# What importing makes lasts until the end, so the collector would search it again and again for nothing.
gc.disable()

from peer.cli import main  # noqa: E402

gc.freeze()
gc.enable()

__all__ = ["main"]

if __name__ == "__main__":
    main()
