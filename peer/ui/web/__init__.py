"""The front end in a browser: a page that drives its own player, by the commands and events of `--json`.

`tabs` serves such a page over any socket, and needs no operating system, so a player in a browser's worker
uses it too. `local` is `--web`, which adds a server on loopback, and `door` says who may use that.
"""
