"""Trivia for a party or a classroom. A right answer earns 1,000 points at once, and 500 as time runs out.

For your own questions, choose a spreadsheet whose rows have a question, its right answer and some wrong ones.
Sheets that were made for Kahoot, Blooket, Quizizz or Gimkit work as they are. With a pause of -1, each answer
stays until the host presses Next.
"""

import random
import re
import unicodedata
from collections import Counter
from typing import Any

from games import Bars, Heading, Items, Table, Text

TITLE = "Quiz"
PLAYERS = 1, 32
DROP_IN = True
OPTIONS = {
    "questions": """\
Which planet has the shortest year?,Mercury,Venus,Mars,Neptune
How many sides has a hexagon?,6,5,7,8
Which of these is a mammal?,Dolphin,Shark,Penguin,Turtle
What is the capital of Canada?,Ottawa,Toronto,Vancouver,Montreal
Which gas is most of the air?,Nitrogen,Oxygen,Carbon dioxide,Hydrogen
What is 12 times 12?,144,124,132,154
Which is the largest ocean?,Pacific,Atlantic,Indian,Arctic
How many strings has a violin?,4,3,5,6
""",
    "seconds": 20,
    "pause": 4.0,
}
OPTION_RANGES = {"seconds": (0, 3600), "pause": (-1, 3600)}
QUESTIONS_OPTION = "questions"

MISSED_SHOWN = 3
MAX_LABEL = 200
HINTS = {"all": "Tick all that are right.", "typed": "Type the answer."}
PLAIN_SIGNS = {
    "'": "\u2018\u2019\u201a\u02bb\u02bc\u2032\u00b4`",
    '"': "\u201c\u201d\u201e\u00ab\u00bb\u2033",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212\u207b",
    ".": "\u3002\u0964\u06d4",
}
PLAIN = str.maketrans("øłđ\u0131", "oldi") | {
    ord(sign): plain for plain, signs in PLAIN_SIGNS.items() for sign in signs
}
LETTER = r"[^\W\d_]"
# A hyphen that has only digits or single letters beside it may be a minus.
HYPHEN = re.compile(
    rf"(?<={LETTER}{{2}}) ?- ?(?={LETTER}{{2}})|(?<={LETTER}{{3}})-(?=\w)|(?<=\w)-(?={LETTER}{{3}})"
)
AMOUNT = re.compile(r"(-?)([$£€¥₹]?)(-?[\d.,]*\d)([%$£€¥₹]?)")
MONTHS = "january february march april may june july august september october november december"
NO_PART_OF_DATE = re.compile(r"st|nd|rd|th|the|of|\w{3,6}day|[年月日]")

Question = dict[str, Any]


def play(table: Table) -> dict[str, int]:
    questions, pause = table.options["questions"], table.options["pause"]
    points: Counter[str] = Counter()
    outcomes: dict[str, dict[str, bool]] = {}
    for number, question in enumerate(questions, 1):
        table.reseat()
        # Someone who left keeps their points, and has them still if they come back.
        points.update(dict.fromkeys(table.players, 0))
        table.score(points)
        seconds = time_limit(question, table.options["seconds"])
        title, caption = f"{number}. {question['text']}", f"Question {number} of {len(questions)}"
        choices = shuffled(question)
        answers = ask(table, question, choices, caption, seconds)
        outcomes[title] = marks = {player: is_right(question, answer) for player, answer in answers.items()}
        for player in table.players:
            answer, right = answers.get(player), marks.get(player, False)
            table.record(player, question=title, answer=as_text(answer), right=right, asked=player in answers)
            if right:
                points[player] += 1000 - round(500 * table.elapsed[player] / seconds) if seconds else 1000
        reveal(table, question, choices, caption, answers)
        table.score(points)
        let_them_read(table, pause)
    if sum_up(table, outcomes):
        let_them_read(table, min(2 * pause, 60))
    return {player: total for player, total in points.items() if total}


def time_limit(question: Question, usual: float) -> float | None:
    """A question's own limit comes first, unless the host has turned the clock off."""
    if not usual:
        return None
    return float(question["seconds"] or usual)


def shuffled(question: Question) -> list[str]:
    choices, count = question["choices"], question["shuffled"]
    return [*random.sample(choices[:count], count), *choices[count:]]


def ask(
    table: Table, question: Question, choices: list[str], caption: str, seconds: float | None
) -> dict[str, Any]:
    """Returns the answers of those whom the question reached. One who gave none has None."""
    kind, right = question["kind"], question["right"]
    parts = [Heading(question["text"]), *([Text(HINTS[kind])] if kind in HINTS else [])]
    table.show([*parts, Items(choices)] if choices else parts, caption=caption)

    def guess(_player: str) -> object:
        pick = random.choice(right * 3 + (choices or ["No idea"]))
        return random.choice([right, [pick]]) if kind == "all" else pick

    table.chat(closed=True)
    many = (1, len(choices)) if kind == "all" else None
    answers = table.ask_all(question["text"], choices or None, many=many, seconds=seconds, bot=guess)
    table.chat()
    return {player: answer for player, answer in answers.items() if player not in table.absent}


def is_right(question: Question, answer: str | list[str] | None) -> bool:
    if isinstance(answer, list):
        return set(answer) == set(question["right"])
    if answer and question["kind"] == "typed":
        return any(counts_as(answer, right) for right in question["right"])
    return answer in question["right"]


def counts_as(typed: str, right: str) -> bool:
    if is_same_date(typed, right):
        return True
    typed, right = forgiving(typed), forgiving(right)
    given, wanted = AMOUNT.fullmatch(typed), AMOUNT.fullmatch(right)
    if typed == right or not (given and wanted):
        return typed == right
    unit = wanted[2] + wanted[4]
    if given[2] + given[4] not in ("", unit):
        return False
    number, solution = (plain_number(amount[1] + amount[3]) for amount in (given, wanted))
    # A right answer such as 2.50 needs its last zero, unless it is a price or a percentage.
    return number == solution or shortest(number) == (shortest(solution) if unit else solution)


def is_same_date(typed: str, right: str) -> bool:
    """A right answer that names its month may be typed in numbers too, in any region's order."""
    names_month = any(month[:3] in right.casefold() for month in MONTHS.split())
    return names_month and not possible_dates(right).isdisjoint(possible_dates(typed))


def possible_dates(text: str) -> set[tuple[str, int, str]]:
    """Each day, month and year that the text could mean. The year may be left out, but not shortened."""
    words = re.findall(rf"\d+|{LETTER}+", text.casefold())
    parts = [word.lstrip("0") for word in words if not NO_PART_OF_DATE.fullmatch(word)]
    if len(parts) not in (2, 3):
        return set()
    first, second, third = [*parts, ""][:3]
    return {
        (day, number, year)
        for day, month, year in ((first, second, third), (second, first, third), (third, second, first))
        for number, name in enumerate(MONTHS.split(), 1)
        if month == str(number) or (len(month) > 2 and name.startswith(month))
        if re.fullmatch(r"\d\d? (\d{3,4})?", f"{day} {year}")
    }


def plain_number(text: str) -> str:
    """The number with a decimal point, a digit before that, and nothing between its thousands."""
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    if decimal := re.fullmatch(r"(-?)(\d*)[.,](\d+)", text):
        sign, whole, fraction = decimal.groups()
        return f"{sign}{whole or 0}.{fraction}"
    return text


def shortest(number: str) -> str:
    return number.rstrip("0").removesuffix(".") if number.count(".") == 1 else number


def forgiving(text: str) -> str:
    """The text without its capitals, spaces, accents, hyphens or full stop, and with plain signs."""
    # Digits must not run together: two squared is not 22, and one and a half is not eleven halves.
    text = re.sub(r"(?<=\d)(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
    text = re.sub(r"(?<=\d)(?:\s*(?=[¼-¾⅐-⅞])|\s+(?=\d+/\d))", "+", text)
    text = unicodedata.normalize("NFKD", text.translate(PLAIN)).casefold().translate(PLAIN)
    text = re.sub(r"[\u0300-\u0333\u00ad\u200b-\u200f]", "", text).replace("\u2044", "/")
    text = "".join(HYPHEN.sub("", " ".join(text.split())).split())
    return re.sub(r"(?<=[^.])\.$|(?<=[a-z])\^(?=\d)", "", text)


def as_text(answer: str | list[str] | None) -> str | None:
    return " + ".join(answer) if isinstance(answer, list) else answer


def reveal(
    table: Table, question: Question, choices: list[str], caption: str, answers: dict[str, Any]
) -> None:
    right = [player for player, answer in answers.items() if is_right(question, answer)]
    given = [answer for answer in answers.values() if answer]
    solution = (" and " if question["kind"] == "all" else " or ").join(question["right"])
    if choices:
        picks = Counter(
            pick for answer in given for pick in (answer if isinstance(answer, list) else [answer])
        )
        counts, marked = {choice: picks[choice] for choice in choices}, question["right"]
    else:
        # What pupils typed stays off the projector. Their teacher finds it in the marks.
        marked = question["right"][:1]
        counts = {marked[0]: len(right), "Something else": len(given) - len(right)}
    table.show([Heading(question["text"]), Bars(counts, marked=marked, most=len(answers))], caption=caption)
    table.say(
        f"The answer is {table.style(solution, 'green', bold=True)}. {len(right)} of {len(answers)} got it."
    )
    table.say(table.style("You were right.", "green"), to=right)
    table.say("Not this time.", to=[player for player in answers if answers[player] and player not in right])


def let_them_read(table: Table, seconds: float) -> None:
    """A negative time waits for as long as the host takes to press Next."""
    if seconds:
        table.wait("Next", seconds if seconds > 0 else None)


def sum_up(table: Table, outcomes: dict[str, dict[str, bool]]) -> bool:
    """Tells each player their mark, and shows the questions that were missed most, if any were."""
    for player in table.players:
        own = [marks[player] for marks in outcomes.values() if player in marks]
        table.say(f"You got {sum(own)} of {len(own)} right.", to=player)
    misses = Counter({title: list(marks.values()).count(False) for title, marks in outcomes.items()})
    worst = {title[:MAX_LABEL]: count for title, count in misses.most_common(MISSED_SHOWN) if count}
    if worst:
        most = max(map(len, outcomes.values()))
        table.show([Heading("Missed most"), Bars(worst, most=most)], caption="How many missed each question")
    return bool(worst)
