"""The front ends, each of which sends commands to a player and shows its events.

They share `view` for what is known, `wording` for how it is said, and `text` for making it safe to print.
`screen` is the full screen, `lines` is plain lines, `jsonl` is for programs, `web` is for a browser on this
machine, and `gateway` is for the classic tic-tac-toe client.
"""
