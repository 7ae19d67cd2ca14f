"""A duel. Each round both choose in secret: attack, heal, or gamble on an item."""

import random

from games import Bars, Table

TITLE = "Attack game"
PLAYERS = 2

# Each action has equally likely outcomes, written as (damage dealt, health gained).
ACTIONS = {
    "attack": [(20, 0), (40, 0)],
    "heal": [(0, 20), (0, 40)],
    "item": [(0, 0), (0, 0), (70, 0), (0, 50)],
}
PROMPT = "Attack (20 or 40), heal (20 or 40), or use an item (70 damage, 50 healing, or nothing)?"


def play(table: Table) -> list[str]:
    first, second = table.players
    foe = {first: second, second: first}
    health = dict.fromkeys(table.players, 100)
    show(table, health)
    while min(health.values()) > 0:
        actions = table.ask_all(PROMPT, ACTIONS, bot=lambda me: best_action(health[me], health[foe[me]]))
        for player, action in actions.items():
            damage, healing = random.choice(ACTIONS[action])
            health[foe[player]] -= damage
            health[player] += healing
            effect = f"{damage} damage" if damage else f"{healing} healing" if healing else "nothing happens"
            table.say(f"{player} chose {action}: {effect}.")
        show(table, health)
    return [player for player in table.players if health[player] > 0]


def show(table: Table, health: dict[str, int]) -> None:
    table.show(Bars(health, most=100), caption="Health")
    table.score(health)


def best_action(mine: int, theirs: int) -> str:
    """Heal when one hit could be the end, gamble when only an item could win now, and otherwise attack."""
    if mine <= 40 < theirs:
        return "item" if theirs <= 70 else "heal"
    if 40 < theirs <= 70:
        return random.choice(["attack", "item"])
    return "attack"
