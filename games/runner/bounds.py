"""How much a game may ask of the table. The runner names the line at fault; the sandbox enforces."""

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
