TITLE = "Duel"


def play(table):
    return table.players[0]
