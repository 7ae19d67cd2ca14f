"""Jump over your opponent's pieces until none can move. Jumps must be taken, and the far row makes a king."""

import random

from games import Table

TITLE = "Checkers"
PLAYERS = 2

Cell = tuple[int, int]
# A piece is "r" or "w", and a capital when it is a king. Red starts at the bottom.
Board = dict[Cell, str]

FORWARD = {"r": [-1], "w": [1], "R": [-1, 1], "W": [-1, 1]}
LAST_ROW = {"r": 0, "w": 7}
COLORS = {"r": "red", "w": "white"}
DARK, CHOSEN = "#3a3a3a", "#2e7d32"
UNDO = "Undo"
QUIET_TURNS = 60
"""After so many without a jump, it is a draw."""


def play(table: Table) -> str | None:
    dark = [(row, column) for row in range(8) for column in range(8) if (row + column) % 2]
    history = [{cell: "w" if cell[0] < 3 else "r" for cell in dark if cell[0] not in (3, 4)}]
    sides = dict(zip(table.players, "rw", strict=True))
    while True:
        board = history[-1]
        player, other = table.players if len(history) % 2 else reversed(table.players)
        show(table, board, sides)
        table.score({each: len(pieces(board, side)) for each, side in sides.items()})
        if not moves(board, sides[player]):
            return other
        if len(history) > QUIET_TURNS and len(history[-QUIET_TURNS]) == len(board):
            return None
        buttons = [UNDO] if len(history) > 2 else []
        start = pick(table, player, sides[player], "Which piece?", list(moves(board, sides[player])), buttons)
        if start is None:
            if (
                table.ask(other, f"May {player} take back a move?", ["Yes", "No"], bot=lambda _: "Yes")
                == "Yes"
            ):
                del history[-2:]
        elif after := move(table, dict(board), sides, player, start):
            history.append(after)


def move(table: Table, board: Board, sides: dict[str, str], player: str, start: Cell) -> Board | None:
    """The board after the piece has gone as far as it must, or None if the player puts it back."""
    side = sides[player]
    ends = moves(board, side)[start]
    while ends:
        table.show(grid(board, side, start), to=player, caption=caption(sides), **labels(side))
        end = pick(table, player, side, "Where to?", ends, [UNDO])
        if end is None:
            return None
        piece, is_jump = board.pop(start), abs(end[0] - start[0]) == 2
        board[end] = piece.upper() if end[0] == LAST_ROW[side] else piece
        if is_jump:
            del board[between(start, end)]
        start, ends = end, jumps(board, end) if is_jump and board[end] == piece else []
    return board


def pick(
    table: Table, player: str, side: str, prompt: str, cells: list[Cell], buttons: list[str]
) -> Cell | None:
    """One of `cells`, or None for a button."""
    offered = [as_seen(cell, side) for cell in cells]
    answer = table.ask(player, prompt, buttons, cells=offered, bot=lambda _: random.choice(offered))
    return None if answer in buttons else as_seen(answer, side)


def pieces(board: Board, side: str) -> list[Cell]:
    return [cell for cell, piece in board.items() if piece.lower() == side]


def moves(board: Board, side: str) -> dict[Cell, list[Cell]]:
    """Where each piece that may move can go."""
    jumping = {cell: ends for cell in pieces(board, side) if (ends := jumps(board, cell))}
    return jumping or {cell: ends for cell in pieces(board, side) if (ends := free(board, cell, 1))}


def jumps(board: Board, start: Cell) -> list[Cell]:
    mine = board[start].lower()
    return [end for end in free(board, start, 2) if board.get(between(start, end), mine).lower() != mine]


def free(board: Board, start: Cell, distance: int) -> list[Cell]:
    row, column = start
    ends = [
        (row + down * distance, column + side * distance)
        for down in FORWARD[board[start]]
        for side in (-1, 1)
    ]
    return [end for end in ends if end not in board and min(end) >= 0 and max(end) < 8]


def between(start: Cell, end: Cell) -> Cell:
    return (start[0] + end[0]) // 2, (start[1] + end[1]) // 2


def as_seen(cell: Cell, side: str) -> Cell:
    """White sees the board turned round. Turning it twice gives the cell back."""
    return cell if side == "r" else (7 - cell[0], 7 - cell[1])


def labels(side: str) -> dict[str, str]:
    """They turn with the board, so that a square has one name for both players."""
    step = 1 if side == "r" else -1
    return {"rows": "87654321"[::step], "columns": "abcdefgh"[::step]}


def show(table: Table, board: Board, sides: dict[str, str]) -> None:
    table.show(grid(board, "r"), caption=caption(sides), **labels("r"))
    table.show(grid(board, "w"), to=table.players[1], caption=caption(sides), **labels("w"))


def grid(board: Board, side: str, chosen: Cell | None = None) -> list[list[str]]:
    def square(cell: Cell) -> str:
        piece = board.get(cell, " ")
        background = CHOSEN if cell == chosen else DARK if sum(cell) % 2 else None
        return Table.style(piece, COLORS.get(piece.lower()), background, bold=True)

    return [[square(as_seen((row, column), side)) for column in range(8)] for row in range(8)]


def caption(sides: dict[str, str]) -> str:
    return ", ".join(f"{player} is {COLORS[side]}" for player, side in sides.items())
