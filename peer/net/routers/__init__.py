"""Opening a port at the home router, by PCP, NAT-PMP or UPnP. Start at `mapping.py`."""
