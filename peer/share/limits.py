"""How much of a host's machine its guests can take up."""

MAX_CONNECTIONS = 128
"""TCP connections of one guest, at once."""
MAX_FLOWS = 128
"""UDP sockets of one guest's, at once."""
MAX_SOCKETS = 768
"""Of both kinds, for a whole room. It leaves the room its own, where a process may open 1,024 files."""
MAX_TUNNELS = 4
"""Of one guest: one for each kind of path, and one that has died unnoticed."""
FLOW_IDLE_SECONDS = 300
FLOW_REPLACEABLE_SECONDS = 5
"""At the limit, a flow that has been quiet for this long gives way to a new one."""
