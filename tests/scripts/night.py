"""The second player is asked in secret, while the first two have a chat of their own."""

PLAYERS = 2, 8
OPTIONS = {"password": ""}


def play(table):
    table.chat(table.players[:2])
    guess = table.ask(table.players[1], "Prowl where?", secret=True)
    table.chat()
    table.say("Right." if guess == table.options["password"] else "Wrong.")
    table.ask(table.players[0], "Sleep well?")
