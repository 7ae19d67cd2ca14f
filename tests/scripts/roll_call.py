"""A point for each answer, from whoever is there."""

PLAYERS = 1, 32
DROP_IN = True


def play(table):
    points = {}
    for number in range(2):
        table.reseat()
        for player, answer in table.ask_all(f"Here {number}?", ["yes"], seconds=600).items():
            points[player] = points.get(player, 0) + (answer == "yes")
        table.score(points)
    return points
