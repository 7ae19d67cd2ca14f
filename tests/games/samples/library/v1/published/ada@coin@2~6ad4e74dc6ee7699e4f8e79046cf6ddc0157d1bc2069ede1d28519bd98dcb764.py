TITLE = "Coin"


def play(table):
    return table.players[0]
