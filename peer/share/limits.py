"""How much of a host's machine its guests can take up."""

MAX_CONNECTIONS = 128
"""One guest may have this many TCP connections at once."""
MAX_FLOWS = 128
"""One guest may have this many UDP sockets at once."""
MAX_SOCKETS = 768
"""This counts both kinds for a whole room, and is well within `sockets.OPEN_FILES`."""
MAX_TUNNELS = 4
"""A guest may have one of each kind, and one more that has died unnoticed."""
FLOW_IDLE_SECONDS = 300
FLOW_REPLACEABLE_SECONDS = 5
"""At the limit, a flow that has been quiet for this long is replaced by a new one."""
