"""Uses much that version 1.0 lacks."""

OPTIONS = {"word": "none"}


def play(table):
    player = table.players[1]
    table.show([["x", "."]], name="fleet")
    table.show([[".", "."]], columns=["b", "a"])
    cell = table.ask(player, "Where?", ["pass"], cells=[(0, 0), (0, 1)], seconds=60)
    table.say(f"{player} chose {cell}")
    table.score({each: int(each == player) for each in table.players})
    return player
