"""The screens of the door and the room, as the events that lead to it.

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


def audience(id, *members, closed=False):
    return event("audience", id=id, closed=closed, private=bool(members), members=members or None)


def controls(**keys):
    none = {"skip_id": None, "kicked": [], "namesakes": {}, "silenced": [], "all_silenced": False}
    return event("controls", **none | keys)


def refusal(code, message, **keys):
    return event("error", action="join", code=code, message=message, **keys)


def grid(picture):
    return [[letter.strip(".") for letter in row] for row in picture.split()]


def whole(text, **look):
    return [{"start": 0, "end": len(text), **look}]


def pieces(picture, looks, caption="Ann is X, Bob is O"):
    cells = grid(picture)
    styles = {
        f"grid/{row}/{column}": whole(cell, **looks[cell])
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
        if cell in looks
    }
    return show(cells, caption, styles=styles)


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
CROWD = [f"{name} {initial}." for initial in "KMT" for name in CLASS[1:]][:32]
CHANGED = "That was not sent, because who would hear it has changed."
BAD_ROW = "Row 3 of the questions has no right answer. A row has a question, and then its answers."
MARKS = {"X": {"color": "red", "piece": "cross"}, "O": {"color": "blue", "piece": "ring"}}
NOUGHTS = [joined(), room(waiting_for=["Ann"]), pieces("X.. .O. ...", MARKS)]
SCENES = {
    "entrance": [ENTRANCE],
    "public-entrance": [
        event("entrance", code="K7MQ", summary={"game": "quiz", "title": "Quiz", "host": "Ann"})
    ],
    "late": [ENTRANCE, refusal("room_started", "The match has started.")],
    "wrong-code": [ENTRANCE, refusal("wrong_code", "The room is there, but the end of the code is wrong.")],
    "full": [ENTRANCE, refusal("room_full", "Every seat is taken. You can watch, and play the next match.")],
    "no-browsers": [
        ENTRANCE,
        refusal(
            "no_browsers",
            "The host of this room takes no guests in a browser.",
            command=f'peer join "{LINK}"',
        ),
    ],
    "kicked": [joined(), room(), event("left", reason="kicked")],
    "lobby": [joined(), room(description=ABOUT, wins={"Ann": 2}), chat("Ann", "Best of five?")],
    "noughts": [
        *NOUGHTS,
        chat("Ann", "No mercy this time"),
        room(waiting_for=["Bob"], wins={"Ann": 2}),
        pieces("X.. .O. ..X", MARKS),
        ask("Where does your O go?", cells=[(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]),
    ],
    "reconnecting": [*NOUGHTS, event("status", kind="reconnecting", message="Reconnecting…")],
    "paused": [*NOUGHTS, event("status", kind="room_paused", message="The host has paused the room.")],
    "group-chat": [*NOUGHTS, audience(1, "Ann", "Bob"), chat("Ann", "Chidi suspects us", private=True)],
    "refused-chat": [
        *NOUGHTS,
        event("error", action="chat", code="audience_changed", message=CHANGED, text="Eat Chidi"),
    ],
    "host-unnamed": [*hosting(), event("profile", named=False, logged_in=False), room(seats=8)],
    "host-waiting": [
        *hosting(),
        event("profile", named=True, logged_in=False),
        room("Crazy eights", CLASS[:4], ["Chidi"], away=["Bob", "Chidi"], watchers=["Bob-2"]),
        controls(skip_id=7, namesakes={"Bob-2": "Bob"}, kicked=["Eve"]),
    ],
    "host-paused": [*hosting(), room(), event("left", reason="paused")],
    "won": [*NOUGHTS, pieces("XO. XO. .OX", MARKS), over("Bob"), room(wins={"Bob": 1}, description=ABOUT)],
    "scores": [joined(), quiz(waiting_for=[]), say("It was Jupiter."), over("Chidi", scores=POINTS), quiz()],
    "host-lobby": [*hosting(), room("Quiz", seats=8, description=quiz()["description"])],
    "watching-lobby": [*hosting(), quiz()],
    "watching-crowd": [
        *hosting(),
        quiz(players=CROWD),
    ],
    "watching-locked": [
        *hosting(),
        quiz(players=CROWD, locked=True, away=CROWD[:2], sitting_out=CROWD[:2]),
        controls(kicked=["Eve"], namesakes={CROWD[-1]: CROWD[0]}),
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


def photograph(scenes, folder):
    with TemporaryDirectory() as temporary, chromium(temporary) as browser, serving() as link:
        for screen, scheme in product(SCREENS, ("light", "dark")):
            with Scripted(browser, screen, color_scheme=scheme) as phone:
                phone.open(link)
                for name, events in scenes.items():
                    phone.restart(*events).page.screenshot(path=folder / f"{name}-{screen}-{scheme}.png")


if __name__ == "__main__":
    photograph(SCENES, Path(sys.argv[1]))
