import random
import re
from collections import Counter

import pytest

from games.bundled import chess
from games.bundled.chess import BLACK, SQUARES, START, WHITE, Move, Position, best_move, ending
from games.library import Library
from tests.games.arena import play_out, said, shares_arena
from tests.games.audience import boards

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq"
CORNERS = {"q": 0, "k": 7, "Q": 56, "K": 63, "-": None}


def position(fen, quiet=0):
    rows, side, castling = [*fen.split(), "-"][:3]
    board = re.sub(r"\d", lambda run: "." * int(run[0]), rows).replace("/", "")
    rooks = tuple(CORNERS[right] for right in castling.strip("-"))
    return Position(board, WHITE if side == "w" else BLACK, rooks, None, quiet)


def move(text):
    return Move(SQUARES.index(text[:2]), SQUARES.index(text[2:4]), text[4:])


def perft(start, depth):
    moves = start.legal_moves()
    return len(moves) if depth == 1 else sum(perft(start.after(each), depth - 1) for each in moves)


# The positions and their counts are from https://www.chessprogramming.org/Perft_Results.
@pytest.mark.parametrize(
    ("start", "counts"),
    [
        (START, [20, 400, 8902]),
        (position(KIWIPETE), [48, 2039, 97862]),
        (position("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w"), [14, 191, 2812, 43238]),
        (position("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq"), [6, 264, 9467]),
        (position("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ"), [44, 1486, 62379]),
    ],
)
def test_the_moves_add_up_to_the_published_perft_counts(start, counts):
    assert [perft(start, depth + 1) for depth in range(len(counts))] == counts


@pytest.mark.parametrize(
    ("fen", "quiet", "winner", "reason"),
    [
        ("R5k1/5ppp/8/8/8/8/8/4K3 b", 100, WHITE, "Checkmate"),
        ("7k/5Q2/6K1/8/8/8/8/8 b", 0, None, "Stalemate"),
        ("7k/8/8/8/8/8/8/R3K3 b", 100, None, "Fifty moves"),
        ("7k/8/8/8/8/8/8/4K3 b", 0, None, "Neither side"),
        ("7k/8/8/8/8/8/8/1N2K3 b", 0, None, "Neither side"),
        ("5b1k/8/8/8/8/8/8/2B1K3 b", 0, None, "Neither side"),
    ],
)
def test_a_position_ends_the_match(fen, quiet, winner, reason):
    result = ending(position(fen, quiet), Counter())
    assert (result.winner, result.reason[: len(reason)]) == (winner, reason)


@pytest.mark.parametrize(
    "fen",
    [
        "7k/8/8/8/8/8/8/R3K3 b",
        "2b4k/8/8/8/8/8/8/2B1K3 b",
        "1n5k/8/8/8/8/8/8/1N2K3 b",
        "7k/8/8/8/8/8/8/1N2K1N1 b",
    ],
)
def test_play_goes_on_while_a_mate_is_possible(fen):
    assert ending(position(fen, quiet=99), Counter()) is None


def test_en_passant_makes_a_position_differ_only_if_it_can_be_played():
    for fen, differs in [("4k3/8/8/8/3p4/8/4P3/4K3 w", True), ("4k3/8/8/8/p7/8/4P3/4K3 w", False)]:
        after = position(fen).after(move("e2e4"))
        assert (after.identity() != after._replace(passed=None).identity()) == differs


@pytest.mark.parametrize(
    ("fen", "best"),
    [
        ("6k1/5ppp/8/7q/8/6N1/8/R3K3 w", "a1a8"),
        ("r3k3/8/8/8/8/8/5PPP/6K1 b", "a8a1"),
        ("6nb/5Ppk/6pp/8/8/8/8/4K3 w", "f7f8N"),
        ("rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq", "f3h4"),
        ("4k3/8/4p3/3r4/b7/8/8/3QK3 w", "d1a4"),
    ],
)
def test_the_computer_mates_in_one_and_takes_what_hangs(fen, best):
    for seed in range(3):
        random.seed(seed)
        assert best_move(position(fen), Counter()) == move(best)


@pytest.fixture
def game(arena, tmp_path):
    arena.script = Library(tmp_path).find("chess")
    return arena


async def take_turns(game, answers, **options):
    progress = await game.start("seed", ["ann", "bob"], options=options)
    for answer in answers.split(", "):
        progress = (await game.answer(progress.questions[0].player, answer)).progress
    assert progress.error is None
    return progress


@shares_arena
async def test_each_side_sees_its_own_pieces_at_the_bottom_and_the_squares_keep_their_names(game):
    progress = await take_turns(game, "e2e4")
    white, black = boards(progress, "ann")[None], boards(progress, "bob")[None]
    assert ("".join(white.view[7]), white.rows[7], white.columns[0]) == ("♖♘♗♕♔♗♘♖", "1", "a")
    assert ("".join(black.view[7]), black.rows[7], black.columns[0]) == ("♜♞♝♚♛♝♞♜", "8", "h")
    assert (white.view[4][4], black.view[3][3]) == ("♙", "♙")


@shares_arena
@pytest.mark.parametrize(
    ("answers", "winners", "last_line"),
    [
        ("f2f3, e7e5, g2g4, d8h4", ("bob",), "Checkmate."),
        ("Resign, No, e2e4, Resign, Yes", ("ann",), "Black resigns."),
        ("Offer a draw, e2e4, Accept the draw", (), "A draw is agreed."),
        (", ".join(["g1f3, g8f6, f3g1, f6g8"] * 2), (), "The same position has come three times."),
    ],
)
async def test_a_match_ends(game, answers, winners, last_line):
    progress = await take_turns(game, answers)
    assert (progress.questions, progress.winners, said(progress)[-1]) == ((), winners, last_line)


@shares_arena
async def test_a_move_declines_a_draw(game):
    progress = await take_turns(game, "Offer a draw, e2e4, e7e5, d2d4")
    assert progress.questions[0].choices == (chess.OFFER, chess.RESIGN)


@shares_arena
@pytest.mark.parametrize(
    ("answers", "line"),
    [
        ("e2e4, a7a6, e4e5, d7d5, e5d6", "ann plays pawn e5 to d6, and takes a pawn en passant."),
        ("e2e4, e7e5, g1f3, g8f6, f1c4, f8c5, d2d3, e8g8", "bob castles kingside."),
        (
            "a2a4, b7b5, a4b5, h7h6, b5b6, h6h5, b6c7, h5h4, c7b8, Knight",
            "ann plays pawn c7 to b8, and takes a knight. It becomes a knight.",
        ),
    ],
)
async def test_a_special_move_is_played_and_told(game, answers, line):
    assert said(await take_turns(game, answers)) == [line]


@shares_arena
async def test_each_side_has_its_own_clock_and_loses_when_it_runs_out(game):
    await game.start("seed", ["ann", "bob"], options={"minutes": 1, "extra_seconds_a_move": 2})
    assert (await game.answer("ann", "e2e4", 20)).progress.seconds == 60
    assert (await game.answer("bob", "e7e5", 5)).progress.seconds == 42
    assert (await game.expire()).winners == ("bob",)


@shares_arena
async def test_a_follow_up_that_is_skipped_costs_only_its_own_time(game):
    await game.start("seed", ["ann", "bob"], options={"minutes": 1})
    assert (await game.answer("ann", "Resign", 5)).progress.seconds == 30
    assert (await game.expire()).seconds == 25
    await game.answer("ann", "Resign", 5)
    assert (await game.expire()).winners == ("bob",)


@shares_arena
async def test_the_computer_mates_a_careless_player_and_the_match_replays(game):
    dice = random.Random(1)
    log, history = await play_out(
        game,
        "seed",
        ["ann", "bob"],
        lambda ask: dice.choice(ask.moves) if ask.player == "ann" and ask.moves else None,
    )
    assert (history[-1].winners, said(history[-1])[-1]) == (("bob",), "Checkmate.")
    assert await game.replay(log) == history
