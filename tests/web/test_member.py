"""The page's half of the peer protocol, with no connection: what it sends, and what it shows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

RUN = """(steps) => {
  const [sent, shown] = [[], []];
  const member = new Member((command) => sent.push(command), (event) => shown.push(event));
  for (const step of steps) {
    if (step === "lost") member.loseHost();
    else if (step.event) member.receive(checked(step));
    else member.submit(step);
  }
  return { sent, shown, seen: member.greeting("Bob", false, true).seen };
}"""

NOBODY = {key: [] for key in ("watchers", "bots", "away", "invited")}
ROOM = {"event": "room", "host": "Ann", "players": ["Ann", "Bob"], "waiting_for": ["Ann", "Bob"], **NOBODY}
ROOM |= {"game": "quiz", "seats": 8, "locked": False, "phase": "playing", "epoch": 1, "revision": 5}
SEATED = {"event": "seated", "seat": "s", "token": "t", "you": "Bob", "code": {"locator": "C431"}}
CAUGHT_UP = {"event": "done", "action": "enter"}
ASK = {"event": "ask", "id": 4, "player": "Bob", "prompt": "Well?", "seconds": 20}
ANSWER = {"action": "answer", "value": "yes"}
AIMED = {**ANSWER, "id": 4}


@pytest.fixture
def run(js):
    return lambda *steps: js(RUN, [SEATED, ROOM, CAUGHT_UP, *steps])


def chat(text):
    return {"action": "chat", "text": text}


def echo(text, id):
    return {"event": "chat", "from": "Bob", "text": text, "id": id}


def shown(outcome, kind, key):
    return [event[key] for event in outcome["shown"] if event["event"] == kind]


def test_changes_become_whole_rooms(run):
    change = {"event": "room_change", "set": {"revision": 6, "locked": True}, "answered": ["Ann"]}
    outcome = run(change, {"event": "room_change", "set": {"players": 7}})
    first, second = outcome["shown"]
    assert second == first | {"revision": 6, "locked": True, "waiting_for": ["Bob"]}
    assert outcome["seen"] == [1, 6]


def test_an_answer_is_sent_again_only_if_its_question_comes_back(run):
    lost = run(ASK, ANSWER, "lost", {**ASK, "seconds": 12}, CAUGHT_UP)
    assert (lost["sent"], shown(lost, "ask", "id")) == ([AIMED, AIMED], [4])
    arrived = run(ASK, ANSWER, "lost", {**ASK, "id": 5}, CAUGHT_UP)
    assert (arrived["sent"], shown(arrived, "ask", "id")) == ([AIMED], [4, 5])


def test_an_answer_given_while_offline_is_sent_once_and_to_its_own_question(run):
    assert run(ASK, "lost", ANSWER, ASK, CAUGHT_UP)["sent"] == [AIMED]
    assert run(ASK, "lost", ANSWER, {**ASK, "id": 5}, CAUGHT_UP)["sent"] == [AIMED]


def test_a_refused_answer_brings_the_question_back(run):
    refusal = {"event": "error", "code": "bad_answer", "message": "No.", "action": "answer"}
    outcome = run(ASK, ANSWER, refusal, ASK, {"event": "done", "action": "answer"})
    assert (outcome["sent"], shown(outcome, "ask", "id")) == ([AIMED], [4, 4])


def test_chat_is_shown_once_and_only_what_never_arrived_is_sent_again(run):
    before = [chat("a"), chat("b"), chat(" "), chat("c"), echo("a", 1)]
    outcome = run(*before, "lost", chat("d"), echo("a", 1), echo("b", 2), CAUGHT_UP)
    assert [command["text"] for command in outcome["sent"]] == ["a", "b", "c", "c", "d"]
    assert shown(outcome, "chat", "text") == ["a", "b"]


def test_commands_go_one_at_a_time_and_a_doubtful_one_is_reported(run):
    sit, stand = {"action": "sit"}, {"action": "stand"}
    assert run(sit, stand)["sent"] == [sit]
    crashed = run(sit, stand, "lost", CAUGHT_UP)
    assert (crashed["sent"], shown(crashed, "error", "code")) == ([sit, stand], ["connection_lost"])
    handed_over = run(sit, {"event": "moving", "to": None}, "lost", CAUGHT_UP)
    assert (handed_over["sent"], handed_over["seen"]) == ([sit, sit], None)


def test_an_answer_that_a_host_would_ignore_is_refused_and_asked_for_again(run):
    longest = {**ANSWER, "value": "🎲" * 1000}
    outcome = run(ASK, {**ANSWER, "value": "x" * 1001}, longest)
    assert (shown(outcome, "error", "code"), shown(outcome, "ask", "id")) == (["bad_command"], [4, 4])
    assert outcome["sent"] == [{**longest, "id": 4}]


STEPS = [
    *("lost", SEATED, ROOM, CAUGHT_UP, ASK, {**ASK, "id": 5}, echo("a", 1)),
    *(ANSWER, chat("a"), {"action": "sit"}),
    *({"event": "done", "action": action} for action in ("answer", "sit", "chat")),
    *({"event": "error", "code": "bad_answer", "message": "", "action": each} for each in ("answer", "chat")),
    *(
        {"event": "room_change", "set": each}
        for each in ({"waiting_for": 1}, {"event": "left"}, {"__proto__": 1})
    ),
    {"event": "moving"},
    {"event": "over", "winners": [], "reason": "", "message": ""},
]


@given(st.lists(st.sampled_from(STEPS), max_size=20))
def test_in_whatever_order_things_happen_it_sends_only_what_the_player_did(js, steps):
    done = {step["action"] for step in steps if step != "lost" and "event" not in step}
    outcome = js(RUN, steps)
    assert {command["action"] for command in outcome["sent"]} <= done
    assert CAUGHT_UP in steps or not outcome["sent"]
    assert "left" not in [event["event"] for event in outcome["shown"]]
