"""What each front end shows of a share. The page's test is with the browser's."""

from peer.protocol import commands, events
from peer.ui import slash, transcript
from peer.ui.view import View
from tests.ui.driver import using
from tests.ui.scripted import in_room, joined, room

LINK = "https://d.example/j/K7MQ#4XPD"
PORTS = [(6000, "tcp", 41000), (6000, "udp", 41000), (25565, "tcp", 41001)]
SHARES = [events.Share(port, protocol, f"127.0.0.1:{local}") for port, protocol, local in PORTS]
NO_GAME = {"game": "", "title": "Shared game", "players": ["Ada", "Bob"], "seats": 32, "min_players": 1}


def test_lines_give_a_guest_the_addresses_and_the_host_its_users():
    guest, host = View(), View()

    def told(view, *happened):
        return [line for event in happened for line in transcript.follow(event, view)]

    told(guest, events.Joined("K7MQ-4XPD", "Bob", "lan"), room(**NO_GAME))
    addresses = [
        "* In your game, connect to 127.0.0.1:41000 for the host's port 6000 (TCP and UDP).",
        "* In your game, connect to 127.0.0.1:41001 for the host's port 25565 (TCP).",
    ]
    assert (
        told(guest, events.Shares(SHARES))
        == transcript.command_output("link", guest).splitlines()[1:]
        == addresses
    )
    assert "has closed" in told(guest, events.Shares([]))[0]

    opening = events.Hosting("K7MQ-4XPD", LINK), events.Shares(SHARES), joined(), room(**NO_GAME)
    assert told(host, *opening, events.Shares(SHARES, {"Bob": "relay"})) == [
        "* Your room's code is K7MQ-4XPD.",
        "* Joined K7MQ-4XPD as Ada. /help lists the commands.",
        f'* Send a friend: peer join "{LINK}"',
        "* You share port 6000 (TCP and UDP), port 25565 (TCP). Not in use now.",
        "* Shared game, with Ada and Bob. Chat here, and play in the game itself.",
        "* Bob's game is connected, through the relay.",
    ]
    assert "Bob  in game" in transcript.command_output("who", host)


def test_ports_can_be_shared_by_a_slash_command():
    host = slash.SLASH_COMMANDS["host"]
    typed = host.build(host.read("--share 6000/udp --share 25565"))
    assert typed == commands.Host(share=("6000/udp", "25565")) and typed.chosen_game is None


async def test_the_screen_gives_a_guest_a_button_for_each_address_and_the_host_no_start(clipboard):
    player = in_room(room(**NO_GAME, host="Bob"), events.Shares(SHARES))
    async with using(player) as person:
        for text in "In your game, connect to:", "127.0.0.1:41000", "the host's port 25565 (TCP)":
            await person.sees(text)
        await person.presses("Copy")
        await person.sees("Copied")
        assert clipboard == ["127.0.0.1:41000"]

        player.emit(room(**NO_GAME), events.Shares(SHARES, {"Bob": "direct"}))
        for text in "In use by Bob.", "Bob in game", "Lock":
            await person.sees(text)
        for text in "Start", "Add bot", "127.0.0.1":
            await person.sees(text, shown=False)
