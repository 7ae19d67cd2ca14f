"""A party game in which two teams race to find their words.

Each has a spymaster, who knows them and gives one-word clues. Whoever picks the assassin loses at once.
"""

import random
from itertools import cycle

from games import Heading, Table, Text

TITLE = "Codenames"
PLAYERS = 4, 12
OPTIONS = {"seconds": 120}
OPTION_RANGES = {"seconds": (0, 3600)}

WORDS = """
    anchor apple arrow bank battery bell bridge button candle castle circus cloud comet crane crown desert
    diamond dragon engine feather forest ghost glove hammer harbour honey island jungle kettle ladder lemon
    magnet mirror needle ocean orange piano pirate queen river robot saddle shadow spider spring tiger tower
    train violin whale
""".split()  # noqa: SIM905
OTHER = {"red": "blue", "blue": "red"}
LOOKS = {
    "red": ("white", "red"),
    "blue": ("white", "blue"),
    "bystander": ("black", "yellow"),
    "assassin": ("black", "white"),
}
# These let the key be read without its colours.
MARKS = {"red": "R", "blue": "B", "bystander": "-", "assassin": "X"}
CELLS = [(row, column) for row in range(5) for column in range(5)]


class Match:
    def __init__(self, table: Table) -> None:
        self.table, self.seconds = table, table.options["seconds"] or None
        self.teams = {"red": table.players[0::2], "blue": table.players[1::2]}
        self.spymasters = table.players[:2]
        self.words = dict(zip(CELLS, random.sample(WORDS, 25), strict=True))
        owners = ["red"] * 9 + ["blue"] * 8 + ["bystander"] * 7 + ["assassin"]
        self.owners = dict(zip(CELLS, random.sample(owners, 25), strict=True))
        self.hidden = list(CELLS)

    def turn(self, team: str) -> str | None:
        """Returns the team that has won, if one has."""
        table, (spymaster, *agents) = self.table, self.teams[team]
        self.show(f"{self.named(team)} waits for a clue")
        clue = table.ask(
            spymaster,
            "Your clue, as a word and a number?",
            check=self.read_clue,
            bot=lambda _: "luck 1",
            seconds=self.seconds,
        )
        if clue is None:
            table.say(f"{spymaster} gave no clue in time.")
            return None
        word, count = clue
        table.say(f"{spymaster}'s clue for {self.named(team)} is {table.style(word, bold=True)}, {count}.")
        for guess in range(count + 1):
            self.show(f"{self.named(team)}'s clue: {word}, {count}")
            stop = ["Stop"] if guess else []
            agent, cell = table.ask_any(
                "Which word?", stop, cells=self.hidden, players=agents, seconds=self.seconds, default="Stop"
            )
            if cell == "Stop":
                break
            self.hidden.remove(cell)
            owner = self.owners[cell]
            table.say(f"{agent} picks {self.words[cell]}: {self.named(owner)}.")
            if owner == "assassin":
                return OTHER[team]
            if owner in OTHER and not self.left(owner):
                return owner
            if owner != team:
                break
        return None

    def read_clue(self, answer: str) -> tuple[str, int]:
        word, _, count = answer.strip().lower().partition(" ")
        if not (word.isalpha() and count.strip() in list("123456789")):
            raise ValueError("Type one word, and a number from 1 to 9, as in: fruit 2")
        if word in (self.words[cell] for cell in self.hidden):
            raise ValueError("That word is on the board.")
        return word, int(count)

    def show(self, news: str) -> None:
        self.table.show(self.grid(knows_all=False))
        self.table.show(self.grid(knows_all=True), to=self.spymasters)
        left = Text(f"Left to find: red {self.left('red')}, blue {self.left('blue')}")
        self.table.show([Heading(news), left], name="clue")

    def grid(self, knows_all: bool) -> list[list[str]]:
        return [[self.card((row, column), knows_all) for column in range(5)] for row in range(5)]

    def card(self, cell: tuple[int, int], knows_all: bool) -> str:
        word, owner = self.words[cell], self.owners[cell]
        if cell not in self.hidden:
            return self.table.style(f"({MARKS[owner]})", LOOKS[owner][1])
        return self.table.style(f"{word} {MARKS[owner]}", *LOOKS[owner]) if knows_all else word

    def left(self, team: str) -> int:
        return sum(self.owners[cell] == team for cell in self.hidden)

    def named(self, owner: str) -> str:
        return self.table.style(owner.capitalize(), LOOKS[owner][1], bold=True)


def play(table: Table) -> list[str]:
    match = Match(table)
    for team, (spymaster, *agents) in match.teams.items():
        table.say(f"{match.named(team)}: {', '.join(agents)}, with {spymaster} as spymaster.")
    # Each team's agents confer in private, and the spymasters can tell them nothing.
    table.chat(match.spymasters, *(members[1:] for members in match.teams.values()))
    turns = cycle(OTHER)
    while not (winner := match.turn(next(turns))):
        pass
    table.show(match.grid(knows_all=True))
    table.show(Heading(f"{match.named(winner)} wins"), name="clue")
    table.wait(seconds=8)
    return match.teams[winner]
