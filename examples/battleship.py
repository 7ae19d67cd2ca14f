"""A board game. Hide your fleet, then take turns to fire. Sink all five of the other's ships to win."""

import random
from itertools import cycle

from games import Heading, Table, Text

TITLE = "Battleship"
PLAYERS = 2

Cell = tuple[int, int]
Fleet = dict[Cell, str]

SIZE = 8
CELLS = [(row, column) for row in range(SIZE) for column in range(SIZE)]
SHIPS = {"carrier": 5, "battleship": 4, "cruiser": 3, "submarine": 3, "destroyer": 2}
HIT = Table.style("X", "red", bold=True, piece="cross")
MISS = Table.style("o", "cyan", piece="ring")
SHIP = Table.style("#", "green", piece="block")


def play(table: Table) -> str:
    first, second = table.players
    foe = {first: second, second: first}
    fleets = place_fleets(table)
    # Each shot is listed under the player at whom it was fired.
    shots: dict[str, list[Cell]] = {first: [], second: []}
    turns = cycle(table.players)
    while True:
        player = next(turns)
        show(table, foe, fleets, shots)
        if not afloat(fleets[player], shots[player]):
            return foe[player]
        fire(table, player, fleets[foe[player]], shots[foe[player]])
        table.score({me: len(SHIPS) - len(afloat(fleets[foe[me]], shots[foe[me]])) for me in table.players})


def place_fleets(table: Table) -> dict[str, Fleet]:
    table.show([Heading("Battleship"), Text("The fleets are taking up their places.")])
    fleets, undecided = {}, table.players
    while undecided:
        for player in undecided:
            fleets[player] = random_fleet()
            table.show(sea(fleets[player], [], with_ships=True), to=player, caption="Your fleet")
        answers = table.ask_all(
            "Sail like this?", ["Ready", "Shuffle"], players=undecided, bot=lambda _: "Ready"
        )
        undecided = [player for player, answer in answers.items() if answer == "Shuffle"]
    return fleets


def random_fleet() -> Fleet:
    fleet: Fleet = {}
    for ship, length in SHIPS.items():
        berths = [
            [(row + down * step, column + (1 - down) * step) for step in range(length)]
            for row, column in CELLS
            for down in (0, 1)
        ]
        clear = [
            berth for berth in berths if max(berth[-1]) < SIZE and not any(cell in fleet for cell in berth)
        ]
        fleet |= dict.fromkeys(random.choice(clear), ship)
    return fleet


def fire(table: Table, player: str, fleet: Fleet, shots: list[Cell]) -> None:
    untried = [cell for cell in CELLS if cell not in shots]
    wounds = [cell for cell in shots if fleet.get(cell) in afloat(fleet, shots)]
    cell = table.ask(player, "Where do you fire?", cells=untried, bot=lambda _: aim(untried, wounds))
    shots.append(cell)
    if cell not in fleet:
        table.say(f"{player} misses.")
    elif fleet[cell] in afloat(fleet, shots):
        table.say(f"{player} {table.style('hits', 'red')}.")
    else:
        table.say(f"{player} {table.style(f'sinks the {fleet[cell]}', 'red', bold=True)}.")


def afloat(fleet: Fleet, shots: list[Cell]) -> set[str]:
    return {ship for cell, ship in fleet.items() if cell not in shots}


def aim(untried: list[Cell], wounds: list[Cell]) -> Cell:
    """Fire beside a ship that was hit and is not yet sunk, if there is one."""
    beside = [
        (r, c) for r, c in untried if any(abs(r - row) + abs(c - column) == 1 for row, column in wounds)
    ]
    return random.choice(beside or untried)


def show(table: Table, foe: dict[str, str], fleets: dict[str, Fleet], shots: dict[str, list[Cell]]) -> None:
    """Watchers see both seas without the ships. Each player's own two boards then replace those."""
    for player, name in zip(table.players, (None, "fleet"), strict=True):
        table.show(sea(fleets[player], shots[player]), name=name, caption=f"{player}'s waters")
    for me, other in foe.items():
        table.show(sea(fleets[other], shots[other]), to=me, caption=f"{other}'s waters")
        table.show(sea(fleets[me], shots[me], with_ships=True), to=me, name="fleet", caption="Your fleet")


def sea(fleet: Fleet, shots: list[Cell], with_ships: bool = False) -> list[list[str]]:
    marks = dict.fromkeys(fleet if with_ships else [], SHIP)
    marks |= {cell: HIT if cell in fleet else MISS for cell in shots}
    return [[marks.get((row, column), " ") for column in range(SIZE)] for row in range(SIZE)]
