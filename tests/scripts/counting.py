"""Players add to a total in turn, until one of them stops."""

PLAYERS = 1, 32


def play(table):
    total = 0
    while True:
        for player in table.players:
            table.show(f"total {total}")
            choice = table.ask(player, "Add?", [1, 2, 3, "stop"], bot=lambda _: 1)
            if choice == "stop":
                return player
            total += choice
            table.say(f"{player} added {choice}")
