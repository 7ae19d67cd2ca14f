"""What a host and the players need for a whole evening: the QR code, clocks, scores, options and warnings."""

import pytest
import zxingcpp

from peer.protocol import commands, events
from tests.ui.driver import LARGE, SMALL, using
from tests.ui.scripted import ScriptedPlayer, in_room, profile, room

LINK = "https://peerlobby-of-our-school.onrender.com/j/K7MQ#4XPD"
LAN_LINK = "http://192.168.100.200:41234/j/K7MQ#4XPD"


def scan(person):
    """Decode the screen as a camera would: by the brightness of each half of each character."""
    pixels = []
    for strip in person.app.screen._compositor.render_strips():
        cells = [(character, segment.style) for segment in strip for character in segment.text]
        for inked in ("▀█", "▄█"):
            colors = (style.color if character in inked else style.bgcolor for character, style in cells)
            pixels += [bytes(sum(color.triplet) // 3 for color in colors for _ in range(4))] * 4
    image = memoryview(b"".join(pixels)).cast("B", (len(pixels), len(pixels[0])))
    return [code.text for code in zxingcpp.read_barcodes(image, try_invert=False)]


@pytest.mark.parametrize(("size", "link"), [(SMALL, LINK), (SMALL, None), (LARGE, LINK)])
async def test_the_qr_code_scans_while_people_join_and_can_be_had_in_a_match(size, link):
    reach = events.Reach(False, bool(link), bool(link), ["192.168.100.200:4000"], "Anyone can join.")
    player = in_room(events.Hosting("K7MQ-4XPD", link, LAN_LINK), reach)
    async with using(player, size) as person:
        for text in ("Scan with a phone", "Bob", "Add bot"):
            await person.sees(text)
        assert scan(person) == [link or LAN_LINK]
        await person.press("h", "i", "enter")
        await player.gets(commands.Chat("hi", 0))
        player.emit(events.Chat("Bob", "hello"))
        await person.sees("Bob: hello")
        player.emit(room(phase="playing"))
        await person.presses("QR")
        await person.sees("Scan with a phone")
        assert scan(person) == [link or LAN_LINK]


async def test_a_host_who_watches_runs_a_timed_scored_match():
    table = {"players": ["Bob", "Cy"], "watchers": ["Ada"], "seats": 3, "wins": {"Cy": 2}}
    async with using(player := in_room(room(**table))) as person:
        await person.sees("Cy ★2")
        await person.presses("Take a seat")
        player.emit(room(**table, phase="playing"), events.Score({"Bob": 5, "Cy": 120, "Reds": 7}))
        player.emit(events.Controls(skip_id=7))
        for text in ("Watching", "120 Cy", "  7 Reds", "  5 Bob"):
            await person.sees(text)
        await person.sees("Waiting for", shown=False)
        assert person.place_of("120 Cy")[1] < person.place_of("5 Bob")[1]
        await person.presses("Skip")
        await person.clicks_text("5 Bob")
        await person.presses("Mute")
        player.emit(profile(muted=["Bob"]))
        await person.clicks_text("Bob muted")
        await person.presses("Unmute")
        await person.presses("End match")
        await person.presses("End")
        await player.gets(commands.EndMatch())
        assert commands.Skip(7) in player.commands
        assert [each.action for each in player.commands] == ["sit", "skip", "mute", "unmute", "end_match"]

        player.emit(events.Status("relay_quota", "The relay's quota is nearly spent.", done=True))
        await person.sees("Dismiss")
        assert (person.place_of("quota")[1], person.bells) == (1, 1)
        player.emit(events.Status("traceback", "line 3, in play\nline 9, in helper", done=True))
        player.emit(events.Over([], "error", "It broke."), room(**table))
        for text in ("It broke.", "line 3, in play", "line 9, in helper", "Dismiss"):
            await person.sees(text)


async def test_the_clock_counts_down_and_more_time_keeps_a_half_typed_answer():
    player = in_room(room(phase="playing", waiting_for=["Ada"]), events.Ask(1, "Ada", "Well?", seconds=1))
    async with using(player) as person:
        await person.sees("Your turn · 0 s")
        await person.can_answer()
        await person.press("h")
        player.emit(events.Ask(1, "Ada", "Well?", seconds=119))
        await person.sees("Your turn · 1:")
        await person.press("i", "enter")
        await player.gets(commands.Answer("hi", 1))

        player.emit(events.Ask(2, "Ada", "Eat whom?", secret=True))
        await person.sees("Your turn, in secret")
        assert person.bells == 1


async def test_options_are_typed_or_loaded_from_a_file_and_a_refusal_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "term 1").mkdir()
    (tmp_path / "term 1" / "mine.csv").write_text("a,b,c\nd,e,f\n")
    options = {"rounds": 3, "questions": "x\ny\nz", "untouched": "p\nq", "shuffle": True}
    async with using(player := in_room(events.Options(options))) as person:
        await person.presses("Options")
        await person.presses("File…")
        await person.enters("nothing.csv")
        await person.sees("Cannot read nothing.csv")
        await person.press("ctrl+u")
        await person.clicks_text("term 1")
        await person.clicks_text("mine.csv")
        await person.sees("mine.csv: 2 lines of text")
        await person.clicks_text("✓")
        await person.click("OptionField Input")
        await person.press("ctrl+e", "x", "enter")
        await player.gets(commands.SetOption("rounds", "3x"))
        player.complete(events.Error("bad_option", "rounds is a number.", "set_option"))
        await person.sees("rounds is a number.")
        await person.press("backspace", "0", "enter")
        for name, value in ("rounds", "30"), ("questions", "a,b,c\nd,e,f\n"), ("shuffle", False):
            await player.gets(commands.SetOption(name, value))
            player.complete()
        await person.sees("Save", shown=False)


async def test_at_one_keyboard_a_hand_is_hidden_until_its_owner_is_ready():
    playing = room(phase="playing", waiting_for=["Ada", "Bob"])
    player = ScriptedPlayer(profile(), events.Joined("", "Ada", "lan"), playing, events.Say("Dealt."))
    async with using(player) as person:
        player.emit(events.Say("Ada drew a king", private=True))
        await person.sees("Ada drew a king")
        player.emit(events.Status("pass_keyboard", "Pass the keyboard to Bob.", done=True))
        player.emit(events.Show("", "Bob holds an ace"), events.Ask(2, "Bob", "Play?", ("ace",)))
        await person.sees("Pass the keyboard to Bob.")
        await person.sees("ace", shown=False)
        await person.press("enter")
        await person.sees("Bob holds an ace")
        await person.sees("Dealt.")
        await person.sees("king", shown=False)
        assert player.commands == []
