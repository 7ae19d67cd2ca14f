"""The rules of a room: inputs and the time go in, and effects come out. Nothing here does I/O.

A host's rules start at `rules.py`, and a member's at `guest.py`. `failover.py` explains how a room outlives
its host.
"""
