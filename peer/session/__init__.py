"""One player's session: it performs what the room's rules decide, on an event loop.

Start at `player.py`. A stay in a shared room begins in `entrances.py` and is run by `membership.py`, which
uses `hosting.py` whenever this peer is the host. The machine is reached only through a `Platform`.
"""
