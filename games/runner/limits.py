"""How much a game may do.

The runner checks these so that it can name the line at fault. A game can alter the runner, so the worker and
`games.sandbox.replies` are what enforce them.
"""

# These three apply between two answers. The time is the processor's, so that a busy or sleeping machine does
# not count against the game.
MAX_SECONDS = 12
MAX_OUTPUT_BYTES = 250_000
MAX_OUTPUTS = 1_000

MAX_MEMORY = 128 * 1024 * 1024
MAX_TEXT = 10_000
MAX_ANSWER = 1_000
MAX_CHOICES = 10_000
MAX_GRID_SIDE = 100
MIN_CLOCK_SECONDS = 0.1
MAX_CLOCK_SECONDS = 3_600
MAX_PAUSE_SECONDS = 60
"""The pauses between two answers add up to this at most, and the rest is left out."""
MAX_BOARD_NAMES = 16
MAX_LABEL = 40
"""This limits a board's name, a row's or a column's label, a wait's label and a recorded field's name."""
MAX_SCORE = 10**15
"""This limits a bar's value and a recorded number too. A browser still counts exactly up to here."""
MAX_PARTS = 50
MAX_ENTRIES = 200
"""This limits the items, rows, bars or cards of one part."""
MAX_PICKS = 100
"""This limits the answer to a question with `many`."""
MAX_RANK = 3
MAX_FIELDS = 32
"""This limits one call of `table.record`."""
MAX_RECORD_BYTES = 32_000_000
"""This limits all that a match records, as JSON."""

# The largest drawing still fits in one line from a guest.
DRAWING_SIDE = 1_000
MAX_STROKES = 100
MAX_DRAWING_POINTS = 1_000
MAX_STROKE_WIDTH = 50
MAX_DRAWINGS_AT_ONCE = 40
"""This limits a board or a question."""
MAX_DRAWINGS_SHOWN = 200
"""This applies between two answers."""
MAX_POINTS_DRAWN = 300_000
"""This limits all the different drawings of a match, and is more than its log can hold."""

MAX_HINTS = 20
MAX_BLANK_ANSWERS = 100
"""The computer gives only so many empty answers in a row, since a game may ask until it gets a real one."""

TOO_MUCH_OUTPUT = "The game put out too much between two answers."
