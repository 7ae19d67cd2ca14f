"""Take one, two or three stones. Whoever takes the last stone wins."""

import random
from itertools import cycle

from games import Table

TITLE = "Last stone"
PLAYERS = 2, 4


def play(table: Table) -> str:
    stones = random.randint(15, 25)
    turns = cycle(table.players)
    while True:
        player = next(turns)
        table.show("o" * stones, caption=f"{stones} left")
        taken = table.ask(player, "How many do you take?", range(1, min(3, stones) + 1))
        table.say(f"{player} takes {taken}.")
        stones -= taken
        if stones == 0:
            return player
