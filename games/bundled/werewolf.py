"""Some of you are wolves, who eat a villager each night. Each day, talk it over and vote someone out.

The seer learns one player's role each night. The village wins when the wolves are gone, and the wolves when
they are as many as the rest.
"""

import random
import time
from collections import Counter
from collections.abc import Iterable
from itertools import cycle

from games import Table

TITLE = "Werewolf"
PLAYERS = 5, 16
OPTIONS = {"night_seconds": 30, "day_seconds": 120}

COLORS = {"wolf": "red", "seer": "magenta", "villager": "green"}
NOBODY = "(nobody)"


class Village:
    def __init__(self, table: Table) -> None:
        self.table = table
        size = len(table.players)
        roles = (["wolf"] * ((size + 1) // 4) + ["seer"] + ["villager"] * size)[:size]
        self.roles = dict(zip(table.players, random.sample(roles, size), strict=True))
        self.pack = [player for player in table.players if self.roles[player] == "wolf"]
        self.alive = list(table.players)
        self.out: list[str] = []
        self.known = {me: {me, *self.pack} if me in self.pack else {me} for me in table.players}
        """Whose roles each player knows."""

    def night(self) -> None:
        wolves = [player for player in self.alive if player in self.pack]
        awake = [player for player in self.alive if self.roles[player] != "villager"]
        self.show("Night. The wolves talk among themselves.")
        self.table.chat(wolves, self.out)
        picks = self.table.ask_all(
            lambda me: "Eat whom?" if me in wolves else "Whose role do you look at?",
            lambda me: [player for player in self.alive if player not in self.known[me]] or [NOBODY],
            players=awake,
            seconds=self.table.options["night_seconds"] or None,
            default=NOBODY,
            secret=True,
        )
        for seer, seen in picks.items():
            if seer not in wolves and seen != NOBODY:
                self.known[seer].add(seen)
                self.table.say(f"{seen} is a {self.role(seen)}.", to=seer)
        self.remove(random.choice(most_named(picks[wolf] for wolf in wolves)), "was eaten")

    def day(self) -> None:
        self.show("Day. Talk it over in the chat, and vote.")
        self.table.chat(self.out)
        votes = self.table.ask_all(
            "Vote out whom?",
            lambda me: [*(player for player in self.alive if player != me), NOBODY],
            players=self.alive,
            bot=self.suspect,
            seconds=self.table.options["day_seconds"] or None,
            default=NOBODY,
        )
        self.table.say(f"Votes: {', '.join(f'{voter} for {vote}' for voter, vote in votes.items())}.")
        accused = most_named(votes.values())
        self.remove(accused[0] if len(accused) == 1 else NOBODY, "was voted out")

    def remove(self, player: str, how: str) -> None:
        if player == NOBODY:
            self.table.say(f"Nobody {how}.")
            return
        self.alive.remove(player)
        self.out.append(player)
        self.table.say(f"{player} {how}, and was a {self.role(player)}.")

    def winners(self) -> list[str]:
        wolves = sum(player in self.pack for player in self.alive)
        if wolves == 0:
            return [player for player in self.roles if player not in self.pack]
        return self.pack if 2 * wolves >= len(self.alive) else []

    def suspect(self, me: str) -> str:
        """A computer player goes by what it knows, and no more."""
        unmasked = [player for player in self.known[me] if player in self.pack and player in self.alive]
        unknown = [player for player in self.alive if player not in self.known[me]]
        return random.choice((unknown if me in self.pack else unmasked or unknown) or [NOBODY])

    def show(self, caption: str) -> None:
        self.table.show(self.roster(self.out), caption=caption)
        for me, known in self.known.items():
            mine = f"You are a {self.role(me)}. {caption}"
            self.table.show(self.roster([*self.out, *known]), to=me, caption=mine)

    def roster(self, revealed: list[str]) -> str:
        return "\n".join(
            (player if player in self.alive else self.table.style(f"{player} (out)", "gray"))
            + (f": {self.role(player)}" if player in revealed else "")
            for player in self.roles
        )

    def role(self, player: str) -> str:
        return self.table.style(self.roles[player], COLORS[self.roles[player]], bold=True)


def play(table: Table) -> list[str]:
    village = Village(table)
    for player in table.players:
        table.say(f"You are a {village.role(player)}.", to=player)
    phases = cycle([village.night, village.day])
    while not village.winners():
        next(phases)()
        time.sleep(2)
    table.show(village.roster(table.players), caption="Who was who")
    return village.winners()


def most_named(names: Iterable[str]) -> list[str]:
    counts = Counter(name for name in names if name != NOBODY)
    return [name for name, count in counts.items() if count == max(counts.values())] or [NOBODY]
