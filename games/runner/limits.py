"""How much a game may do between two answers. The runner names the line at fault; the sandbox enforces."""

MAX_SECONDS = 12
"""Of processor time, so that a busy or sleeping machine does not count against the game. It holds the work
that version 1.0 allowed in 5 s, whose compiler made code that is up to 2.4 times as fast."""
MAX_MEMORY = 128 * 1024 * 1024
MAX_OUTPUT_BYTES = 250_000
MAX_OUTPUTS = 1_000
MAX_TEXT = 10_000
MAX_ANSWER = 1_000
MAX_CHOICES = 10_000
MAX_GRID_SIDE = 100

FLOOD = "The game put out too much between two answers."
