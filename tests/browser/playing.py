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
  const panel = document.querySelector("[aria-label=Question]:not(.settling)");
  if (panel?.querySelector(".pad")) return "drawing";
  if (panel && document.querySelector(".cell.movable")) return "moving";
  return panel && (panel.querySelector("input") ? "typing" : "choosing");
}"""


def play_every_bundled_game(bob, ann, **how):
    for game in BUNDLED:
        play_bundled_game(game, bob, ann, **how)


def play_bundled_game(game, bob, ann, host=None, seen=lambda phone, state: None):
    """`bob` is a phone that is seated in one room with the peer `ann`, who hosts unless a `host` does."""
    host = host or ann
    ann.skip()
    host.send("set_game", game=game)
    room = ann.expect("room", game=game)
    for name, value in SHORT_MATCH.get(game, {}).items():
        host.send("set_option", name=name, value=value)
    for _ in range(room["min_players"] - len(room["players"])):
        host.send("add_bot")
    bob.sees(room["description"].splitlines()[0])
    host.send("start")
    # With the same secret number, the first guesses are right. A vote needs words that differ.
    words = {bob: "1234", ann: "1234" if game == "number_guessing" else "a goose"}
    play_to_the_end([bob], [ann], words.get, seen, host=host)

    over = ann.expect("over")
    assert over["reason"] == "finished", over
    outcome = bob.page.get_by_role("region", name="Result").get_by_role("heading").inner_text()
    assert ("You" in outcome, "draw" in outcome) == ("bob" in over["winners"], not over["winners"])
    for bot in ann.all("room")[-1]["bots"]:
        host.send("kick", user=bot)
        ann.expect("room", lambda room, bot=bot: bot not in room["bots"], phase="waiting", game=game)
    assert ann.all("error") == []


def play_to_the_end(phones, peers, typed, seen=lambda phone, state: None, seconds=100, host=None):
    """`typed` gives the text for a question with no choices. `seen` is called before each tap."""
    asked, skipped = dict.fromkeys(peers, 0), set()
    playing, deadline = list(phones), time.monotonic() + seconds
    while playing:
        assert time.monotonic() < deadline, [phone.text() for phone in playing]
        for peer in peers:
            asks = since_the_last_match(peer)
            for number, ask in enumerate(asks[asked[peer] :], asked[peer]):
                peer.send("answer", value=first_answer(ask, number, typed(peer)), id=ask["id"])
            asked[peer] = len(asks)
            skip_pause(host or peer, skipped)
        for phone in list(playing):
            state = phone.page.evaluate(f"new Promise(requestAnimationFrame).then({LOOK})")
            if state:
                seen(phone, state)
            if state == "over":
                playing.remove(phone)
            elif state == "typing":
                phone.type("Your answer", typed(phone))
            elif state == "drawing":
                phone.page.locator(".paper").click()
                phone.button("Send").click()
            elif state == "moving":
                phone.page.locator(".cell.movable").first.click()
                phone.page.locator(".cell.target").first.click()
            elif state == "choosing":
                phone.page.locator(ANSWERS).first.click()
        time.sleep(0.03 if state else 0.1)


def first_answer(ask, number, text):
    """A peer passes when it is asked to draw, and resigns at chess after one move."""
    if ask.get("draw"):
        return "pass"
    if ask.get("moves"):
        return "Resign" if number else ask["moves"][0]
    return (ask.get("cells") or ask.get("choices") or [text])[0]


def skip_pause(peer, skipped):
    """A host goes on from each sleep and each wait at once, but never from a question."""
    for controls in peer.all("controls")[-1:]:
        skip_id = controls["skip_id"] or 0
        is_pause = skip_id < 0 or any(wait["id"] == skip_id for wait in peer.all("wait")[-1:])
        if is_pause and skip_id not in skipped:
            skipped.add(skip_id)
            peer.send("skip", id=skip_id)


def since_the_last_match(peer):
    asks = []
    for event in list(peer.events):
        if event["event"] == "over":
            asks = []
        elif event["event"] == "ask":
            asks.append(event)
    return asks
