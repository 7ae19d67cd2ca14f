"""Everyone finishes the same sentence, and then votes for the best ending. Each vote is a point."""

import random
import time

from games import Table

TITLE = "Punchline"
PLAYERS = 3, 16
OPTIONS = {"rounds": 3, "seconds": 60}

OPENINGS = [
    "The museum's least visited room holds...",
    "The real reason that the dinosaurs left was...",
    "You should never bring to a wedding...",
    "The next Olympic sport will be...",
    "My cat's secret job is...",
    "The worst thing to hear from a pilot is...",
    "The first shop on the Moon will sell...",
    "The wizard was expelled for...",
    "The robots' first demand is...",
    "This year's school trip goes to...",
    "The pirate's treasure turned out to be...",
    "The lighthouse keeper's diary ends with...",
]
THINGS = ["a goose", "forty spoons", "my uncle", "cold soup", "a tiny horse", "one sock", "the tax office"]
TWISTS = ["in a hat", "on wheels", "at midnight", "with a grudge", "made of cheese", "in disguise"]
MAX_LENGTH = 80


def play(table: Table) -> list[str]:
    points = dict.fromkeys(table.players, 0)
    table.score(points)
    openings = random.sample(OPENINGS, max(1, min(table.options["rounds"], len(OPENINGS))))
    for number, opening in enumerate(openings, 1):
        for author, votes in play_round(table, opening, f"Round {number} of {len(openings)}").items():
            points[author] += votes
        table.score(points)
        if number < len(openings):
            time.sleep(5)
    return [player for player in table.players if points[player] == max(points.values()) > 0]


def play_round(table: Table, opening: str, caption: str) -> dict[str, int]:
    """Returns the votes for each author."""
    heading, seconds = table.style(opening, "cyan", bold=True), table.options["seconds"] or None
    table.show(heading, caption=caption)
    written = table.ask_all(opening, check=tidy, bot=make_up, seconds=seconds)
    authors = {player: ending for player, ending in written.items() if ending}
    # Sorted, so that the order does not tell who wrote which.
    endings = sorted(set(authors.values()))
    if len(endings) < 2:
        table.say("That is too few endings for a vote.")
        return {}
    table.show("\n  ".join([f"{heading}\n", *endings]), caption=caption)
    ballots = table.ask_all(
        "Which is the best?", lambda me: [each for each in endings if each != written[me]], seconds=seconds
    )
    votes = {author: list(ballots.values()).count(ending) for author, ending in authors.items()}
    results = [
        f"{table.style(votes[author], 'yellow', bold=True):>2}  {authors[author]}  ({author})"
        for author in sorted(votes, key=lambda author: -votes[author])
    ]
    table.show("\n".join([f"{heading}\n", *results]), caption=caption)
    return votes


def tidy(answer: str) -> str:
    ending = " ".join(answer.split())
    if not 0 < len(ending) <= MAX_LENGTH:
        raise ValueError(f"Write an ending, of at most {MAX_LENGTH} characters.")
    return ending


def make_up(_player: str) -> str:
    return f"{random.choice(THINGS)} {random.choice(TWISTS)}"
