"""Plays any match to its end, on pages and on real peers, each giving the first answer that is offered."""

import time
from pathlib import Path

import games

BUNDLED = sorted(path.stem for path in (Path(games.__file__).parent / "bundled").glob("*.py"))
SHORT_MATCH = {
    "quiz": {"questions": "Which is a fish?,Cod,Cow\nWhich is a tree?,Oak,Owl", "pause": 0},
    "punchline": {"rounds": 1},
}
ANSWERS = ".cell.open, .column, button.held, button.choice"
LOOK = """() => {
  if (document.querySelector("[aria-label=Result]")) return "over";
  const panel = document.querySelector("[aria-label=Question]");
  return panel && (panel.querySelector("input") ? "typing" : "choosing");
}"""


def play_every_bundled_game(bob, ann):
    """`bob` is a phone that is seated in the room of the peer `ann`."""
    for game in BUNDLED:
        ann.skip()
        ann.send("set_game", game=game)
        room = ann.expect("room", game=game)
        for name, value in SHORT_MATCH.get(game, {}).items():
            ann.send("set_option", name=name, value=value)
        for _ in range(room["min_players"] - len(room["players"])):
            ann.send("add_bot")
        bob.sees(room["description"].splitlines()[0])
        ann.send("start")
        # With the same secret number, the first guesses are right. A vote needs words that differ.
        words = {bob: "1234", ann: "1234" if game == "number_guessing" else "a goose"}
        play_to_the_end([bob], [ann], words.get)

        over = ann.expect("over")
        assert over["reason"] == "finished", over
        outcome = bob.page.get_by_role("region", name="Result").get_by_role("heading").inner_text()
        assert ("You" in outcome, "draw" in outcome) == ("bob" in over["winners"], not over["winners"])
        for bot in ann.all("room")[-1]["bots"]:
            ann.send("kick", user=bot)
            ann.expect("room", lambda room, bot=bot: bot not in room["bots"], phase="waiting", game=game)
    assert ann.all("error") == []


def play_to_the_end(phones, peers, typed, seen=lambda phone, state: None, seconds=100):
    """`typed` gives the text for a question with no choices. `seen` is called before each tap."""
    asked = dict.fromkeys(peers, 0)
    playing, deadline = list(phones), time.monotonic() + seconds
    while playing:
        assert time.monotonic() < deadline, [phone.text() for phone in playing]
        for peer in peers:
            asks = since_the_last_match(peer)
            for ask in asks[asked[peer] :]:
                value = (ask.get("cells") or ask.get("choices") or [typed(peer)])[0]
                peer.send("answer", value=value, id=ask["id"])
            asked[peer] = len(asks)
        for phone in list(playing):
            state = phone.page.evaluate(f"new Promise(requestAnimationFrame).then({LOOK})")
            if state:
                seen(phone, state)
            if state == "over":
                playing.remove(phone)
            elif state == "typing":
                phone.type("Your answer", typed(phone))
            elif state == "choosing":
                phone.page.locator(ANSWERS).first.click()
        time.sleep(0.03)


def since_the_last_match(peer):
    asks = []
    for event in list(peer.events):
        if event["event"] == "over":
            asks = []
        elif event["event"] == "ask":
            asks.append(event)
    return asks
