"""The screens of a match, as the events that lead to them.

`python -m tests.browser.match_scenes FOLDER` photographs them all.
"""

import math
import sys
from pathlib import Path

from tests.browser.scenes import (
    CLASS,
    POINTS,
    ask,
    chat,
    event,
    grid,
    hosting,
    joined,
    over,
    photograph,
    pieces,
    quiz,
    room,
    say,
    show,
    whole,
)


def parts(*parts, caption="", **keys):
    return show("The same, in plain words.", caption, parts=parts, **keys)


def heading(text):
    return {"type": "heading", "text": text}


def prose(text):
    return {"type": "text", "text": text}


def items(*entries):
    return {"type": "items", "items": [{"text": each} if isinstance(each, str) else each for each in entries]}


def bars(*entries):
    listed = [dict(zip(("text", "value", "note", "marked"), each, strict=False)) for each in entries]
    return {"type": "bars", "bars": listed, "most": max(1, *(each["value"] for each in listed))}


def as_cards(key, cards):
    return {f"{key}/{index}": whole(card, card=True) for index, card in enumerate(cards)}


def hand(*cards):
    return {"type": "cards", "cards": cards, "styles": as_cards("cards", cards)}


def flower(petals):
    turns = [step * math.pi / 60 for step in range(121)]
    radii = [170 + 110 * math.cos(petals * turn) for turn in turns]
    bloom = [
        [round(500 + radius * math.sin(turn)), round(350 + radius * math.cos(turn))]
        for turn, radius in zip(turns, radii, strict=True)
    ]
    strokes = [
        {"color": "green", "width": 20, "points": [[500, 620], [470, 780], [510, 950]]},
        {"color": "red", "width": 20, "points": bloom},
        {"color": "yellow", "width": 50, "points": [[500, 350]]},
    ]
    return {"type": "drawing", "strokes": strokes}


def chessboard(picture, lit=()):
    def square(row, column):
        colours = ("#f3ec8c", "#d6c755") if (row, column) in lit else ("#f2e3c6", "#c9a478")
        return whole(" ", color="#000000", background=colours[(row + column) % 2])

    styles = {f"grid/{row}/{column}": square(row, column) for row in range(8) for column in range(8)}
    cells = [[cell or " " for cell in row] for row in grid(picture)]
    return show(cells, "White to move.", rows=list("87654321"), columns=list("abcdefgh"), styles=styles)


def playing(title, players=CLASS[:2], waiting_for=("Bob",), **keys):
    """Bob's phone, from before the match starts."""
    return [joined(), room(title, players, **keys), room(title, players, list(waiting_for), **keys)]


def watching(title, players=CLASS[1:], waiting_for=()):
    """Ann's television, from before the match starts."""
    rooms = [room(title, players, each, watchers=["Ann"], seats=32) for each in (None, list(waiting_for))]
    return [*hosting(), *rooms]


QUESTION, PLANETS = "Which planet has the shortest day?", ["Mercury", "Jupiter", "Mars", "Neptune"]
OPENING = "The real reason that the dinosaurs left was..."
ENDINGS = [
    f"{thing} {twist}"
    for thing in ("a goose", "forty spoons", "my uncle Barnaby, who had only come to read the meter,", "soup")
    for twist in ("in a hat", "on wheels", "with a grudge", "in disguise")
]
CROWD = [f"{name} {initial}." for initial in "KMT" for name in CLASS[1:]][:32]
CROWD_POINTS = {name: 9000 - 270 * index for index, name in enumerate(CROWD)}
PLAYABLE = ["8♣", "10♦", "K♦", "4♥"]
DEALT = parts(prose("To follow"), hand("4♦"), prose("Your hand"), hand("3♣", *PLAYABLE, "Q♥", "A♠"))
CHESS = chessboard(
    "♜♞♝♛♚♝♞♜ ♟♟♟♟.♟♟♟ ........ ....♟... ....♙... ........ ♙♙♙♙.♙♙♙ ♖♘♗♕♔♗♘♖", lit=[(1, 4), (3, 4)]
)
CHESS_PLAYERS = parts(
    {"type": "rows", "rows": [["White", "Bob", "4:51"], ["Black", "Ann", "4:58"]]}, name="who"
)
CHESS_MOVES = [[(7, 6), (5, 5)], [(7, 6), (5, 7)], *([(6, column), (5, column)] for column in range(4))]
DISCS = pieces(
    "....... ....... ....... ...X... ..OO... .XXOX..",
    {"X": {"color": "red", "piece": "disc"}, "O": {"color": "yellow", "piece": "disc"}},
)
MATCH_SCENES = {
    "columns": [*playing("Connect four"), DISCS, ask("Which column for your O?", choices=list("abcdefg"))],
    "cards": [
        *playing("Crazy eights", CLASS[:4], bots=["Dana"]),
        say("Ann plays 4♦.", styles={"text": [{"start": 10, "end": 12, "card": True, "color": "red"}]}),
        DEALT,
        ask("Your card?", choices=[*PLAYABLE, "draw"], styles=as_cards("choices", PLAYABLE)),
    ],
    "chess": [
        *playing("Chess"),
        CHESS,
        CHESS_PLAYERS,
        ask("Your move", choices=["Offer a draw", "Resign"], moves=CHESS_MOVES, seconds=291),
    ],
    "typing": [
        *playing("Number guessing", waiting_for=["Ann", "Bob"]),
        say("Your number is 0472.", private=True),
        show("Ann\n  1234  0A2B\n  5678  0A1B\nBob\n  9012  1A0B\n  3456  0A2B"),
        ask("Your guess?"),
    ],
    "quiz": [
        *playing("Quiz", CLASS[1:], CLASS[1:]),
        event("score", points=POINTS),
        parts(heading(QUESTION), items(*PLANETS), caption="Question 4 of 10"),
        ask(QUESTION, choices=PLANETS, seconds=20),
    ],
    "ticking": [*playing("Quiz"), ask("Which have rings?", choices=PLANETS, many=(1, 4), seconds=20)],
    "voting": [
        *playing("Punchline", CLASS),
        parts(heading(OPENING), items(*ENDINGS), caption="Round 1 of 3"),
        ask("Which is the best?", choices=ENDINGS[1:], seconds=45),
    ],
    "secret": [
        *playing("Werewolf", CLASS[:10]),
        say("Dana was voted out, and was a seer."),
        parts(
            heading("You are a wolf"), items(*CLASS[:3], {"text": "Dana", "note": "out, seer"}, *CLASS[4:10])
        ),
        chat("Bob", "Chidi suspects us", private=True),
        ask("Eat whom?", choices=["Ann", "Chidi", *CLASS[4:10]], seconds=30, secret=True),
    ],
    "drawing": [*playing("Doodle", CLASS[:4]), ask("Draw a giraffe in a lift", draw=True, seconds=80)],
    "gallery": [
        *playing("Doodle", CLASS[:4]),
        ask(
            "Which is the best?",
            choices=[f"Drawing {number}" for number in (1, 2, 3)],
            drawings={f"Drawing {number}": flower(number + 3) for number in (1, 2, 3)},
        ),
    ],
    "revealed": [
        *playing("Quiz", CLASS[1:], CLASS[1:]),
        event("score", points=POINTS | {"Bob": 1500, "Gus": 2100}),
        quiz(waiting_for=[]),
        parts(heading(QUESTION), bars(("Mercury", 3), ("Jupiter", 6, "", True), ("Mars", 0), ("Neptune", 2))),
        say("You were right.", private=True, styles={"text": whole("You were right.", color="green")}),
        event("score", points=POINTS),
    ],
    "marked": [
        *playing("Quiz", ["Bob", *CROWD[1:]], ()),
        say("You got 3 of 8 right.", private=True),
        parts(heading("Missed most"), bars((QUESTION, 21), ("How many moons has Mars?", 17))),
        event("wait", id=7, label="Next", seconds=None),
        over(CROWD[0], scores=CROWD_POINTS | {"Bob": 2000}),
        room("Quiz", ["Bob", *CROWD[1:]]),
    ],
    "watching-quiz": [
        *watching("Quiz", CROWD, CROWD[3:19]),
        event("score", points=CROWD_POINTS),
        parts(heading(QUESTION), items(*PLANETS), caption="Question 4 of 10"),
        event("clock", seconds=14),
    ],
    "watching-votes": [
        *watching("Punchline"),
        event("score", points=POINTS),
        parts(
            heading(OPENING),
            bars(*((ending, index // 4, CROWD[index], index == 15) for index, ending in enumerate(ENDINGS))),
            caption="Round 1 of 3",
        ),
        event("wait", id=7, label="Next", seconds=None),
    ],
    "watching-doodle": [
        *watching("Doodle", CLASS[1:7], CLASS[2:5]),
        parts(flower(5), caption="Drawing 2 of 6"),
        parts(heading("Which is its true title?"), items(*ENDINGS[:6]), name="titles"),
    ],
    "watching-chess": [*watching("Chess", CLASS[1:3], ["Bob"]), CHESS, CHESS_PLAYERS],
    "watching-podium": [
        *hosting(),
        quiz(players=CROWD, waiting_for=[]),
        parts(heading("Missed most"), bars((QUESTION, 21), ("How many moons has Mars?", 17))),
        over(CROWD[1], scores=CROWD_POINTS, left=[CROWD[0]]),
        quiz(players=CROWD[1:]),
    ],
}

if __name__ == "__main__":
    photograph(MATCH_SCENES, Path(sys.argv[1]))
