"""A party game of jokes. Everyone finishes the same sentence, and then votes for the best ending.

Each vote is a point. For sentences of your own, set prompts to a file with one on each line.
"""

import random
import time
from collections import Counter

from games import Bars, Heading, Items, Table, Text

TITLE = "Punchline"
PLAYERS = 3, 16
DROP_IN = True
OPTIONS = {"rounds": 3, "seconds": 60, "prompts": ""}
OPTION_RANGES = {"rounds": (1, 100), "seconds": (0, 3600)}
PROMPTS_OPTION = "prompts"

MAX_ENDING = 80
MAX_PROMPT = 200
LETTERS_READ_A_SECOND = 32


def play(table: Table) -> dict[str, int]:
    points: Counter[str] = Counter()
    prompts = shuffled(own_prompts(table)) + shuffled(PROMPTS)
    rounds = table.options["rounds"]
    for number, prompt in enumerate(prompts[:rounds], 1):
        table.reseat()
        points.update(dict.fromkeys(table.players, 0))
        table.score(points)
        play_round(table, prompt, f"Round {number} of {rounds}", points)
        table.wait(seconds=8)
    return {player: total for player, total in points.items() if total}


def play_round(table: Table, prompt: str, caption: str, points: Counter[str]) -> None:
    heading, seconds = Heading(prompt), table.options["seconds"] or None
    table.show([heading, Text("Finish the sentence. The funniest ending wins.")], caption=caption)
    authors = group_alike(table.ask_all(prompt, check=tidy, bot=make_up, seconds=seconds))
    # They are sorted, so that the order does not tell who wrote which.
    endings = sorted(authors, key=str.casefold)
    if len(endings) < 2:
        table.show([heading, Items(endings), Text("That is too few endings for a vote.")], caption=caption)
        return

    for count, ending in enumerate(endings, 1):
        table.show([heading, Items(endings[:count])], caption=caption)
        time.sleep(1.2 + len(ending) / LETTERS_READ_A_SECOND)
    ballots = table.ask_all(
        "Which is the best?",
        lambda me: [each for each in endings if me not in authors[each]],
        seconds=seconds,
    )

    # The least liked comes first, and each better one goes on top of it.
    votes = Counter(ending for ending in ballots.values() if ending)
    most = max(votes.values(), default=1)
    revealed: dict[str, int] = {}
    for ending in sorted(endings, key=lambda each: votes[each]):
        revealed = {ending: votes[ending]} | revealed
        credits = [" and ".join(authors[each]) for each in revealed]
        best = [each for each in revealed if votes[each] == most]
        table.show([heading, Bars(revealed, notes=credits, marked=best, most=most)], caption=caption)
        points.update(dict.fromkeys(authors[ending], votes[ending]))
        table.score(points)
        time.sleep(2.5 if votes[ending] else 1)


def group_alike(written: dict[str, str | None]) -> dict[str, list[str]]:
    """Each ending with its authors. Those who made the same joke share its votes."""
    spellings: dict[str, str] = {}
    authors: dict[str, list[str]] = {}
    for player, ending in written.items():
        if ending:
            authors.setdefault(spellings.setdefault(ending.casefold(), ending), []).append(player)
    return authors


def tidy(answer: str) -> str:
    ending = " ".join(answer.split())
    if not 0 < len(ending) <= MAX_ENDING:
        raise ValueError(f"Write an ending, of at most {MAX_ENDING} characters.")
    return ending


def make_up(_player: str) -> str:
    return f"{random.choice(THINGS)} {random.choice(TWISTS)}"


def shuffled(prompts: list[str]) -> list[str]:
    return random.sample(prompts, len(prompts))


def own_prompts(table: Table) -> list[str]:
    prompts: list[str] = table.options["prompts"]
    if too_long := [prompt for prompt in prompts if len(prompt) > MAX_PROMPT]:
        table.say(f"Prompts of over {MAX_PROMPT} characters are left out, such as “{too_long[0][:40]}…”")
    return [prompt for prompt in prompts if len(prompt) <= MAX_PROMPT]


THINGS = [
    "a goose",
    "forty spoons",
    "my uncle",
    "cold soup",
    "a tiny horse",
    "one damp sock",
    "the tax office",
    "three raccoons",
    "a haunted trombone",
    "an enormous pea",
    "Grandma",
    "a very slow ninja",
    "half a sandwich",
    "the wrong penguin",
    "a bucket of custard",
]
TWISTS = [
    "in a hat",
    "on wheels",
    "at midnight",
    "with a grudge",
    "made of cheese",
    "in disguise",
    "with a law degree",
    "on a trampoline",
    "from the future",
    "with nothing to lose",
    "and a written apology",
    "(batteries not included)",
]
PROMPTS = [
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
    "The ice cream flavour that lasted one day was...",
    "The aliens turned back as soon as they saw...",
    "Grandma is banned from the library because of...",
    "The worst name for a guard dog is...",
    "The least useful superpower is...",
    "What the tooth fairy really does with the teeth is...",
    "The dragon's one-star review of the knight said...",
    "The last thing that you want your dentist to say is...",
    "Pigeons are secretly planning...",
    "The eighth dwarf, whom nobody mentions, was called...",
    "The fortune cookie said only...",
    "The zoo's newest sign says: please do not...",
    "A ghost's biggest complaint is...",
    "The time traveller came all this way to warn us about...",
    "The worst prize to find in a cereal box is...",
    "If dogs could talk, their first question would be...",
    "The king's new law bans...",
    "The spy's cover was blown by...",
    "At the very bottom of the ocean, they found...",
    "The worst thing to shout in a quiet lift is...",
    "The teachers' room is locked because it hides...",
    "My autobiography will be called...",
    "The snowman's last words were...",
    "The cheapest hotel in the world comes with free...",
    "The chicken has finally explained: I crossed the road for...",
    "The genie refused to grant my wish for...",
    "The worst slogan for a bakery is...",
    "Every sock that goes missing ends up...",
    "The supervillain's plan was ruined by...",
    "The new national holiday celebrates...",
    "A bad way to begin a job interview is...",
    "The message in the bottle read...",
    "Cows stare like that because they are thinking about...",
    "The scariest ride at the grown-ups' theme park is...",
    "The secret ingredient in school dinners is...",
    "The vampire's mother is always nagging him about...",
    "The worst name for a ship is...",
    "My homework is late because of...",
    "The ancient scroll, translated at last, says...",
    "The smart fridge has started sending messages about...",
    "The world record that nobody wants is for...",
    "Father Christmas spends July...",
    "The orchestra's newest instrument is...",
    "The monster under the bed is afraid of...",
    "The candle that nobody bought smells of...",
    "The detective knew at once, because the thief had left...",
    "The first words spoken on Mars will be...",
    "A goldfish's list of things to do begins with...",
    "The most disappointing magic trick ends with...",
    "The warning label on a baby should say...",
    "The fourth little pig built his house out of...",
    "The referee stopped the match because of...",
    "The worst thing to find in your sleeping bag is...",
    "The sequel to Cinderella is called...",
    "Our family's coat of arms should show...",
    "The octopus was sacked for...",
    "Tomorrow's weather: cloudy, with a chance of...",
    "The hairdresser went very quiet, and then said...",
    "The one thing that Noah left off the ark on purpose was...",
    "The world's dullest video game is all about...",
    "The parrot embarrassed us all by repeating...",
    "Vote for me, and every home will get...",
    "The mummy woke after three thousand years, and asked for...",
    "A terrible theme for a birthday party is...",
    "The big red button actually just...",
    "The sloth's excuse for speeding was...",
    "The caveman's second best invention was...",
    "The worst name for a rock band of grandparents is...",
    "The train is delayed because of...",
    "Bigfoot stays hidden because he is embarrassed about...",
    "The astronaut opened her lunch box, and out floated...",
    "The least frightening name for a Viking is...",
    "If trees could talk, they would not stop going on about...",
    "The restaurant lost its last star for serving...",
    "The mermaid's least favourite thing about land is...",
    "Step 47 of the flat-pack instructions says...",
    "The hamster runs all night because it is training for...",
    "The next subject to be taught in every school is...",
    "The knight rode into battle armed only with...",
    "The talking mirror got into trouble for saying...",
    "The worst thing to write in a birthday card is...",
    "The penguins are dressed up because they are going to...",
    "In a hundred years, people will laugh at us for...",
    "The neighbours have complained again, this time about...",
    "The dog's apology letter begins...",
    "The tour guide pointed and said: on your left, you will see...",
    "The one rule at the clowns' school is...",
    "At the end of the rainbow there is really just...",
]
