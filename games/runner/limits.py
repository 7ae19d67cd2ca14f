"""How much a game may do. The runner names the line at fault; the sandbox enforces."""

MAX_SECONDS = 12
"""Of processor time between two answers, so that a busy or sleeping machine does not count against the game.
It holds the work that version 1.0 allowed in 5 s, whose compiler made code up to 2.4 times as fast."""
MAX_MEMORY = 128 * 1024 * 1024
MAX_OUTPUT_BYTES = 250_000
MAX_OUTPUTS = 1_000
"""Both are between two answers."""
MAX_TEXT = 10_000
MAX_ANSWER = 1_000
MAX_CHOICES = 10_000
MAX_GRID_SIDE = 100
MIN_CLOCK_SECONDS = 0.1
MAX_CLOCK_SECONDS = 3_600
MAX_PAUSE_SECONDS = 60
"""Of all the pauses between two answers. What is over is left out."""
MAX_BOARD_NAMES = 16
MAX_LABEL = 40
"""Of a board's name, and of a row's or a column's label."""
MAX_POINTS = 10**15
MAX_HINTS = 20
MAX_BLANK_ANSWERS = 100
"""In a row, from computer players with no way to answer, since a game may ask until it gets a real one."""

FLOOD = "The game put out too much between two answers."
