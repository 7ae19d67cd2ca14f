"""Every screen of the page, as the events that lead to it.

`python -m tests.browser.scenes FOLDER` photographs them all.
"""

import sys
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import segno

from tests.browser.phone import SCREENS, chromium
from tests.browser.scripted import Scripted, serving

CODE, LINK = "K7MQ-4XPD", "http://192.168.1.20:41999/j/K7MQ#4XPD"
CLASS = ["Ann", "Bob", "Chidi", "Dana", "Émile", "Farah", "Gus", "Hana", "Ivo", "Juno", "Kofi", "Lena"]
_ids = count(1)


def event(kind, /, **keys):
    return {"event": kind, **keys}


def room(title="Tic-tac-toe", players=("Ann", "Bob"), waiting_for=None, **keys):
    return {
        **event("room", host="Ann", game=title, title=title, players=list(players), seats=2, min_players=2),
        **{"watchers": [], "bots": [], "away": [], "invited": [], "locked": False},
        **{
            "phase": "waiting" if waiting_for is None else "playing",
            "waiting_for": waiting_for or [],
            **keys,
        },
    }


def joined(you="Bob"):
    return event("joined", code=CODE, you=you, path="lan")


def show(view, caption="", **keys):
    return event("show", caption=caption, **{"text" if isinstance(view, str) else "grid": view}, **keys)


def ask(prompt, **keys):
    return event("ask", **{"id": next(_ids), "player": "Bob", "prompt": prompt, **keys})


def say(text, **keys):
    return event("say", text=text, id=next(_ids), **keys)


def chat(sender, text, **keys):
    return event("chat", text=text, id=next(_ids), **{"from": sender}, **keys)


def over(*winners, **keys):
    return event(
        "over", **{"winners": winners, "reason": "finished", "message": "", "id": next(_ids), **keys}
    )


def refusal(code, message, **keys):
    return event("error", action="join", code=code, message=message, **keys)


def grid(picture):
    return [[letter.strip(".") for letter in row] for row in picture.split()]


def whole(text, **look):
    return [{"start": 0, "end": len(text), **look}]


def hosting():
    modules = ["".join(map(str, row)) for row in segno.make(LINK, error="l").matrix]
    return [
        event("own_player"),
        event("hosting", code=CODE, link=None, lan_link=LINK),
        joined("Ann"),
        event("qr", link=LINK, modules=modules),
        event("reach", message="Friends on this network can join."),
        event("options", options={"rounds": 5, "shuffle": True, "questions": "Q,right,wrong\n" * 12}),
    ]


def quiz(**keys):
    about = "Answer quickly: the sooner you are right, the more you score."
    return room(
        "Quiz", **{"players": CLASS[1:], "seats": 40, "watchers": ["Ann"], "description": about, **keys}
    )


ENTRANCE = event("entrance", code=CODE)
ABOUT = "Get three in a row before your opponent does."
POINTS = dict(zip(CLASS[1:], (2400, 3150, 900, 2980, 1700, 2750, 2600, 0, 2450, 1200, 800), strict=True))
QUESTION = "Which planet has the shortest day?"
BAD_ROW = "Row 3 of the questions has no right answer. A row has a question, and then its answers."
HAND = "Your hand: 3 clubs, 8 clubs, 10 diamonds, K diamonds, 4 hearts, Q hearts, A spades"
NOUGHTS = [joined(), room(waiting_for=["Ann"]), show(grid("X.. .O. ..."), "Ann is X, Bob is O")]
SCENES = {
    "entrance": [ENTRANCE],
    "wrong-code": [ENTRANCE, refusal("wrong_code", "The room is there, but the end of the code is wrong.")],
    "full": [ENTRANCE, refusal("room_full", "Every seat is taken. You can watch, and play the next match.")],
    "old-host": [
        ENTRANCE,
        refusal(
            "no_browsers", "The host’s Peerlobby is too old for browsers.", command=f'peer join "{LINK}"'
        ),
    ],
    "kicked": [joined(), room(), event("left", reason="kicked")],
    "lobby": [joined(), room(description=ABOUT, wins={"Ann": 2}), chat("Ann", "Best of five?")],
    "noughts": [
        *NOUGHTS,
        chat("Ann", "No mercy this time"),
        room(waiting_for=["Bob"], wins={"Ann": 2}),
        show(grid("X.. .O. ..X"), "Ann is X, Bob is O"),
        ask("Where does your O go?", cells=[(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]),
    ],
    "reconnecting": [*NOUGHTS, event("status", kind="reconnecting", message="Reconnecting…")],
    "won": [*NOUGHTS, show(grid("XO. XO. .OX")), over("Bob"), room(wins={"Bob": 1}, description=ABOUT)],
    "columns": [
        joined(),
        room("Connect four", waiting_for=["Bob"]),
        show(grid("....... ....... ....... ...X... ..OO... .XXOX.."), "Ann is X, Bob is O"),
        ask("Which column for your O?", choices=list("abcdefg")),
    ],
    "cards": [
        joined(),
        room("Crazy eights", CLASS[:4], ["Bob"], bots=["Dana"]),
        say("Ann plays 4 diamonds."),
        show(f"To follow: 4 diamonds\nCards held: Ann 3, Bob 7, Chidi 5, Dana 2\nLeft to draw: 21\n\n{HAND}"),
        ask("Play on 4 diamonds?", choices=["8 clubs", "10 diamonds", "K diamonds", "4 hearts", "draw"]),
    ],
    "typing": [
        joined(),
        room("Number guessing", waiting_for=["Ann", "Bob"]),
        say("Your number is 0472.", private=True),
        show("Ann\n  1234  0A2B\n  5678  0A1B\nBob\n  9012  1A0B\n  3456  0A2B"),
        ask("Your guess?"),
    ],
    "quiz": [
        joined(),
        quiz(waiting_for=CLASS[1:]),
        event("score", points=POINTS),
        ask(QUESTION, choices=["Mercury", "Jupiter", "Mars", "Neptune"], seconds=20),
    ],
    "secret": [
        joined(),
        room("Werewolf", CLASS[:6], ["Bob"]),
        show("Ann\nBob: wolf\nChidi\nDana (out): seer\nÉmile\nFarah", "You are a wolf. It is night."),
        chat("Bob", "Chidi suspects us", private=True),
        ask("Eat whom?", choices=["Ann", "Chidi", "Émile", "Farah"], seconds=30, secret=True),
    ],
    "revealed": [
        joined(),
        quiz(waiting_for=CLASS[1:]),
        event("score", points=POINTS | {"Bob": 1500, "Gus": 2100}),
        quiz(waiting_for=[]),
        show(f"{QUESTION}\n\n  Jupiter", "Question 4 of 10"),
        say("You were right.", private=True, styles={"text": whole("You were right.", color="green")}),
        event("score", points=POINTS),
    ],
    "scores": [joined(), quiz(waiting_for=[]), say("It was Jupiter."), over("Chidi", scores=POINTS), quiz()],
    "host-lobby": [*hosting(), room("Quiz", seats=8, description=quiz()["description"])],
    "watching-lobby": [*hosting(), quiz()],
    "watching-crowd": [
        *hosting(),
        quiz(players=[f"{name} {initial}." for initial in "KMT" for name in CLASS[1:]][:32]),
    ],
    "watching-quiz": [
        *hosting(),
        quiz(waiting_for=CLASS[3:9]),
        event("score", points=POINTS),
        show(f"{QUESTION}\n\n  Mercury\n  Jupiter\n  Mars\n  Neptune", "Question 4 of 10"),
        event("clock", seconds=14),
    ],
    "watching-board": [
        *hosting(),
        room("Connect four", CLASS[1:3], ["Bob"], watchers=["Ann"]),
        show(grid("....... ....... ....... ...X... ..OO... .XXOX.."), "Chidi is X, Bob is O"),
    ],
    "watching-fault": [
        *hosting(),
        quiz(waiting_for=[]),
        event("status", kind="traceback", message=f"Traceback:\n  quiz.py, line 47\n{BAD_ROW}", done=True),
        over(reason="error", message=BAD_ROW),
        quiz(),
    ],
    "watching-result": [
        *hosting(),
        quiz(waiting_for=[]),
        over("Chidi", scores=POINTS),
        quiz(wins={"Chidi": 1}),
    ],
}


def photograph(folder):
    with TemporaryDirectory() as temporary, chromium(temporary) as browser, serving() as link:
        for screen, scheme in product(SCREENS, ("light", "dark")):
            with Scripted(browser, screen, color_scheme=scheme) as phone:
                phone.open(link)
                for name, events in SCENES.items():
                    phone.restart(*events).page.screenshot(path=folder / f"{name}-{screen}-{scheme}.png")


if __name__ == "__main__":
    photograph(Path(sys.argv[1]))
