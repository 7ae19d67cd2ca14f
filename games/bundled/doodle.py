"""A party game of drawing and bluffing. Draw a secret prompt, and invent titles for the others' pictures.

Find the true title, and you and the artist score 2 each. Whoever falls for your title gives you 1. For
prompts of your own, set prompts to a file with one on each line.
"""

import math
import random
import time
from collections import Counter
from itertools import product
from typing import NamedTuple, TypeVar

from games import Bars, Drawing, Heading, Items, Table, Text

TITLE = "Doodle"
PLAYERS = 3, 12
DROP_IN = True
OPTIONS = {"rounds": 1, "draw_seconds": 90, "seconds": 45, "prompts": ""}
OPTION_RANGES = {"rounds": (1, 5), "draw_seconds": (0, 3600), "seconds": (0, 3600)}
PROMPTS_OPTION = "prompts"

FOR_THE_TRUTH, FOR_A_LIE = 2, 1
FEWEST_TITLES = 4
FEWEST_PICTURES = 2
"""With fewer, an artist would have nothing to guess at."""
SPARE_PROMPTS = 40
MAX_TITLE = 80
VOTE = "Which is the true title?"

T = TypeVar("T")


class Picture(NamedTuple):
    artist: str
    title: str
    drawing: Drawing


def play(table: Table) -> dict[str, int]:
    studio = Studio(table)
    for _ in range(table.options["rounds"]):
        studio.play_round()
    return {player: total for player, total in studio.points.items() if total}


class Studio:
    def __init__(self, table: Table) -> None:
        self.table, self.seconds = table, table.options["seconds"] or None
        self.points: Counter[str] = Counter()
        own = own_prompts(table)
        # Prompts are dealt from the end, so the host's own go first.
        self.prompts = shuffled([prompt for prompt in PROMPTS if prompt not in own]) + shuffled(own)

    def play_round(self) -> None:
        table = self.table
        self.seat_latecomers()
        pictures = self.collect_pictures()
        if not pictures:
            table.say("Nobody drew anything.")
            return
        for number, (artist, title, drawing) in enumerate(pictures, 1):
            self.seat_latecomers()
            # The titles have a board of their own, so that the drawing is sent only once.
            table.show(drawing, caption=f"Picture {number} of {len(pictures)}, by {artist}")
            self.guess(artist, title)
            table.wait(seconds=6)
        table.show([], name="titles")
        labels = [f"{picture.title}, by {picture.artist}" for picture in pictures]
        table.show(Items([picture.drawing for picture in pictures], notes=labels), caption="The gallery")
        table.wait(seconds=10)

    def collect_pictures(self) -> list[Picture]:
        """People's pictures are the fun, so the computer's only make up the numbers."""
        table = self.table
        prompts = {player: self.prompts.pop() for player in table.players}
        # A game is not told which players are computers. It knows them by their handing in these sketches.
        subjects = random.sample(list(product(MOODS, COSTUMES, SETTINGS)), len(table.players))
        sketches = {
            player: Picture(player, " ".join(subject), sketch(*subject))
            for player, subject in zip(table.players, subjects, strict=True)
        }
        table.show(
            [Heading("Time to draw"), Text("Everyone has a secret prompt. No letters, and no peeking!")]
        )
        drawings = table.ask_all(
            lambda me: f"Draw this: {table.style(prompts[me], bold=True)}",
            draw=True,
            bot=lambda me: sketches[me].drawing,
            seconds=table.options["draw_seconds"] or None,
        )
        by_people, by_computers = [], []
        for player, drawing in shuffled(list(drawings.items())):
            if drawing == sketches[player].drawing:
                by_computers.append(sketches[player])
            elif drawing:
                by_people.append(Picture(player, prompts[player], drawing))
        return [*by_people, *by_computers][: max(len(by_people), FEWEST_PICTURES)]

    def seat_latecomers(self) -> None:
        self.table.reseat()
        self.points.update(dict.fromkeys(self.table.players, 0))
        self.table.score(self.points)

    def guess(self, artist: str, truth: str) -> None:
        table = self.table
        guessers = [player for player in table.players if player != artist]
        table.show([Heading("What is it?"), Text("Invent a title that will fool the others.")], name="titles")
        table.show(Text("This one is yours. Keep a straight face!"), to=artist, name="titles")
        lies = table.ask_all(
            "Your title for it?",
            check=lambda answer: read_lie(answer, truth),
            bot=lambda _: self.spare_prompt(),
            players=guessers,
            seconds=self.seconds,
        )
        liars = self.gather_titles(truth, lies)
        # They are sorted, so that the order does not tell which is true.
        titles = sorted(liars)
        table.show([Heading(VOTE), Items(titles)], name="titles")
        votes = table.ask_all(
            VOTE,
            lambda me: [title for title in titles if me not in liars[title]],
            players=guessers,
            seconds=self.seconds,
        )
        voters = {title: [player for player in guessers if votes[player] == title] for title in titles}
        self.reveal(artist, truth, liars, voters)

    def gather_titles(self, truth: str, lies: dict[str, str | None]) -> dict[str, list[str]]:
        """Each title, with those who made it up. Spare prompts make up the numbers in a small match."""
        spellings = {gist(truth): truth}
        liars: dict[str, list[str]] = {truth: []}
        for player, lie in lies.items():
            if lie:
                liars.setdefault(spellings.setdefault(gist(lie), lie), []).append(player)
        while len(liars) < FEWEST_TITLES:
            spare = self.spare_prompt()
            liars.setdefault(spellings.setdefault(gist(spare), spare), [])
        return liars

    def spare_prompt(self) -> str:
        """One from the bottom of the pile, which no match is long enough to deal."""
        return random.choice(self.prompts[:SPARE_PROMPTS])

    def reveal(
        self, artist: str, truth: str, liars: dict[str, list[str]], voters: dict[str, list[str]]
    ) -> None:
        """Each lie that fooled someone comes out in turn, on top of the last, and then the truth."""
        notes: dict[str, str] = {}

        def show(heading: str, marked: list[str]) -> None:
            bars = {title: len(voters[title]) for title in reversed(notes)}
            most = max(1, *map(len, voters.values()))
            chart = Bars(bars, notes=notes, marked=marked, most=most)
            self.table.show([Heading(heading), chart], name="titles")
            self.table.score(self.points)

        for lie in sorted(liars, key=lambda title: len(voters[title])):
            if lie != truth and voters[lie]:
                notes[lie] = f"{listed(voters[lie])} chose this"
                show("Is it this one?", [])
                time.sleep(2)
                notes[lie] = f"{listed(liars[lie]) or 'The game'} fooled {listed(voters[lie])}"
                self.points.update(dict.fromkeys(liars[lie], FOR_A_LIE * len(voters[lie])))
                show("It is a lie!", [])
                time.sleep(2.5)
        notes[truth] = f"{listed(voters[truth]) or 'Nobody'} found it"
        for finder in voters[truth]:
            self.points.update(dict.fromkeys((finder, artist), FOR_THE_TRUTH))
        show("The true title", [truth])


def read_lie(answer: str, truth: str) -> str:
    lie = tidy(answer)
    if not 0 < len(lie) <= MAX_TITLE:
        raise ValueError(f"Write a title, of at most {MAX_TITLE} characters.")
    if gist(lie) == gist(truth):
        raise ValueError("That is the true title! Keep it quiet, and invent a false one.")
    return lie


def tidy(title: str) -> str:
    """All titles are written alike, or a capital or a full stop would give a lie away."""
    return " ".join(title.lower().split()).rstrip(".!? ")


def gist(title: str) -> tuple[str, ...]:
    """Titles count as the same if they differ only in punctuation, or in "a" and "the"."""
    words = [word.strip(",;:'\"") for word in title.replace("-", " ").split()]
    return tuple(word for word in words if word not in ("a", "an", "the"))


def listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def shuffled(things: list[T]) -> list[T]:
    return random.sample(things, len(things))


def own_prompts(table: Table) -> list[str]:
    titles = dict.fromkeys(map(tidy, table.options["prompts"]))
    if too_long := [title for title in titles if len(title) > MAX_TITLE]:
        table.say(f"Prompts of over {MAX_TITLE} characters are left out, such as “{too_long[0][:40]}…”")
    return [title for title in titles if 0 < len(title) <= MAX_TITLE]


# The computer player. It cannot draw a prompt, so it picks a subject that it can, and that is the title.

Line = list[tuple[int, int]]
Prop = tuple[str, list[Line]]


def oval(x: int, y: int, across: int, down: int) -> Line:
    angles = [math.tau * step / 20 for step in range(21)]
    return [(x + round(across * math.cos(angle)), y + round(down * math.sin(angle))) for angle in angles]


def zigzag(left: int, right: int, y: int, height: int, step: int) -> Line:
    return [(x, y - height * (count % 2)) for count, x in enumerate(range(left, right + 1, step))]


MOODS = {"a happy": 45, "a sad": -45}
"""How far the middle of the mouth is below its corners."""
COSTUMES: dict[str, Prop] = {
    "wizard": ("black", [[(370, 320), (630, 320), (500, 90), (370, 320)]]),
    "king": ("yellow", [[(410, 320), *zigzag(410, 590, 200, -60, 30), (590, 320)]]),
    "angel": ("yellow", [oval(500, 250, 110, 30)]),
    "rabbit": ("black", [oval(x, 210, 35, 120) for x in (445, 555)]),
}
SETTINGS: dict[str, Prop] = {
    "under the moon": ("yellow", [oval(850, 150, 70, 70), oval(880, 135, 35, 50)]),
    "in the rain": ("blue", [oval(200, 130, 130, 55), zigzag(100, 300, 300, 80, 25)]),
    "going for a paddle": ("blue", [zigzag(50, 950, 850, 50, 50)]),
    "on roller skates": ("black", [oval(x, 875, 30, 30) for x in (365, 430, 570, 635)]),
    "losing a balloon": ("red", [oval(850, 150, 70, 90), [(850, 240), (820, 370)]]),
    "beside a tree": ("green", [oval(110, 480, 80, 120), [(110, 600), (110, 880)]]),
    "too close to the fire": ("red", [zigzag(740, 960, 860, 220, 36)]),
}


def sketch(mood: str, costume: str, setting: str) -> Drawing:
    width, smile = random.randint(120, 200), MOODS[mood]
    creature = [
        oval(500, 530, width, 210),
        [(440, 590), (470, 590 + smile), (530, 590 + smile), (560, 590)],
        *(oval(500 + side * 55, 460, 18, random.randint(12, 35)) for side in (-1, 1)),
        *([(500 + side * 60, 725), (500 + side * 80, 840), (500 + side * 130, 840)] for side in (-1, 1)),
        *([(500 + side * width, 540), (500 + side * 290, random.randint(400, 680))] for side in (-1, 1)),
    ]
    ink = random.choice(["red", "green", "blue", "magenta"])
    layers = [(ink, creature), COSTUMES[costume], SETTINGS[setting]]
    return Drawing([(color, 12, shaky(line)) for color, lines in layers for line in lines])


def shaky(line: Line) -> Line:
    return [(x + random.randint(-6, 6), y + random.randint(-6, 6)) for x, y in line]


PROMPTS = [
    "a snowman on holiday",
    "a shark at the dentist",
    "a giraffe in a small car",
    "a ghost doing the laundry",
    "an octopus on roller skates",
    "a cactus that wants a hug",
    "a dragon blowing out candles",
    "a worm lifting weights",
    "a king stuck in a tree",
    "a robot in the bath",
    "a cow on the moon",
    "a pirate afraid of fish",
    "a snail winning a race",
    "a potato in a wedding dress",
    "a cat stealing a piano",
    "a wizard waiting for the bus",
    "a penguin in the desert",
    "a spider buying shoes",
    "a banana slipping on a person",
    "a cloud having a bad day",
    "a hedgehog selling balloons",
    "a vampire with sunburn",
    "an elephant hiding behind a lamp",
    "a chicken driving a tractor",
    "a mermaid on a bicycle",
    "a dinosaur making the bed",
    "a fish walking its dog",
    "a queen on a skateboard",
    "a sheep counting people",
    "an alien lost in a supermarket",
    "a volcano with a cold",
    "a snake in a scarf",
    "a cowboy riding a duck",
    "a toaster in love",
    "a bear at a tea party",
    "a witch with a flat tyre",
    "a whale in a paddling pool",
    "a mouse scaring a lion",
    "a skeleton eating soup",
    "an egg on a diving board",
    "grandma surfing",
    "the world's longest sandwich",
    "a very bad haircut",
    "the last slice of pizza",
    "a haunted fridge",
    "stepping on a toy brick",
    "too many hats",
    "a picnic in a storm",
    "monday morning",
    "a traffic jam in space",
    "the sun wearing sunglasses",
    "losing a fight with an umbrella",
    "a sneeze in a library",
    "spaghetti for hair",
    "a midnight snack",
    "the floor is lava",
    "two left feet",
    "a moustache running away",
    "rain indoors",
    "a birthday party for a rock",
    "a frog kissing a mirror",
    "a knight afraid of a butterfly",
    "a pig learning to fly",
    "a turtle moving house",
    "an owl that overslept",
    "a crab cutting hair",
    "a baby running a meeting",
    "a magician stuck in his hat",
    "a kangaroo with full pockets",
    "a carrot chasing a rabbit",
    "a scarecrow making friends",
    "an astronaut with an itchy nose",
    "a goat mowing the lawn",
    "a mummy out of bandages",
    "a bee late for work",
    "a chef fighting a lobster",
    "a flamingo tying its laces",
    "a dog giving a speech",
    "a teapot on a trampoline",
    "a superhero doing the dishes",
    "a unicorn stuck in a door",
    "an ant carrying a sofa",
    "a crocodile brushing its teeth",
    "a princess rescuing a dragon",
    "a lonely sock",
    "a bat asleep the right way up",
    "a tornado full of cats",
    "a sloth on a roller coaster",
    "a pineapple at the gym",
    "a lighthouse afraid of the dark",
    "a camel with five humps",
    "a ninja in squeaky shoes",
    "a zebra losing its stripes",
    "a pancake stuck to the ceiling",
    "a seagull robbing a bank",
    "a hippo doing ballet",
    "a snowman at a barbecue",
    "a moose in a lift",
    "broccoli taking over the world",
    "a train made of sausages",
]
