"""The board game of noughts and crosses: get three in a row before your opponent does."""

import random

from games import Table

TITLE = "Tic-tac-toe"
PLAYERS = 2

Cell = tuple[int, int]
Board = list[list[str]]

CELLS = [(row, column) for row in range(3) for column in range(3)]
ROWS = [CELLS[0:3], CELLS[3:6], CELLS[6:9]]
COLUMNS = [CELLS[0::3], CELLS[1::3], CELLS[2::3]]
DIAGONALS = [CELLS[0::4], CELLS[2:7:2]]
LINES = ROWS + COLUMNS + DIAGONALS
PIECES = {"X": Table.style("X", "red", piece="cross"), "O": Table.style("O", "blue", piece="ring")}


def play(table: Table) -> str | None:
    board = [[" "] * 3 for _ in range(3)]
    marks = dict(zip(table.players, "XO", strict=True))
    caption = ", ".join(f"{player} is {mark}" for player, mark in marks.items())
    table.show(pieces(board), caption=caption)
    for turn in range(9):
        player = table.players[turn % 2]
        prompt = f"Where does your {marks[player]} go?"
        row, column = table.ask(player, prompt, cells=free(board), bot=lambda me: best_cell(board, marks[me]))
        board[row][column] = marks[player]
        table.show(pieces(board), caption=caption)
        if any(marks_on(board, line) == marks[player] * 3 for line in LINES):
            return player
    return None


def pieces(board: Board) -> Board:
    return [[PIECES.get(mark, mark) for mark in row] for row in board]


def free(board: Board) -> list[Cell]:
    return [(row, column) for row, column in CELLS if board[row][column] == " "]


def marks_on(board: Board, line: list[Cell]) -> str:
    return "".join(board[row][column] for row, column in line).replace(" ", "")


def best_cell(board: Board, mine: str) -> Cell:
    """Win, or else block, or else take the cell with the most promise. A clever fork still beats it."""
    theirs = "O" if mine == "X" else "X"
    worth = {mine * 2: 1000, theirs * 2: 100, mine: 3, theirs: 2, "": 1}

    def promise(cell: Cell) -> float:
        return random.random() + sum(worth.get(marks_on(board, line), 0) for line in LINES if cell in line)

    return max(free(board), key=promise)
