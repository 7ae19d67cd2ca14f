"""Being found, finding a host, and saying why when neither works. Start at `guest.py`, then `host.py`."""
