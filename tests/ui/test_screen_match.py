"""A whole match by clicks, against a real second peer."""

from peer.protocol import commands, events
from tests.ui.driver import using
from tests.ui.real import Friend, real_player


async def test_a_match_is_hosted_played_and_played_again_by_mouse(tmp_path, clipboard):
    async with (
        real_player(tmp_path, "Ada") as player,
        Friend.start(tmp_path, "Bob") as bob,
        using(player) as ada,
    ):
        await ada.presses("Host")
        await ada.clicks_text("Tic-tac-toe")
        await ada.presses("Private room")
        await ada.sees("Copied")
        await bob.send(commands.Join(clipboard[-1]), commands.Chat("go easy on me"))
        await ada.sees("Bob: go easy on me")
        await ada.sees("Bob LAN")
        await ada.presses("Start")

        for column, reply in enumerate(["a2", "b2", None]):
            await ada.sees("Your turn")
            await ada.clicks_cell((0, column))
            if reply:
                await bob.hears(events.Ask)
                await ada.sees("Waiting for Bob")
                await bob.send(commands.Answer(reply))
        await ada.sees("You win!")
        assert (await bob.hears(events.Over)).winners == ["Ada"]
        assert ada.bells == 3

        await ada.presses("Play again")
        await ada.sees("Your turn")
        await ada.presses("Quit match")
        await ada.presses("Quit")
        await ada.sees("Bob wins!")
        await ada.presses("Back to the room")
        await ada.sees("Ready to start.")
        await ada.presses("Leave")
        await ada.presses("Hand over")
        await ada.sees("Open rooms")
