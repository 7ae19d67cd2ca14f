"""A board game: drop discs into columns, and connect 4 in a row, across, down or diagonally."""

import random
from operator import itemgetter

from games import Table

TITLE = "Connect four"
PLAYERS = 2

# The board is one list, row after row from the top, and a place is an index into it.
Board = list[str]

WIDTH, HEIGHT = 7, 6
COLUMNS = "abcdefg"
LINES = [
    [(row + down * step) * WIDTH + column + across * step for step in range(4)]
    for row in range(HEIGHT)
    for column in range(WIDTH)
    for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]
    if row + down * 3 < HEIGHT and 0 <= column + across * 3 < WIDTH
]
LINES_THROUGH = [[itemgetter(*line) for line in LINES if place in line] for place in range(WIDTH * HEIGHT)]
OTHER = {"X": "O", "O": "X"}
COLORS = {"X": "red", "O": "yellow"}
WIN = 10_000


def play(table: Table) -> str | None:
    board = [" "] * WIDTH * HEIGHT
    discs = dict(zip(table.players, "XO", strict=True))
    caption = ", ".join(f"{player} is {colored(table, disc)}" for player, disc in discs.items())
    table.show(rows(table, board), caption=caption)
    for turn in range(WIDTH * HEIGHT):
        player = table.players[turn % 2]
        prompt = f"Which column for your {colored(table, discs[player])}?"
        column = table.ask(player, prompt, landings(board), bot=lambda me: best_column(board, discs[me]))
        place = landings(board)[column]
        board[place] = discs[player]
        table.show(rows(table, board), caption=caption)
        if any(line(board).count(discs[player]) == 4 for line in LINES_THROUGH[place]):
            return player
    return None


def rows(table: Table, board: Board) -> list[list[str]]:
    discs = [colored(table, disc) for disc in board]
    return [discs[start : start + WIDTH] for start in range(0, len(board), WIDTH)]


def colored(table: Table, disc: str) -> str:
    return table.style(disc, COLORS[disc], bold=True, piece="disc") if disc in COLORS else disc


def landings(board: Board) -> dict[str, int]:
    """Where a disc would come to rest, for each column that has room."""
    room = [board[column::WIDTH].count(" ") for column in range(WIDTH)]
    return {COLUMNS[column]: (free - 1) * WIDTH + column for column, free in enumerate(room) if free}


def best_column(board: Board, disc: str) -> str:
    places = landings(board)
    return max(places, key=lambda column: worth(board, places[column], disc, 3) + 2 * random.random())


def worth(board: Board, place: int, disc: str, ahead: int, floor: int = -10 * WIN) -> int:
    """What a move gains, less the worth of the best reply. It stops looking once that is `floor` or worse."""
    gain = 0
    for line in LINES_THROUGH[place]:
        discs = line(board)
        if OTHER[disc] not in discs:
            gain += (1, 3, 9, WIN * (ahead + 1))[discs.count(disc)]
        elif disc not in discs:
            gain += (0, 1, 4, 13)[discs.count(OTHER[disc])]
    if gain >= WIN or ahead == 0 or board.count(" ") == 1:
        return gain
    after = [*board[:place], disc, *board[place + 1 :]]
    best_reply = -10 * WIN
    for reply in landings(after).values():
        best_reply = max(best_reply, worth(after, reply, OTHER[disc], ahead - 1, best_reply))
        if gain - best_reply <= floor:
            break
    return gain - best_reply
