"""Carries another program's ports from the host's loopback to each guest's. `docs/share.md` describes it."""
