"""Crack your opponent's four digits first. 1A2B means one digit in its place, and two in the wrong place."""

import random
from itertools import permutations
from string import digits

from games import Rows, Table

TITLE = "Number guessing"
PLAYERS = 2

Scores = list[tuple[str, str]]


def play(table: Table) -> str | None:
    first, second = table.players
    secrets = table.ask_all("Choose four different digits.", check=four_digits, bot=lambda _: any_number())
    targets = {first: secrets[second], second: secrets[first]}
    scores: dict[str, Scores] = {first: [], second: []}
    for player, secret in secrets.items():
        table.say(f"Your number is {secret}.", to=player)
    while True:
        guesses = table.ask_all("Your guess?", check=four_digits, bot=lambda me: best_guess(scores[me]))
        for player, guess in guesses.items():
            scores[player].append((guess, score(guess, targets[player])))
            table.say(f"{player} guessed {guess}: {colored(score(guess, targets[player]))}")
        table.show(latest_guesses(scores), caption="A: in its place. B: in the wrong place.")
        if right := [player for player, guess in guesses.items() if guess == targets[player]]:
            table.say(f"{first} had {secrets[first]}, and {second} had {secrets[second]}.")
            return right[0] if len(right) == 1 else None


def four_digits(answer: str) -> str:
    number = "".join(answer.split())
    if len(number) != 4 or len(set(number) & set(digits)) != 4:
        raise ValueError("Type four different digits, such as 0472.")
    return number


def score(guess: str, secret: str) -> str:
    in_place = sum(mine == theirs for mine, theirs in zip(guess, secret, strict=True))
    return f"{in_place}A{sum(digit in secret for digit in guess) - in_place}B"


def colored(result: str) -> str:
    return Table.style(result[:2], "green") + Table.style(result[2:], "yellow")


def latest_guesses(scores: dict[str, Scores]) -> Rows:
    columns = [[f"{guess} {colored(result)}" for guess, result in each[-10:]] for each in scores.values()]
    return Rows(zip(*columns, strict=True), header=list(scores))


def any_number() -> str:
    return "".join(random.sample(digits, 4))


def best_guess(scores: Scores) -> str:
    """Any number that would have earned every score so far."""
    numbers = map("".join, permutations(random.sample(digits, 10), 4))
    return next(number for number in numbers if all(score(old, number) == result for old, result in scores))
