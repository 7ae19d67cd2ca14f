"""Everyone bids at once, and the highest bid wins."""

PLAYERS = 2, 6


def play(table):
    bids = table.ask_all("Your bid?", range(100))
    table.say(" ".join(f"{player}={bid}" for player, bid in bids.items()))
    return max(bids, key=bids.get)
