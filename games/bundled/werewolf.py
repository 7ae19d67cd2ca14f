"""A party game of hidden roles. Some of you are wolves, who eat a villager each night.

Each day, talk it over and vote someone out. The seer learns one player's role each night. The village wins
when the wolves are gone, and the wolves when they are as many as the rest.
"""

import random
import time
from collections import Counter
from collections.abc import Iterable
from itertools import cycle

from games import Bars, Heading, Items, Table, Text

TITLE = "Werewolf"
PLAYERS = 5, 16
OPTIONS = {"night_seconds": 30, "day_seconds": 120}
OPTION_RANGES = {"night_seconds": (0, 3600), "day_seconds": (0, 3600)}

COLORS = {"wolf": "red", "seer": "magenta", "villager": "green"}
BRIEFINGS = {
    "wolf": "Each night, choose someone to eat. By day, pass for a villager. "
    "You win when the wolves are as many as the rest.",
    "seer": "Each night, you learn one player's role. By day, use what you know, but do not get eaten. "
    "You win when the wolves are gone.",
    "villager": "Each night, name someone whom you suspect. By day, find who is lying, and vote them out. "
    "You win when the wolves are gone.",
}
# Everyone has a question at night, since in one room a player who tapped alone would be seen to have a role.
NIGHT_QUESTIONS = {
    "wolf": "Eat whom?",
    "seer": "Whose role do you look at?",
    "villager": "Whom do you suspect?",
}
NOBODY = "(nobody)"
SHORTEST_NIGHT = 10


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
        self.nights = 0
        self.news = ""

    def introduce(self) -> None:
        table = self.table
        threat = "One of you is a wolf" if len(self.pack) == 1 else f"{len(self.pack)} of you are wolves"
        table.show([Heading(threat), Text("Read your role, and let nobody see your screen.")])
        for me, role in self.roles.items():
            parts = [Heading(table.style(role.capitalize(), COLORS[role])), Text(BRIEFINGS[role])]
            if me in self.pack and len(self.pack) > 1:
                parts.append(Text(f"The pack is {', '.join(self.pack)}. At night, only they hear your chat."))
            table.show(parts, to=me)
            table.say(f"You are a {self.role(me)}.", to=me)
        table.wait(seconds=20)

    def night(self) -> None:
        self.nights += 1
        wolves = [player for player in self.alive if player in self.pack]
        # If the villagers could chat, they would notice who was missing.
        self.table.chat(wolves, self.out, closed=True)
        self.show(f"Night {self.nights}", "The village sleeps. Keep your eyes on your own screen.")
        picks = self.table.ask_all(
            lambda me: NIGHT_QUESTIONS[self.roles[me]],
            lambda me: [player for player in self.alive if player not in self.known[me]] or [NOBODY],
            players=self.alive,
            seconds=self.table.options["night_seconds"] or None,
            default=NOBODY,
            secret=True,
        )
        for seer, seen in picks.items():
            if self.roles[seer] == "seer" and seen != NOBODY:
                self.known[seer].add(seen)
                self.table.say(f"{seen} is a {self.role(seen)}.", to=seer)
        # Wolves who confer tap last, so the night must not end at that tap. The seer needs time to read, too.
        slowest = max(self.table.elapsed.values(), default=0)
        time.sleep(max(SHORTEST_NIGHT - slowest, random.uniform(2, 5)))
        self.remove(random.choice(most_named(picks[wolf] for wolf in wolves)), "was eaten")
        self.spread_rumour([pick for me, pick in picks.items() if self.roles[me] == "villager"])
        self.show("The sun comes up", "Is everybody here?")
        time.sleep(4)

    def spread_rumour(self, suspects: list[str]) -> None:
        """The day starts with a name to talk about, if several villagers suspect the same living player."""
        first, *tied = most_named(name for name in suspects if name in self.alive)
        if first != NOBODY and not tied and suspects.count(first) > 1:
            self.news += f" There are whispers about {first}."

    def day(self) -> None:
        self.show(f"Day {self.nights}", f"{self.news} Talk it over, and vote.")
        votes = self.table.ask_all(
            "Vote out whom?",
            lambda me: [*(player for player in self.alive if player != me), NOBODY],
            players=self.alive,
            bot=self.suspect,
            seconds=self.table.options["day_seconds"] or None,
            default=NOBODY,
        )
        accused = most_named(votes.values())
        self.table.show([], name="village")
        counted: dict[str, str] = {}
        for voter, vote in votes.items():
            counted[voter] = vote
            self.table.show([Heading("The village votes"), chart(counted, len(votes))])
            time.sleep(1.2)
        self.remove(accused[0] if len(accused) == 1 else NOBODY, "was voted out")
        self.table.show([Heading("The village votes"), chart(votes, len(votes), marked=self.out)])
        self.table.wait(seconds=10)
        if not self.winners():
            self.table.say(f"Votes: {', '.join(f'{voter} for {vote}' for voter, vote in votes.items())}.")

    def remove(self, player: str, how: str) -> None:
        if player == NOBODY:
            self.news = f"Nobody {how}."
        else:
            self.alive.remove(player)
            self.out.append(player)
            self.news = f"{player} {how}, and was a {self.role(player)}."
        # The chat changes before the news, so that the living cannot hear a reply from the dead.
        self.table.chat(self.out)
        self.table.say(self.news)

    def winners(self) -> list[str]:
        wolves = sum(player in self.pack for player in self.alive)
        if wolves == 0:
            return [player for player in self.roles if player not in self.pack]
        return self.pack if 2 * wolves >= len(self.alive) else []

    def suspect(self, me: str) -> str:
        """A computer player goes by what it knows, and no more."""
        unmasked = [player for player in self.known[me] if player in self.pack and player in self.alive]
        unknown = [player for player in self.alive if player not in self.known[me]]
        if unmasked and me not in self.pack:
            return random.choice(unmasked)
        return random.choice(unknown or [NOBODY])

    def show(self, heading: str, advice: str) -> None:
        """Everyone gets the public view. Then each player's is replaced by one with what they know."""
        public = [Heading(heading), Text(advice)]
        self.table.show(public)
        self.table.show(self.roster(self.out), name="village")
        for me, known in self.known.items():
            mine = f"You are a {self.role(me)}." if me in self.alive else "You are out, so give nothing away."
            self.table.show([*public, Text(mine)], to=me)
            self.table.show(self.roster([*self.out, *known]), to=me, name="village")

    def roster(self, revealed: list[str]) -> Items:
        notes = {player: self.role(player) for player in revealed}
        notes |= {player: f"{self.role(player)}, out" for player in self.out}
        return Items([*self.alive, *self.out], notes=notes)

    def role(self, player: str) -> str:
        return self.table.style(self.roles[player], COLORS[self.roles[player]], bold=True)


def play(table: Table) -> list[str]:
    village = Village(table)
    village.introduce()
    phases = cycle([village.night, village.day])
    while not (winners := village.winners()):
        next(phases)()
    table.chat()
    table.show([], name="village")
    verdict = "The wolves win" if winners == village.pack else "The village wins"
    table.show([Heading(verdict), village.roster(table.players)], caption="Who was who")
    table.wait(seconds=8)
    return winners


def chart(votes: dict[str, str], most: int, marked: Iterable[str] = ()) -> Bars:
    counts = Counter(votes.values())
    voters = [", ".join(voter for voter, vote in votes.items() if vote == name) for name in counts]
    return Bars(counts, notes=voters, marked=[name for name in marked if name in counts], most=most)


def most_named(names: Iterable[str]) -> list[str]:
    counts = Counter(name for name in names if name != NOBODY)
    return [name for name, count in counts.items() if count == max(counts.values())] or [NOBODY]
