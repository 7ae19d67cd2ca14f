"""A program that makes miniupnpc's calls: a line of JSON in, and one out. It imports nothing of ours.

miniupnpc is C that parses whatever the LAN sends it. It writes to the terminal, and on Windows it can
crash just by being loaded after other libraries, so it gets a bare interpreter to itself.
"""

import faulthandler
import json
import os
import sys

CALL_SECONDS = 30


def serve(interface: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    import miniupnpc

    upnp = miniupnpc.UPnP(multicastif=interface, minissdpdsocket="")
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        faulthandler.dump_traceback_later(CALL_SECONDS, exit=True)  # A router could drip an answer for ever.
        try:
            member = getattr(upnp, name)
            reply = {"result": member(*arguments) if callable(member) else member}
        except Exception as error:  # It raises nothing more exact.
            reply = {"error": str(error)}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
