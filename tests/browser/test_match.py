"""How a match is shown and answered on the page, on scripted events."""

import math
import re

import msgspec
import pytest
from playwright.sync_api import expect

from games.match import Picture
from tests.browser.match_scenes import (
    CHESS,
    CROWD,
    CROWD_POINTS,
    ENDINGS,
    MATCH_SCENES,
    OPENING,
    PLANETS,
    QUESTION,
    as_cards,
    bars,
    hand,
    heading,
    items,
    parts,
    playing,
    prose,
    watching,
)
from tests.browser.scenes import (
    MARKS,
    NOUGHTS,
    ask,
    controls,
    event,
    grid,
    hosting,
    joined,
    over,
    pieces,
    quiz,
    room,
    say,
    show,
)
from tests.browser.scripted import Scripted

ODDITIES = [
    "The capital of ____ is | or || f*** --- Paris",
    "two  spaces     and five",
    "two\nlines",
    "3 hearts, Q♥ and 10 of spades",
    "القاهرة هي العاصمة",
    '<img src=x onerror="alert(1)"> &amp; **bold**',
    ("A long sentence, which goes on. " * 10)[:300],
    "W" * 300,
]
# For each place where the text is drawn, this lists what keeps it from being read.
FAULTS_OF_TEXT = """(text) => [...document.querySelectorAll("main .words")]
  .filter((words) => words.innerText.includes(text))
  .map((words) => {
    const lines = [];
    const walker = document.createTreeWalker(words, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      for (const { 0: word, index } of walker.currentNode.data.matchAll(/\\S+/g)) {
        const range = new Range();
        range.setStart(walker.currentNode, index);
        range.setEnd(walker.currentNode, index + word.length);
        lines.push(...range.getClientRects());
      }
    }
    const box = (words.closest(".playing-card, .cell, li, button, td, th, pre") ?? words.closest("main"))
      .getBoundingClientRect();
    const size = parseFloat(getComputedStyle(words).fontSize);
    const isOutside = ({ left, right }, edges) => left < edges.left - 1 || right > edges.right + 1;
    return [
      size < 12 && `${size} px`,
      lines.some((line) => isOutside(line, box)) && "spills",
      lines.some((line) => isOutside(line, { left: 0, right: innerWidth })) && "off the screen",
    ].filter(Boolean).join();
  })"""
LEFT_EDGES = """(line, needles) => needles.map((needle) => {
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(needle));
  const range = new Range();
  const at = walker.currentNode.data.indexOf(needle);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + needle.length);
  return range.getBoundingClientRect().left;
})"""
STAGE_OVERFLOWS = "(stage => stage.scrollHeight > stage.clientHeight + 1)(document.querySelector('.stage'))"


@pytest.fixture(scope="module")
def screens(browser, link):
    with Scripted(browser) as phone, Scripted(browser, "laptop") as television:
        yield phone, television


@pytest.fixture
def phone(screens, link):
    screens[0].open(link).page.evaluate("localStorage.clear()")
    return screens[0]


@pytest.fixture
def television(screens, link):
    return screens[1].open(link)


def answer(value, question):
    return [{"action": "answer", "value": value, "id": question["id"]}]


def sent_by_itself(screen):
    """Waits for a command that needs no tap."""
    screen.page.wait_for_function("() => sent.length")
    return screen.sent()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(phone, points, lift=True):
    """Moves a real touch, which would scroll the page if it were let."""
    session = phone.context.new_cdp_session(phone.page)
    for index, (x, y) in enumerate(points):
        kind = "touchMove" if index else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        phone.page.evaluate("new Promise(requestAnimationFrame)")
    if lift:
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def background(locator):
    return locator.evaluate("element => getComputedStyle(element).backgroundColor")


def ways_to_show(text):
    """Each is the events that show a text, and how many times they do."""
    return {
        "plain": ([show(text, text), say(text)], 3),
        "plain lines": ([show(f"first\n{text}")], 1),
        "grid": ([show([[text, "word"], ["", text]])], 2),
        "prose": ([parts(heading(text), prose(text))], 2),
        "items": ([parts(items(text, {"text": "other", "note": text}))], 2),
        "many items": ([parts(items(text, *ENDINGS))], 1),
        "rows": ([parts({"type": "rows", "header": ["Who", text], "rows": [[text, "1"]]})], 2),
        "bars": ([parts(bars((text, 2), ("other", 1, text, True)))], 2),
        "cards": ([parts({"type": "cards", "cards": [text, "Skip"]})], 1),
    }


def test_oddities_are_whole_readable_and_only_text_in_every_part(phone, television):
    for screen, opening in [(phone, playing("Oddities")), (television, watching("Oddities"))]:
        for text in ODDITIES:
            ways = ways_to_show(text)
            if screen is phone:
                ways["question"] = [ask(text, choices=[text, "other"])], 2
            screen.restart(*opening)
            for name, (events, times) in ways.items():
                screen.tell(*events)
                assert screen.page.evaluate(FAULTS_OF_TEXT, text) == [""] * times, (name, text)
                guessed = "main :is(img, .chip, .playing-card:not(.text-faced))"
                assert screen.page.locator(guessed).count() == 0, (name, text)
                assert screen is phone or not screen.page.evaluate(STAGE_OVERFLOWS), (name, text)
                if name == "plain":
                    screen.restart(*opening)


def test_a_cell_is_drawn_as_a_piece_only_if_the_game_says_so(phone):
    cells = phone.page.locator(".cell")
    phone.tell(*playing("Letters"), pieces("XO#A", {"A": {"color": "red", "piece": "toast"}}))
    expect(cells).to_have_text(list("XO#A"))
    expect(cells.locator(".disc, .ring, .cross, .block, .toast")).to_have_count(0)
    shapes = {"A": "cross", "B": "ring", "C": "block", "D": "disc"}
    phone.tell(pieces("ABCD", {letter: {"piece": shape} for letter, shape in shapes.items()}))
    expect(cells.locator(".piece")).to_have_class([f"piece {shape}" for shape in shapes.values()])
    expect(cells).to_have_text(["", "", "", "D"])


def test_plain_lines_keep_their_columns_and_their_colours(phone):
    art = "+" + "-" * 28 + "+\n|" + "i" * 28 + "|"
    phone.tell(*playing("Art"), show(art))
    widths = phone.page.locator("pre .words").evaluate("e => [...e.getClientRects()].map((r) => r.width)")
    assert len({round(width) for width in widths if width}) == 1
    # Spans count code points, where JavaScript's own strings count an emoji twice.
    phone.tell(show("🎲 first\n🎲 red", styles={"text": [{"start": 10, "end": 13, "color": "red"}]}))
    expect(phone.page.locator("pre [style*=red]")).to_have_text("red")


def test_an_insertion_keeps_its_direction_to_itself(television):
    city, name = "القاهرة", "مريم"
    told = f"The answer is {city}. 1 of 2 got it."
    cases = [
        (say(told), ["The", city, "1", "2"]),
        (say(told, styles={"text": [{"start": 14, "end": 21, "bold": True}]}), ["The", city, "1", "2"]),
        (say(f"{name} tried 5: too low"), [name, "tried", "low"]),
        (say("Bob wrote \u202eabc. 1 of 2"), ["Bob", "1", "2"]),
        (say(f"ما هو JavaScript في {city}"), [city, "JavaScript", "ما"]),
    ]
    for line, from_the_left in cases:
        television.restart(*watching("Quiz", ["Bob", name]), line)
        edges = television.page.locator(".story p").evaluate(LEFT_EDGES, from_the_left)
        assert edges == sorted(edges), line["text"]


def test_a_board_marks_the_last_move_stays_put_and_takes_the_keyboard(phone):
    phone.tell(*NOUGHTS)
    before = phone.cell("c3").bounding_box()
    expect(phone.cell("c1")).to_be_disabled()
    question = ask("Where?", cells=[(0, 1), (0, 2)], choices=["undo"], seconds=30)
    # Each viewer's own board may follow one for everyone, and that is no move.
    moved = pieces("O.X .X. ...", MARKS), pieces("X.. .O. ..X", MARKS)
    phone.tell(room(waiting_for=["Bob"]), *moved, say("Ann takes a corner."), question)
    assert phone.cell("c3").bounding_box() == before
    expect(phone.page.get_by_role("button", name="last move")).to_have_accessible_name("c3, X red, last move")
    assert phone.page.title() == "● Your turn · Tic-tac-toe"

    phone.tell(*moved)
    expect(phone.page.get_by_role("button", name="last move")).to_have_accessible_name("c3, X red, last move")

    phone.cell("b1").press("ArrowRight")
    phone.page.keyboard.press("Enter")
    phone.page.keyboard.press("Enter")
    assert phone.sent() == answer([0, 2], question)
    assert phone.page.title() == "Tic-tac-toe · Peerlobby"
    phone.tell(question).button("undo").click()
    assert phone.sent() == answer("undo", question)


def test_labels_columns_and_a_hand_of_cards_give_the_games_own_answers(phone):
    turned = show(grid(".. .."), rows=["8", "7"], columns=["h", "g"])
    question = ask("Move?", cells=[(1, 0), (5, 5)])
    phone.tell(joined(), room(waiting_for=["Bob"]), turned, show(grid("S."), name="Fleet"), question)
    expect(phone.page.get_by_role("group", name="Fleet").get_by_role("img")).to_have_count(2)
    expect(phone.button("f6")).to_be_visible()
    phone.cell("h7").click()
    assert phone.sent() == answer([1, 0], question)

    phone.restart(*MATCH_SCENES["columns"]).cell("e2").click()
    assert phone.sent() == answer("e", MATCH_SCENES["columns"][-1])
    phone.restart(*MATCH_SCENES["cards"])
    expect(phone.button("A♠")).to_have_count(0)
    phone.button("10♦").click()
    assert phone.sent() == answer("10♦", MATCH_SCENES["cards"][-1])

    question = ask("How many?", choices=[str(number) for number in range(10_000)])
    phone.tell(question).type("Your answer", "4711")
    assert phone.sent() == answer("4711", question)


def test_a_board_taller_than_the_stage_stays_where_it_is_from_turn_to_turn(phone):
    sea = grid(" ".join(["." * 10] * 10))
    phone.tell(*playing("Battleship"), show(sea), show(sea, name="fleet"))
    before = phone.cell("a1").bounding_box()
    for turn in range(3):
        phone.tell(room("Battleship", waiting_for=["Ann"]), say("Ann misses."))
        phone.tell(room("Battleship", waiting_for=["Bob"]), ask("Fire where?", cells=[(turn, 0)]))
        assert phone.cell("a1").bounding_box() == before


def test_what_a_question_needs_stays_in_view_beside_many_choices(phone):
    for scene, needed in [("voting", [OPENING]), ("secret", ["You are a wolf", "Dana was voted out"])]:
        phone.restart(*MATCH_SCENES[scene]).page.locator("button.choice").last.scroll_into_view_if_needed()
        for text in [*needed, MATCH_SCENES[scene][-1]["prompt"]]:
            expect(phone.page.locator("main").get_by_text(text)).to_be_in_viewport(ratio=0.9)


def test_a_double_tap_answers_one_question(phone):
    first, second = (ask("Which?", choices=["heads", "tails"]) for _ in range(2))
    phone.tell(*playing("Coins"), first)
    # The computer replies at once, and the second tap lands as soon as its question is drawn.
    hits_a_choice = phone.button("heads").evaluate(
        """async (button, next) => {
          const { x, y } = button.getBoundingClientRect();
          button.click();
          tell(next);
          await new Promise(requestAnimationFrame);
          return Boolean(document.elementFromPoint(x + 20, y + 20).closest("button"));
        }""",
        second,
    )
    assert not hits_a_choice
    phone.button("tails").tap()
    assert phone.sent() == answer("heads", first) + answer("tails", second)


def test_many_are_ticked_among_choices_cards_and_cells(phone):
    question = ask("Which two?", choices=PLANETS, many=(2, 2))
    phone.tell(*playing("Picks"), question).button("Mars").click()
    expect(phone.button("Send")).to_be_disabled()
    for name in ["Mercury", "Jupiter", "Neptune", "Neptune", "Mars", "Send"]:
        phone.button(name).click()
    assert phone.sent() == answer(["Jupiter", "Mars"], question)

    pair = ["7♥", "7♥"]
    question = ask("Play?", choices=pair, many=(1, 2), styles=as_cards("choices", pair))
    phone.tell(parts(hand(*pair, "K♠")), question)
    for card in phone.button("7♥").all():
        card.click()
    phone.button("Send").click()
    assert phone.sent() == answer(pair, question)

    question = ask("Where?", cells=[(0, 0), (0, 1), (1, 1)], many=(0, 3))
    phone.tell(show(grid(".. ..")), question).cell("b2").click()
    expect(phone.cell("b2")).to_have_attribute("aria-pressed", "true")
    phone.button("Send").click()
    assert phone.sent() == answer([[1, 1]], question)


def test_a_piece_moves_by_two_taps_or_a_drag_and_its_squares_keep_their_colours(phone, television):
    *opening, question = MATCH_SCENES["chess"]
    colour = background(phone.tell(*opening).cell("f3"))
    phone.tell(question)
    expect(phone.cell("h1")).to_be_in_viewport(ratio=0.9)
    expect(phone.cell("f3")).to_be_disabled()
    for square in ["a2", "g1"]:
        phone.cell(square).tap()
    expect(phone.cell("f3")).to_be_enabled()
    assert background(phone.cell("f3")) == colour
    phone.cell("f3").tap()
    assert phone.sent() == answer([[7, 6], [5, 5]], question)
    phone.sees("You answered g1 to f3")

    phone.restart(*opening, question | {"id": 0}).cell("b2").tap(trial=True)
    swipe(phone, [centre(phone.cell(square)) for square in ["b2", "b5", "b4"]])
    swipe(phone, [centre(phone.cell(square)) for square in ["c2", "c4", "c3"]])
    assert sent_by_itself(phone) == answer([[6, 2], [5, 2]], {"id": 0})

    television.tell(*playing("Chess"), CHESS, question).cell("d2").drag_to(television.cell("d3"))
    assert television.sent() == answer([[6, 3], [5, 3]], question)


def test_a_drawing_is_made_by_touch_and_outlives_a_reload(phone, link):
    scene = MATCH_SCENES["drawing"]
    x, y = centre(phone.tell(*scene).page.locator(".paper"))
    phone.button("Red").tap()
    phone.button("Thick").tap()
    swipe(phone, [(x, y + 100 - 10 * step) for step in range(21)])
    assert centre(phone.page.locator(".paper")) == (x, y)
    phone.page.touchscreen.tap(x - 50, y)
    phone.button("Undo").tap()
    phone.button("Blue").tap()
    phone.page.touchscreen.tap(x, y)

    phone.open(link, *scene).button("Send").tap()
    [line, dot] = phone.sent()[0]["value"]["strokes"]
    assert (line["color"], line["width"], len(line["points"])) == ("red", 50, 2)
    assert line["points"][0][1] > 800 > 200 > line["points"][1][1]
    assert dot["color"] == "blue"
    assert math.dist(*dot["points"], (500, 500)) < 5

    phone.restart(*MATCH_SCENES["gallery"]).button("Drawing 2").tap()
    assert phone.sent() == answer("Drawing 2", MATCH_SCENES["gallery"][-1])


def test_a_long_scribble_is_simplified_until_a_host_takes_it(phone):
    phone.tell(*MATCH_SCENES["drawing"])
    phone.page.locator(".paper").evaluate("""(paper) => {
      const { x, y, width } = paper.getBoundingClientRect();
      paper.setPointerCapture = () => {};
      for (let stroke = 0; stroke < 110; stroke++) {
        for (let step = 0; step <= 60; step++) {
          const type = step === 0 ? "pointerdown" : step < 60 ? "pointermove" : "pointerup";
          const radius = (width * (stroke + 10)) / 200;
          const clientX = x + width / 2 + radius * Math.sin(step / 9);
          const clientY = y + width / 2 + radius * Math.cos(step / 9);
          paper.dispatchEvent(new PointerEvent(type, { clientX, clientY }));
        }
      }
    }""")
    phone.sees("The paper is full.")
    phone.button("Send").tap()
    strokes = msgspec.convert(phone.sent()[0]["value"], Picture).strokes
    assert len(strokes) == 100
    assert sum(len(stroke.points) for stroke in strokes) > 800


def test_a_draft_is_handed_in_when_the_clock_ends_but_not_in_a_race_or_a_stall(phone, link):
    time_is_up = event("clock", seconds=0)
    question = ask("Your ending?", seconds=60)
    phone.tell(*playing("Drafts"), question).field("Your answer").fill("half a goo")
    phone.open(link, *playing("Drafts"), question)
    expect(phone.field("Your answer")).to_have_value("half a goo")
    assert sent_by_itself(phone.tell(time_is_up)) == answer("half a goo", question)

    # What must not be sent is followed by what must, so that nothing waits for a silence.
    refused = event("error", action="answer", code="bad_answer", message="No geese.")
    phone.tell(refused, question | {"seconds": 0})
    phone.tell(ask("Quick?", seconds=60, race=True)).field("Your answer").fill("12")
    phone.tell(time_is_up).tell(ask("Nothing typed?", seconds=0))
    question = ask("Which?", choices=PLANETS, many=(1, 2), seconds=60)
    phone.tell(question).button("Mars").click()
    phone.tell(room("Drafts", waiting_for=["Bob"], stalled="dropped"), event("clock", seconds=None))
    phone.tell(question | {"seconds": 0}).sees("Paused until the others are back")
    expect(phone.page.get_by_role("timer")).to_have_count(0)
    phone.button("Jupiter").click()
    phone.tell(room("Drafts", waiting_for=["Bob"]), time_is_up)
    assert sent_by_itself(phone) == answer(["Mars", "Jupiter"], question)

    paper = phone.tell(ask("Draw!", draw=True, seconds=60)).page.locator(".paper")
    paper.tap(trial=True)
    x, y = centre(paper)
    swipe(phone, [(x, y), (x + 40, y), (x + 40, y + 40)], lift=False)
    [unfinished] = sent_by_itself(phone.tell(time_is_up))[0]["value"]["strokes"]
    assert len(unfinished["points"]) == 3


def test_a_choice_has_one_colour_on_the_television_and_on_a_phone(phone, television):
    board = parts(heading(QUESTION), items(*PLANETS))
    television.tell(*watching("Vote"), board)
    phone.tell(*playing("Vote"), board, ask(QUESTION, choices=PLANETS[1:]))
    on_show = [background(tile) for tile in television.page.locator(".items li").all()]
    assert len(set(on_show)) == len(PLANETS)
    assert [background(phone.button(planet)) for planet in PLANETS[1:]] == on_show[1:]
    expect(phone.page.locator("main").get_by_text(re.compile(f"Mars|{QUESTION[:-1]}"))).to_have_count(2)


def test_a_host_goes_on_by_a_button_or_a_clicker(television):
    def wait(number):
        return event("wait", id=number, label="Next", seconds=None), controls(skip_id=number)

    television.tell(*watching("Quiz"), *wait(1)).button("Next").click()
    television.tell(controls())
    expect(television.button("Next")).to_have_count(0)
    television.page.keyboard.press("PageDown")
    for number, key in [(2, "PageDown"), (3, " ")]:
        television.tell(*wait(number)).button("Next").click(trial=True)
        television.page.keyboard.press(key)
    # A secret question with no clock shows no sign of itself, and can still be skipped.
    television.tell(controls(skip_id=4)).button("Skip").click()
    assert television.sent() == [{"action": "skip", "id": number} for number in (1, 2, 3, 4)]


def test_a_television_shows_no_secret_and_no_old_line(phone, television):
    history = [say(f"The answer is {planet}.") for planet in PLANETS]
    television.tell(*hosting(), quiz(waiting_for=["Bob"]), *history, parts(heading(QUESTION)))
    television.tell(event("clock", seconds=20)).sees(QUESTION)
    assert "The answer is" not in television.text()
    television.tell(say("It was Venus."), say("Bob is the wolf.", private=True)).sees("It was Venus.")
    assert "wolf" not in television.text()
    phone.tell(*watching("Werewolf"), say("Night falls."), say("Bob is a seer.", private=True)).sees("Night")
    assert "seer" not in phone.text()

    seated = [room("Cards", waiting_for=each) for each in (None, ["Ann"])]
    television.restart(*hosting(), *seated, parts(prose("Your secret hand")), over("Bob"), seated[0])
    television.sees("Your secret hand")
    television.tell(room("Cards", ["Bob"], watchers=["Ann"])).sees("Bob wins!")
    assert "secret" not in television.text()


def test_a_secret_rounds_countdown_does_not_tell_when_the_last_answer_came(television):
    timer = television.page.get_by_role("timer")
    television.tell(*watching("Werewolf"), event("clock", seconds=90)).tell(event("clock", seconds=None))
    assert timer.count() == 1
    television.tell(parts(heading("Day")))
    assert timer.count() == 0
    television.tell(event("clock", seconds=90), *watching("Werewolf", waiting_for=["Bob"])[-1:])
    television.tell(event("clock", seconds=None))
    assert timer.count() == 0


def test_lines_that_have_been_read_make_way_for_the_next_parts(browser, link):
    with Scripted(browser) as phone:
        phone.open(link).page.clock.install()
        phone.tell(*playing("Quiz"), say("It was Mars."), parts(heading("Mars"))).sees("It was Mars.")
        phone.page.clock.fast_forward(4000)
        phone.tell(say("You got it."), parts(heading("Missed most"))).sees("You got it.")
        assert "Mars" not in phone.text()
        phone.page.clock.fast_forward(4000)
        phone.tell(parts(heading(QUESTION))).sees(QUESTION)
        assert "You got it." not in phone.text()


def test_the_last_reveal_comes_before_a_podium_on_which_nobody_who_left_stands(television):
    television.tell(*watching("Quiz", CROWD), parts(heading(QUESTION), bars(("Mars", 20), ("Jupiter", 11))))
    podium = television.page.get_by_role("list", name="The best scores")
    television.tell(over(CROWD[1], scores=CROWD_POINTS, left=[CROWD[0]]))
    assert podium.count() == 0
    assert "wins" not in television.text()
    expect(podium.locator("bdi")).to_have_text(CROWD[1:4])
    others = television.page.locator(".stage .standings li")
    expect(others.locator("bdi")).to_have_text([*CROWD[4:], CROWD[0]])
    expect(others.last).to_contain_text("left")
    assert others.locator("bdi").evaluate_all("names => names.every((n) => n.scrollWidth <= n.clientWidth)")
    assert not television.page.evaluate(STAGE_OVERFLOWS)


def test_a_pupil_sees_their_own_mark_and_place_without_scrolling(phone):
    phone.tell(*MATCH_SCENES["marked"])
    for part in [".story .private", ".podium", ".standings .yours"]:
        expect(phone.page.locator(part)).to_be_in_viewport(ratio=0.9)


def test_a_television_says_how_many_scores_it_has_no_room_for(television):
    television.tell(*MATCH_SCENES["watching-quiz"])
    scores = television.page.get_by_role("list", name="Scores").get_by_role("listitem")
    expect(scores.locator("bdi")).to_have_text(CROWD[:12])
    expect(scores.last).to_have_text("and 20 more")
    expect(scores.last).to_be_in_viewport(ratio=0.9)


def test_a_reveal_moves_only_what_is_new_and_sounds_unless_that_is_switched_off(browser, link):
    def reveal(*entries):
        """Returns the texts of the bars that then move, and whether anything sounds."""
        television.page.evaluate("document.getAnimations().forEach((each) => each.cancel()); notes = 0")
        television.tell(parts(bars(*entries)))
        return television.page.evaluate("""async () => {
          const moving = [...document.querySelectorAll(".bars li")].filter((li) => li.getAnimations()[0]);
          await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)));
          return [moving.map((bar) => bar.querySelector(".words").textContent), notes > 0];
        }""")

    with Scripted(browser, "laptop", reduced_motion="no-preference") as television:
        television.open(link, *watching("Vote"))
        television.page.evaluate(
            "OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => notes++; 0"
        )
        television.button("Menu").click()
        assert reveal(("soup", 2)) == [["soup"], True]
        assert reveal(("soup", 2), ("a goose", 1)) == [["a goose"], True]
        television.page.get_by_label("Sound and buzz").uncheck()
        television.page.emulate_media(reduced_motion="reduce")
        assert reveal(("spoons", 3), ("soup", 2), ("a goose", 1)) == [[], False]


def test_choices_that_name_the_columns_of_a_grid_of_words_can_be_seen(phone, link):
    question = ask("Which list has the fruit?", choices=["a", "b"])
    phone.open(link, joined(), room(waiting_for=["Bob"]), show([["pear", "leek"], ["X", "#"]]), question)
    assert all(word in phone.text() for word in ("pear", "X", "#"))
    phone.page.get_by_role("button", name="a", exact=True).click()
    assert phone.sent() == [{"action": "answer", "value": "a", "id": question["id"]}]
