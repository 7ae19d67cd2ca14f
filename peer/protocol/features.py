"""What a peer can do beyond the first version of the protocol. A guest names its own on entering."""

ROOM_CHANGES = "room_changes"
"""It takes a `room_change` in place of a whole `room`."""
BOARDS = "boards"
"""It shows several named boards, their labels, and choices beside cells."""
CLOCKS = "clocks"
"""It counts down an `ask`'s seconds."""
SCORES = "scores"
"""It shows a scoreboard."""
LOG_2 = "log_2"
"""As the heir, it can hold version 2 of the match log, and all that comes with it."""
YIELDING = "yielding"
"""As a host who calls a rival, it takes `yielding` for an answer."""
BROWSER = "browser"
"""It is a page. It needs no script, and can follow only an heir who takes browsers."""

OF_A_PEER = ROOM_CHANGES, BOARDS, CLOCKS, SCORES, LOG_2, YIELDING
