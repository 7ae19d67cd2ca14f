"""`python -m peer`."""

from peer.cli import main

main()
