"""The gateway, with stand-in clients, real players and a real directory."""

import asyncio
import json
import random
from contextlib import AsyncExitStack, closing, suppress

import pytest

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui import gateway
from peer.ui.gateway import classic
from tests.support import eventually, free_port
from tests.ui.classic import Classic, error, success
from tests.ui.real import Friend, real_player
from tests.ui.scripted import ScriptedPlayer, profile


@pytest.fixture
async def dial():
    """Gives `dial(new_player)`, which connects a client to a gateway that is started on first use."""
    port, ready, serving = free_port(), asyncio.Event(), []

    async def dial(new_player):
        if not serving:
            serving.append(asyncio.create_task(gateway.serve(port, new_player, ready.set)))
        await ready.wait()
        client = Classic(*await asyncio.open_connection("127.0.0.1", port))
        stack.enter_context(closing(client.writer))
        return client

    dial.port = port
    async with AsyncExitStack() as stack:
        yield dial
    serving[0].cancel()
    await asyncio.wait(serving)


@pytest.fixture
def connect(dial, directory, tmp_path):
    return lambda: dial(lambda: real_player(tmp_path, directory=directory))


async def begin(inviter, inviter_name, invitee, invitee_name):
    assert await inviter.ask("invite", to_user=invitee_name) == success("Invitation sent.")
    assert await invitee.hear() == {"action": "invite", "from_user": inviter_name}
    started = await invitee.ask("accept_invite", from_user=inviter_name)
    assert (
        started
        == await inviter.hear()
        == {"action": "start_game", "game_id": started["game_id"], "turn": "X"}
    )
    assert started["game_id"] > 0
    return started["game_id"]


async def test_accounts_answer_in_the_classic_words(connect):
    client = await connect()
    assert await client.ask("logout") == error("User not logged in.")
    assert await client.account("register", "carol") == success("User registered successfully.")
    assert await client.ask("list_users") == error("User not logged in.")
    assert await client.account("register", "carol") == error("Username already exists.")
    assert await client.account("login", "carol", "guess") == error("Invalid username or password.")
    assert await client.account("login", "carol") == {"status": "success", "username": "carol"}
    assert "carol" in (await client.ask("list_users"))["users"]
    assert await client.ask("invite", to_user="nobody") == error("User is not online.")
    assert await client.ask("accept_invite", from_user="nobody") == error("User is not online.")
    assert await client.ask("logout") == success("Logged out successfully.")


async def test_two_clients_play_and_cannot_cheat(connect):
    ann, ben = await (await connect()).sign_up("ann"), await (await connect()).sign_up("ben")
    assert {"ann", "ben"} <= set((await ben.ask("list_users"))["users"])
    assert await ben.ask("accept_invite", from_user="ann") == error("That user has not invited you.")
    game = await begin(ann, "ann", ben, "ben")

    assert await ben.ask("make_move", game_id=game, move_index=0) == error("Not your turn.")
    assert await ben.ask("quit_game", game_id=game + 1) == error("You are not in that game.")
    board = [" "] * 9
    for turn, index in enumerate([0, 3, 1, 4, 2]):
        mover, other = (ben, ann) if turn % 2 else (ann, ben)
        for wrong in (-1, 9, 0)[: 3 if turn else 2]:
            assert await mover.ask("make_move", game_id=game, move_index=wrong) == error("Invalid move.")
        board[index] = "XO"[turn % 2]
        update = {"action": "update_game", "game_state": board, "turn": "OX"[turn % 2]}
        assert await mover.ask("make_move", game_id=game, move_index=index) == await other.hear() == update
    assert await ben.ask("make_move", game_id=game, move_index=5) == error("Invalid move.")

    # The client keeps its last board, and on an unfinished one only a login takes it back to its menu.
    empty = {"action": "update_game", "game_state": [" "] * 9, "turn": "X"}
    game = await begin(ben, "ben", ann, "ann")
    assert await ann.hear() == await ben.hear() == empty
    assert await ben.ask("make_move", game_id=game, move_index=4) == await ann.hear()
    ann.writer.close()
    assert "ann left" in (await ben.hear())["message"]
    assert await ben.hear() == {"status": "success", "username": "ben"}


async def test_before_the_first_move_both_clients_can_quit(connect):
    cy, di = await (await connect()).sign_up("cyrus"), await (await connect()).sign_up("dinah")
    game = await begin(cy, "cyrus", di, "dinah")
    assert await cy.ask("quit_game", game_id=game) == success("Game ended.")
    assert "cyrus left" in (await di.hear())["message"]
    assert await di.ask("quit_game", game_id=game) == success("Game ended.")


async def test_a_client_and_a_peer_user_invite_each_other(connect, directory, tmp_path):
    dan = await (await connect()).sign_up("dan")
    async with Friend.start(tmp_path, directory=directory) as eve:
        await eve.send(commands.Register("eve", "long enough"), commands.Host("connect_four"))
        await eve.send(commands.Invite("dan"))
        assert (await eve.hears(events.InvitationEnded)).reason == "declined"

        await eve.send(commands.SetGame("tictactoe"), commands.Invite("dan"))
        assert await dan.hear() == {"action": "invite", "from_user": "eve"}
        dan.send("accept_invite", from_user="eve")
        await eventually(lambda: len(eve.view.room.state.players) == 2)
        await eve.send(commands.Start())
        game = (await dan.hear())["game_id"]
        for hers, his in (("a1", 3), ("b1", 4), ("c3", 5)):
            await eve.hears(events.Ask)
            await eve.send(commands.Answer(hers))
            assert (await dan.hear())["turn"] == "O"
            assert (await dan.ask("make_move", game_id=game, move_index=his))["game_state"][his] == "O"
        assert (await eve.hears(events.Over)).winners == ["dan"]

        await eve.send(commands.Leave())
        await eve.hears(events.Left)
        assert await dan.ask("invite", to_user="eve") == success("Invitation sent.")
        await eve.send(commands.Accept((await eve.hears(events.Invitation)).id))
        assert (await dan.hear())["action"] == "start_game"


async def test_random_requests_each_get_one_answer(connect):
    client = await (await connect()).sign_up("fuzz")
    chance = random.Random(1)
    values = [None, -1, 0, 2**70, 1.5, True, "", "fuzz", "\0\x1b", "é" * 1001, [], {"a": "}"}]
    for _ in range(150):
        action = chance.choice(["list_users", "invite", "accept_invite", "make_move", "quit_game", "x", 5])
        keys = ["to_user", "from_user", "game_id", "move_index"]
        request = {"action": action, **{key: chance.choice(values) for key in chance.sample(keys, 2)}}
        client.writer.write(json.dumps(request, ensure_ascii=False).encode())
        reply = await client.hear()
        assert reply.get("status") == (None if action == "list_users" else "error"), request


def scripted():
    return ScriptedPlayer(profile())


async def test_what_is_not_json_is_told_so_and_cut_off(dial):
    client = await dial(scripted)
    client.writer.write(b'POST / HTTP/1.1\r\n\r\n{"action": "logout"}')
    assert await client.hear() == error("Requests must be JSON objects.")
    assert await client.reader.read() == b""


async def test_a_request_that_is_never_carried_out_ends_in_an_error(dial, monkeypatch):
    monkeypatch.setattr("peer.ui.gateway.translator.REQUEST_SECONDS", 0.2)
    client = await dial(scripted)
    assert await client.account("login", "ann") == error("That took too long. Try again.")


async def test_one_client_too_many_is_turned_away(dial):
    *_, last, extra = [await dial(scripted) for _ in range(gateway.MAX_CLIENTS + 1)]
    assert await last.ask("logout") == error("User not logged in.")
    assert "full" in (await extra.hear())["message"]


async def test_a_client_that_never_reads_is_cut_off(dial):
    client, requests, received = await dial(scripted), 50_000, 0
    client.writer.write(b"{}" * requests)
    bystander = await dial(scripted)
    assert await bystander.ask("logout") == error("User not logged in.")
    with suppress(ConnectionError):
        while chunk := await client.reader.read(1 << 20):
            received += len(chunk)
    assert received < requests * classic.REPLY_BYTES


async def test_a_taken_port_is_explained(dial):
    await dial(scripted)
    with pytest.raises(Failure, match="another gateway"):
        await gateway.serve(dial.port, scripted, print)
