"""The classic board game: trap the other king. For a clock, set the minutes that each side has.

The rules come first in this file, then the computer player, and then the match.
"""

import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from games import Rows, Table

TITLE = "Chess"
PLAYERS = 2
OPTIONS = {"minutes": 0, "extra_seconds_a_move": 0, "random_sides": False}
OPTION_RANGES = {"minutes": (0, 60), "extra_seconds_a_move": (0, 60)}

# The rules. A square is a number from 0, which is a8, to 63, which is h1. White's pieces are capitals.

WHITE, BLACK = "White", "Black"
OTHER = {WHITE: BLACK, BLACK: WHITE}
PIECES = {WHITE: "PNBRQK", BLACK: "pnbrqk"}
EMPTY = "."
SQUARES = [file + rank for rank in "87654321" for file in "abcdefgh"]
FORWARD = {WHITE: -8, BLACK: 8}
PAWN_ROW = {WHITE: 6, BLACK: 1}


def rays(square: int, directions: list[tuple[int, int]], reach: int) -> list[list[int]]:
    """The squares in each direction, nearest first, as far as the edge of the board."""
    row, column = divmod(square, 8)
    lines = [
        [(row + down * step, column + across * step) for step in range(1, reach + 1)]
        for down, across in directions
    ]
    return [ray for line in lines if (ray := [r * 8 + c for r, c in line if 0 <= r < 8 and 0 <= c < 8])]


STRAIGHT = [(-1, 0), (1, 0), (0, -1), (0, 1)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
LEAPS = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)]
ATTACKS = {
    piece: [rays(square, directions, reach) for square in range(64)]
    for pieces, directions, reach in [
        ("P", DIAGONAL[:2], 1),
        ("p", DIAGONAL[2:], 1),
        ("Nn", LEAPS, 1),
        ("Bb", DIAGONAL, 7),
        ("Rr", STRAIGHT, 7),
        ("Qq", STRAIGHT + DIAGONAL, 7),
        ("Kk", STRAIGHT + DIAGONAL, 1),
    ]
    for piece in pieces
}


class Move(NamedTuple):
    start: int
    end: int
    promotion: str = ""


class Position(NamedTuple):
    board: str
    side: str = WHITE
    """The side that is to move."""
    castling: tuple[int, ...] = ()
    """The squares of the rooks that may still castle."""
    passed: int | None = None
    """The square that a pawn has just passed over, where it may be taken en passant."""
    quiet: int = 0
    """How many turns have gone by since a capture or a pawn's move."""

    def legal_moves(self) -> list[Move]:
        return [move for move in self.tries() if not self.after(move).in_check(self.side)]

    def tries(self) -> Iterator[Move]:
        """Every move that the pieces can make, even if it leaves the king in check."""
        board, mine = self.board, PIECES[self.side]
        for start, piece in enumerate(board):
            if piece == mine[0]:
                yield from self.pawn_moves(start)
            elif piece in mine:
                for ray in ATTACKS[piece][start]:
                    for end in ray:
                        if board[end] not in mine:
                            yield Move(start, end)
                        if board[end] != EMPTY:
                            break
        yield from self.castling_moves()

    def pawn_moves(self, start: int) -> list[Move]:
        board, step, theirs = self.board, FORWARD[self.side], PIECES[OTHER[self.side]]
        ends = [end for [end] in ATTACKS[board[start]][start] if board[end] in theirs or end == self.passed]
        if board[start + step] == EMPTY:
            ends.append(start + step)
            if start // 8 == PAWN_ROW[self.side] and board[start + 2 * step] == EMPTY:
                ends.append(start + 2 * step)
        if start // 8 == PAWN_ROW[OTHER[self.side]]:
            return [Move(start, end, piece) for end in ends for piece in PIECES[self.side][1:5]]
        return [Move(start, end) for end in ends]

    def castling_moves(self) -> Iterator[Move]:
        king = self.king(self.side)
        for rook in self.castling:
            step = 1 if rook > king else -1
            if (
                self.board[rook] in PIECES[self.side]
                and all(self.board[square] == EMPTY for square in range(king + step, rook, step))
                and not any(self.is_attacked(square, OTHER[self.side]) for square in (king, king + step))
            ):
                yield Move(king, king + 2 * step)

    def after(self, move: Move) -> "Position":
        start, end, promotion = move
        board, castling, passed = list(self.board), self.castling, None
        piece = board[start]
        quiet = 0 if piece in "Pp" or board[end] != EMPTY else self.quiet + 1
        board[start], board[end] = EMPTY, promotion or piece
        if piece in "Pp" and end == self.passed:
            board[end - FORWARD[self.side]] = EMPTY
        elif piece in "Pp" and abs(end - start) == 16:
            passed = (start + end) // 2
        elif piece in "Kk":
            castling = tuple(rook for rook in castling if self.board[rook] not in PIECES[self.side])
            if abs(end - start) == 2:
                corner = start + 3 if end > start else start - 4
                board[corner], board[(start + end) // 2] = EMPTY, board[corner]
        if start in castling or end in castling:
            castling = tuple(rook for rook in castling if rook not in (start, end))
        return Position("".join(board), OTHER[self.side], castling, passed, quiet)

    def king(self, side: str) -> int:
        return self.board.index(PIECES[side][-1])

    def in_check(self, side: str) -> bool:
        return self.is_attacked(self.king(side), OTHER[side])

    def is_attacked(self, square: int, by: str) -> bool:
        """A knight attacks this square if a knight standing here would attack it, and so for every piece."""
        board = self.board
        for attacker, twin in zip(PIECES[by], PIECES[OTHER[by]], strict=True):
            for ray in ATTACKS[twin][square]:
                for seen in ray:
                    if board[seen] == attacker:
                        return True
                    if board[seen] != EMPTY:
                        break
        return False

    def can_mate(self, side: str) -> bool:
        """Whether `side` has the pieces to mate, however badly the other plays."""
        mine, theirs = (
            "".join(piece.lower() for piece in self.board if piece in PIECES[each][:-1])
            for each in (side, OTHER[side])
        )
        # A lone knight, or bishops on one colour, can mate only a king that is hemmed in by its own pieces.
        if mine == "n":
            return any(piece != "q" for piece in theirs)
        if set(mine) == {"b"}:
            colours = {is_dark(square) for square, piece in enumerate(self.board) if piece in "Bb"}
            return len(colours) == 2 or "p" in theirs or "n" in theirs
        return bool(mine)

    def identity(self) -> tuple[object, ...]:
        """A position is repeated when the pieces, the rights to castle and the moves are all the same."""
        return self.board, self.side, self.castling, *self.legal_moves()


START = Position("rnbqkbnr" + "p" * 8 + EMPTY * 32 + "P" * 8 + "RNBQKBNR", castling=(0, 7, 56, 63))
Seen = Counter[tuple[object, ...]]


class Ending(NamedTuple):
    winner: str | None
    reason: str


def ending(position: Position, seen: Seen) -> Ending | None:
    """`seen` counts the positions that came before this one."""
    if not position.legal_moves():
        if position.in_check(position.side):
            return Ending(OTHER[position.side], "Checkmate")
        return Ending(None, "Stalemate")
    if not position.can_mate(WHITE) and not position.can_mate(BLACK):
        return Ending(None, "Neither side has the pieces to mate")
    if seen[position.identity()] >= 2:
        return Ending(None, "The same position has come three times")
    if position.quiet >= 100:
        return Ending(None, "Fifty moves have gone by with no capture and no pawn's move")
    return None


def is_dark(square: int) -> bool:
    return sum(divmod(square, 8)) % 2 == 1


# The computer player. It tries each move and each reply, and then follows the captures a little further.

VALUES = {EMPTY: 0, "p": 100, "n": 300, "b": 320, "r": 500, "q": 900, "k": 0}
CENTRALITY = [7 - (abs(2 * row - 7) + abs(2 * column - 7)) // 2 for row in range(8) for column in range(8)]
MATE = 100_000
CAPTURES_AHEAD = 3


def piece_worth(piece: str, square: int) -> int:
    """What a piece on this square is worth to White."""
    kind, advance = piece.lower(), 7 - square // 8 if piece.isupper() else square // 8
    placing = CENTRALITY[square] * {"p": 4, "n": 8, "b": 5, "r": 1, "q": 1}.get(kind, 0)
    worth = VALUES[kind] + placing + (2 * advance * advance if kind == "p" else 0)
    return worth if piece.isupper() else -worth


WORTHS = [{piece: piece_worth(piece, square) for piece in [EMPTY, *ATTACKS]} for square in range(64)]


def standing(position: Position) -> int:
    """How things look for the side to move, without looking ahead."""
    lead = sum(map(dict.__getitem__, WORTHS, position.board))
    white, black = position.king(WHITE), position.king(BLACK)
    centred = CENTRALITY[white] - CENTRALITY[black]
    if position.board.count(EMPTY) < 50:
        lead -= 10 * centred
    else:
        # On an open board the kings come out, and the one that is ahead goes after the other.
        distance = abs(white // 8 - black // 8) + abs(white % 8 - black % 8)
        lead += 10 * centred + (-8 if lead > 0 else 8) * distance
    return lead if position.side == WHITE else -lead


def promising_first(position: Position, moves: list[Move]) -> list[Move]:
    """Taking a big piece with a small one is most often best, and trying it first cuts the search short."""
    values = [VALUES[piece] for piece in position.board.lower()]
    return sorted(moves, key=lambda move: values[move.start] - 10 * values[move.end])


def search(position: Position, depth: int, floor: int, ceiling: int) -> int:
    """The worth of the best move, by alpha-beta. From a depth of 0, only captures and escapes are tried."""
    in_check = position.in_check(position.side)
    if depth > 0 or (in_check and depth > -CAPTURES_AHEAD):
        moves = position.legal_moves()
        if not moves:
            return -MATE - depth if in_check else 0
    else:
        floor = max(floor, standing(position))
        if floor >= ceiling or depth <= -CAPTURES_AHEAD:
            return floor
        moves = [move for move in position.tries() if position.board[move.end] != EMPTY or move.promotion]
    for move in promising_first(position, moves):
        after = position.after(move)
        if not after.in_check(position.side):
            floor = max(floor, -search(after, depth - 1, -ceiling, -floor))
            if floor >= ceiling:
                break
    return floor


def best_move(position: Position, seen: Seen) -> Move:
    moves = position.legal_moves()
    best, best_worth = moves[0], -2 * MATE
    for move in promising_first(position, moves):
        after = position.after(move)
        result = ending(after, seen)
        if result and result.winner:
            return move
        # A little chance keeps it from playing the same match every time.
        whim = random.randrange(8)
        worth = 0 if result else whim - search(after, 1, -2 * MATE, whim - best_worth)
        if worth > best_worth:
            best, best_worth = move, worth
    return best


# The match.

Cell = tuple[int, int]

NAMES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}
PROMOTIONS = {"Queen": "q", "Rook": "r", "Bishop": "b", "Knight": "n"}
# The mark after the black pawn keeps a phone from drawing it as an emoji.
FIGURES = dict(zip("PNBRQKnbrqk.", "♙♘♗♖♕♔♞♝♜♛♚ ", strict=True)) | {"p": "♟\ufe0e"}
PLAIN, MOVED, CHECKED = ("#f2e3c6", "#c9a478"), ("#f3ec8c", "#d6c755"), ("#f08a7a", "#f08a7a")
"""Each is the colour of a light square, and of a dark one."""
OFFER, ACCEPT, RESIGN = "Offer a draw", "Accept the draw", "Resign"
LONGEST_CLOCK = 3600
FOLLOW_UP_SECONDS = 30
"""With a clock, a question that follows a move or a button has this long, and then takes its default."""


class OutOfTime(Exception):
    pass


class ChessMatch:
    def __init__(self, table: Table) -> None:
        self.table = table
        seats = random.sample(table.players, 2) if table.options["random_sides"] else table.players
        self.players = dict(zip((WHITE, BLACK), seats, strict=True))
        self.clocks: dict[str, float] = {}
        if table.options["minutes"]:
            self.clocks = dict.fromkeys(self.players, 60 * table.options["minutes"])
        self.position = START
        self.seen: Seen = Counter()
        self.last_move: Move | None = None
        self.taken = {WHITE: "", BLACK: ""}
        self.offers_draw = {WHITE: False, BLACK: False}

    def turn(self) -> Ending | None:
        side, other = self.position.side, OTHER[self.position.side]
        news = f"{side} is in check." if self.position.in_check(side) else f"{side} to move."
        self.show(f"{news} {other} has {self.time_left(other)}." if self.clocks else news)
        try:
            action = self.choose_action()
        except OutOfTime:
            if self.position.can_mate(other):
                return Ending(other, f"{side} is out of time")
            return Ending(None, f"{side} is out of time, but {other} could not mate")
        if isinstance(action, Ending):
            return action
        self.make(action)
        return ending(self.position, self.seen)

    def choose_action(self) -> Move | Ending:
        side, other = self.position.side, OTHER[self.position.side]
        legal = self.position.legal_moves()
        moves: dict[Cell, list[Cell]] = {}
        for start, end in dict.fromkeys(move[:2] for move in legal):
            moves.setdefault(cell_of(start, side), []).append(cell_of(end, side))
        while True:
            prompt, buttons = "Your move?", [OFFER, RESIGN]
            if self.offers_draw[other]:
                prompt, buttons = f"{self.players[other]} offers a draw. Your move?", [ACCEPT, RESIGN]
            elif self.offers_draw[side]:
                prompt, buttons = "Your offer goes with your move. Your move?", [RESIGN]
            answer = self.ask(prompt, buttons, moves=moves, bot=lambda _: self.computer_action())
            if answer == ACCEPT:
                return Ending(None, "A draw is agreed")
            if answer == OFFER:
                self.offers_draw[side] = True
            elif answer != RESIGN:
                start, end = (square_of(cell, side) for cell in answer)
                return self.choose_promotion([move for move in legal if move[:2] == (start, end)])
            elif self.ask("Do you resign?", ["Yes", "No"], default="No", bot=lambda _: "No") == "Yes":
                return Ending(other, f"{side} resigns")

    def choose_promotion(self, moves: list[Move]) -> Move:
        """`moves` are all those between two squares, and there are several only when a pawn is promoted."""
        if len(moves) == 1:
            return moves[0]
        by_kind = {move.promotion.lower(): move for move in moves}
        by_name = {name: by_kind[kind] for name, kind in PROMOTIONS.items()}

        def strongest(_player: str) -> str:
            after = {name: self.position.after(move) for name, move in by_name.items()}
            return min(after, key=lambda name: search(after[name], 1, -2 * MATE, 2 * MATE))

        return by_name[self.ask("What does your pawn become?", list(by_name), default="Queen", bot=strongest)]

    def computer_action(self) -> str | tuple[Cell, Cell]:
        side = self.position.side
        if self.offers_draw[OTHER[side]] and search(self.position, 1, -2 * MATE, 2 * MATE) < -VALUES["p"]:
            return ACCEPT
        move = best_move(self.position, self.seen)
        return cell_of(move.start, side), cell_of(move.end, side)

    def ask(self, prompt: str, choices: list[str], default: str | None = None, **how: Any) -> Any:  # noqa: ANN401
        """Ask the side that is to move, on its own clock. Only a follow-up has a `default`."""
        side = self.position.side
        player = self.players[side]
        if not self.clocks:
            return self.table.ask(player, prompt, choices, **how)
        left = self.clocks[side]
        seconds = min(left, FOLLOW_UP_SECONDS) if default else left
        answer = self.table.ask(player, prompt, choices, seconds=seconds, **how)
        self.clocks[side] = max(0, left - self.table.elapsed.get(player, seconds))
        if answer is None and seconds == left:
            raise OutOfTime
        return answer or default

    def make(self, move: Move) -> None:
        before, side = self.position, self.position.side
        self.seen[before.identity()] += 1
        self.position, self.last_move = before.after(move), move
        lost = Counter(before.board) - Counter(self.position.board)
        taken = "".join(piece for piece in lost if piece in PIECES[OTHER[side]])
        self.taken[side] += taken
        self.table.say(f"{self.players[side]} {describe(before, move, taken)}.")
        if self.offers_draw[side]:
            self.table.say(f"{self.players[side]} offers a draw.")
        self.offers_draw[OTHER[side]] = False
        if self.clocks:
            extra = self.table.options["extra_seconds_a_move"]
            self.clocks[side] = min(self.clocks[side] + extra, LONGEST_CLOCK)

    def show(self, caption: str) -> None:
        """Everyone is shown White's view, and then Black's is replaced by the board turned round."""
        for side, viewer in ((WHITE, None), (BLACK, self.players[BLACK])):
            grid = [[self.square(square_of((row, column), side)) for column in range(8)] for row in range(8)]
            step = 1 if side == WHITE else -1
            self.table.show(grid, viewer, caption, rows="87654321"[::step], columns="abcdefgh"[::step])
        self.table.show(Rows(map(self.summary, self.players)), name="players")

    def square(self, square: int) -> str:
        position, colours = self.position, PLAIN
        if square == position.king(position.side) and position.in_check(position.side):
            colours = CHECKED
        elif self.last_move and square in self.last_move[:2]:
            colours = MOVED
        return self.table.style(FIGURES[position.board[square]], "#000000", colours[is_dark(square)])

    def summary(self, side: str) -> list[str]:
        taken = sorted(self.taken[side], key=lambda piece: -VALUES[piece.lower()])
        return [f"{side}: {self.players[side]}", "".join(FIGURES[piece] for piece in taken)]

    def time_left(self, side: str) -> str:
        minutes, seconds = divmod(round(self.clocks[side]), 60)
        return f"{minutes}:{seconds:02}"


def play(table: Table) -> str | None:
    match = ChessMatch(table)
    while not (result := match.turn()):
        pass
    match.show(f"{result.reason}.")
    table.say(f"{result.reason}.")
    return match.players[result.winner] if result.winner else None


def cell_of(square: int, side: str) -> Cell:
    """Where a square is in the grid that this side sees."""
    return divmod(square if side == WHITE else 63 - square, 8)


def square_of(cell: Cell, side: str) -> int:
    place = cell[0] * 8 + cell[1]
    return place if side == WHITE else 63 - place


def describe(before: Position, move: Move, taken: str) -> str:
    name, end = NAMES[before.board[move.start].lower()], SQUARES[move.end]
    if name == "king" and abs(move.end - move.start) == 2:
        return "castles kingside" if move.end > move.start else "castles queenside"
    words = f"plays {name} {SQUARES[move.start]} to {end}"
    if taken:
        words += f", and takes a {NAMES[taken.lower()]}"
        if before.board[move.end] == EMPTY:
            words += " en passant"
    if move.promotion:
        words += f". It becomes a {NAMES[move.promotion.lower()]}"
    return words
