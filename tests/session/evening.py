"""Roles, a secret choice, a timed question and two races."""

PLAYERS = 2, 3
OPTIONS = {"prize": 1}


def play(table):
    first, second, *_ = table.players
    table.say("You are the seer.", to=first)
    table.say("You are the wolf.", to=second)
    table.ask(first, "Press Enter to begin")
    table.say("The other one is the wolf.", to=first)
    table.ask(second, "Eat whom?", table.players, secret=True)
    table.ask_all("Vote?", table.players, seconds=600)
    winners = [table.ask_any("Buzz!", ["buzz"])[0] for _ in range(2)]
    late = table.ask(first, "Too slow?", seconds=1, default="yes")
    table.say(table.style(f"{winners} {late}", "red"))
    table.score({first: table.options["prize"]})
    return first
