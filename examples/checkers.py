"""The board game of draughts: jump over your opponent's pieces until none can move.

Jumps must be taken, and the far row makes a king.
"""

import random

from games import Table

TITLE = "Checkers"
PLAYERS = 2

Cell = tuple[int, int]
# A piece is "r" or "w", and a capital when it is a king. Red starts at the bottom.
Board = dict[Cell, str]
Moves = dict[Cell, list[Cell]]

FORWARD = {"r": [-1], "w": [1], "R": [-1, 1], "W": [-1, 1]}
LAST_ROW = {"r": 0, "w": 7}
COLORS = {"r": "red", "w": "white"}
LIGHT, DARK = "#e8d9bd", "#a07c55"
UNDO = "Undo"
QUIET_TURNS = 60
"""After so many turns without a jump, it is a draw."""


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
        if after := take_turn(table, dict(board), sides, player, may_undo=len(history) > 2):
            history.append(after)
        elif table.ask(other, f"May {player} take back a move?", ["Yes", "No"], bot=lambda _: "Yes") == "Yes":
            del history[-2:]


def take_turn(table: Table, board: Board, sides: dict[str, str], player: str, may_undo: bool) -> Board | None:
    """The board after a piece has gone as far as it must, or None if the player asks to undo."""
    side = sides[player]
    move = pick(table, player, side, "Your move?", moves(board, side), [UNDO] if may_undo else [])
    if move is None:
        return None
    while move:
        start, end = move
        piece, is_jump = board.pop(start), abs(end[0] - start[0]) == 2
        board[end] = piece.upper() if end[0] == LAST_ROW[side] else piece
        if is_jump:
            del board[between(start, end)]
        if not is_jump or board[end] != piece or not jumps(board, end):
            break
        show(table, board, sides)
        move = pick(table, player, side, "Jump again.", {end: jumps(board, end)}, [])
    return board


def pick(
    table: Table, player: str, side: str, prompt: str, allowed: Moves, buttons: list[str]
) -> tuple[Cell, Cell] | None:
    """One of the allowed moves, or None for a button."""
    seen = {as_seen(start, side): [as_seen(end, side) for end in ends] for start, ends in allowed.items()}
    pairs = [(start, end) for start, ends in seen.items() for end in ends]
    answer = table.ask(player, prompt, buttons, moves=seen, bot=lambda _: random.choice(pairs))
    return None if answer in buttons else (as_seen(answer[0], side), as_seen(answer[1], side))


def pieces(board: Board, side: str) -> list[Cell]:
    return [cell for cell, piece in board.items() if piece.lower() == side]


def moves(board: Board, side: str) -> Moves:
    """Where each piece that may move can go."""
    jumping = {cell: ends for cell in pieces(board, side) if (ends := jumps(board, cell))}
    return jumping or {cell: ends for cell in pieces(board, side) if (ends := empty_squares(board, cell, 1))}


def jumps(board: Board, start: Cell) -> list[Cell]:
    mine = board[start].lower()
    return [
        end for end in empty_squares(board, start, 2) if board.get(between(start, end), mine).lower() != mine
    ]


def empty_squares(board: Board, start: Cell, distance: int) -> list[Cell]:
    row, column = start
    ends = [
        (row + down * distance, column + across * distance)
        for down in FORWARD[board[start]]
        for across in (-1, 1)
    ]
    return [end for end in ends if end not in board and min(end) >= 0 and max(end) < 8]


def between(start: Cell, end: Cell) -> Cell:
    return (start[0] + end[0]) // 2, (start[1] + end[1]) // 2


def as_seen(cell: Cell, side: str) -> Cell:
    """White sees the board turned round. Turning it twice gives the cell back."""
    return cell if side == "r" else (7 - cell[0], 7 - cell[1])


def labels(side: str) -> dict[str, str]:
    """The labels turn with the board, so that a square has one name for both players."""
    step = 1 if side == "r" else -1
    return {"rows": "87654321"[::step], "columns": "abcdefgh"[::step]}


def show(table: Table, board: Board, sides: dict[str, str]) -> None:
    table.show(grid(board, "r"), caption=caption(sides), **labels("r"))
    table.show(grid(board, "w"), to=table.players[1], caption=caption(sides), **labels("w"))


def grid(board: Board, side: str) -> list[list[str]]:
    def square(cell: Cell) -> str:
        piece, shade = board.get(cell, " "), DARK if sum(cell) % 2 else LIGHT
        shape = "disc" if cell in board else None
        return Table.style(piece, COLORS.get(piece.lower()), shade, bold=True, piece=shape)

    return [[square(as_seen((row, column), side)) for column in range(8)] for row in range(8)]


def caption(sides: dict[str, str]) -> str:
    return ", ".join(f"{player} is {COLORS[side]}" for player, side in sides.items())
