"""Seats, locks and invitations, by the rules alone."""

from msgspec.structs import replace

from games.match import Step
from games.script import MAX_SCRIPT_BYTES
from peer.net.connection import MAX_HOST_LINE
from peer.protocol import commands, events, messages
from peer.protocol.claims import HeirClaim, SeatClaim, unlock_value
from peer.protocol.state import HISTORY_CHARACTERS, HISTORY_LINES, MAX_LOG_BYTES, SEAT_HELD_SECONDS, Advance
from peer.room import door, inputs, invitations, seats
from peer.room.model import BURST
from tests.room.toy_game import SCRIPT
from tests.room.world import World

LARGE = replace(SCRIPT, max_players=32)


def errors(node):
    return [error.code for error in node.all(events.Error)]


def do(node, *sent):
    for command in sent:
        node.do(command)
    node.world.drain()


def test_thirty_two_play_and_thirty_two_watch_and_no_more():
    world = World(names=["sam"], script=LARGE)
    players = [world.join("sam") for _ in range(32)]
    watchers = [world.join("SAM", watch=True) for _ in range(seats.MAX_WATCHERS + 1)]
    view = world.nodes[0].view
    assert (len(view.players), len(view.watchers)) == (32, 32)
    assert len({name.casefold() for name in view.players + view.watchers}) == 64
    assert errors(players[-1]) == errors(watchers[-1]) == ["room_full"]


def test_a_name_is_tidied():
    world = World(names=["ann"])
    assert world.join(" \x1b[1mbob\u202e \n smith ").seat.you == "[1mbob smith"
    assert world.join("\x00").seat.you == "player"
    assert [world.join("x" * 99).seat.you for _ in range(2)] == ["x" * 24, "x" * 22 + "-2"]


def test_twenty_wrong_codes_in_five_minutes_lock_out_newcomers_but_not_seats():
    world = World()
    ann, bob, _ = world.nodes

    def guess(times):
        for _ in range(times):
            ann.step(inputs.WrongCode())
        world.drain()

    guess(19)
    world.tick(door.WRONG_CODE_SECONDS + 1)
    guess(19)
    assert not ann.view.locked
    guess(1)
    assert ann.view.locked
    assert ann.all(events.Status)[-1].kind == "locked"
    assert world.join("dan").refusal == "room_locked"
    bob.crash()
    bob.restart()
    world.wait(1)
    assert ann.view.away == []
    do(ann, commands.Unlock())
    assert world.join("eve").seat


def test_a_seat_is_held_for_half_an_hour_and_then_the_lone_player_wins():
    world = World(names=["ann", "bob"])
    ann, bob = world.nodes
    do(ann, commands.Start())
    bob.crash()
    world.wait(SEAT_HELD_SECONDS - 1, pace=1)
    assert (ann.view.away, ann.view.phase) == (["bob"], "playing")
    world.wait(2, pace=1)
    [over] = ann.all(events.Over)
    assert (over.winners, over.reason, ann.view.players) == (["ann"], "quit", ["ann"])
    bob.restart()
    world.wait(1)
    assert ann.view.players == ["ann", "bob"]


def test_the_computer_stands_in_until_no_person_is_left():
    world = World(names=["ann", "bob", "cat", "dan"])
    ann, bob, cat, dan = world.nodes
    do(ann, commands.Start(), commands.Kick("bob"))
    do(cat, commands.Leave())
    do(dan, commands.QuitGame(), commands.Answer(1))
    do(ann, commands.Answer(1))
    assert (bob.left.reason, errors(dan)) == ("kicked", ["not_playing"])
    assert (ann.view.bots, ann.view.waiting_for) == (["cat", "dan"], ["ann"])
    do(ann, commands.QuitGame())
    assert (dan.all(events.Over)[0].winners, dan.view.players, dan.view.bots) == ([], ["ann", "dan"], [])


def test_not_even_the_heir_is_sent_the_seed_the_tokens_or_anothers_hand():
    world = World()
    ann, bob, cat = world.nodes
    early = world.join("early", watch=True)
    do(ann, commands.Chat("before"), commands.Start())
    late = world.join("late", watch=True)
    cat.crash()
    cat.restart()
    world.wait(1)
    state = ann.room.state
    hidden = [state.match.log.seed, "hand of ann", "hand of bob", ann.seat.token, bob.seat.token, state.key]
    for node in (cat, early, late):
        assert not [secret for secret in hidden if secret.encode() in b"".join(node.received)]
    own = ["hand of bob", bob.seat.token]
    assert [
        secret for secret in [*hidden, cat.seat.token] if secret.encode() in b"".join(bob.received)
    ] == own
    assert "hand of cat" in [say.text for say in cat.all(events.Say)]
    assert not late.all(events.Chat)


def test_nothing_in_the_heirs_copy_takes_a_seat_or_opens_it_and_a_kick_takes_the_listing_back():
    world = World()
    ann, bob, cat = world.nodes
    copy, heir = bob.member.copy, ann.listing.heir
    door_value, naming = copy.state.seat(cat.seat.seat).token, copy.whole.naming
    for claim in (SeatClaim(cat.seat.seat), HeirClaim(cat.seat.seat, naming)):
        assert world.join("thief", claim=claim, password=door_value).refusal == "unknown_seat"
    for seat in copy.state.seats:
        assert not any(
            copy.unlock(world.cipher, seat.id, key) for key in (seat.token, unlock_value(seat.token, naming))
        )
    do(ann, commands.Kick("bob"))
    assert ann.listing.heir not in (heir, None)


def test_a_burst_of_chat_is_refused_past_its_limit_and_history_stays_bounded():
    world = World()
    ann, bob, _ = world.nodes
    world.tick(5)
    do(bob, *(commands.Chat(str(n)) for n in range(BURST + 1)))
    assert (len(ann.all(events.Chat)), errors(bob)) == (BURST, ["too_fast"])
    world.tick(1)
    do(bob, commands.Chat("again"))
    assert ann.all(events.Chat)[-1].text == "again"
    assert len(ann.room.state.history.lines) == HISTORY_LINES


def test_chat_that_a_lost_connection_swallowed_is_sent_once():
    world = World()
    ann, _, cat = world.nodes
    cat.do(commands.Chat("arrives"))
    world.deliver_up(cat.wire)
    cat.do(commands.Chat("swallowed"))
    world.cut(cat.wire)
    world.wait(2)
    for node in (ann, cat):
        assert [line.text for line in node.all(events.Chat)] == ["arrives", "swallowed"]


def test_a_match_that_outgrows_its_log_ends_with_the_reason(monkeypatch):
    monkeypatch.setattr("peer.protocol.state.MAX_LOG_STEPS", 3)
    world = World()
    ann, bob, cat = world.nodes
    do(ann, commands.Start(), commands.Answer(1))
    do(bob, commands.Answer(1))
    assert not ann.all(events.Over)
    do(cat, commands.Answer(1))
    assert "too long" in ann.all(events.Over)[0].message


def test_a_connection_that_never_asks_for_a_seat_is_closed():
    world = World(names=["ann"])
    ann = world.nodes[0]
    world.add("mute").dial(ann, [])
    world.wait(door.GREETING_SECONDS - 1, pace=1)
    assert len(ann.room.attendance.clients) == 2
    world.wait(2, pace=1)
    assert len(ann.room.attendance.clients) == 1


def ticket(world, index=-1):
    return {"claim": SeatClaim(world.invitations[index].id), "password": world.invitations[index].ticket}


def endings(node):
    return [(ended.user, ended.reason) for ended in node.all(events.InvitationEnded)]


def test_a_ticket_passes_a_lock_and_opens_one_seat_at_most():
    world = World(names=["ann"])
    ann = world.nodes[0]
    do(ann, commands.Lock(), commands.Invite("bob"), commands.Invite("BOB"))
    assert (ann.view.invited, errors(ann)) == (["bob"], ["already_invited"])
    first, second = world.join("bob", **ticket(world)), world.join("eve", **ticket(world))
    assert (first.seat.you, first.left, second.refusal) == ("bob", None, "unknown_seat")
    assert (ann.view.players, endings(ann)) == (["ann", "bob"], [("bob", "accepted")])


def test_the_room_sees_how_each_invitation_ends():
    world = World(names=["ann"], script=replace(SCRIPT, max_players=2))
    ann = world.nodes[0]
    do(ann, *map(commands.Invite, ["no", "full", "late", "slow"]), commands.AddBot())
    world.add("no").dial(ann, [commands.Decline()], **ticket(world, 0))
    assert errors(world.join("full", **ticket(world, 1))) == ["room_full"]
    do(ann, commands.Start())
    assert errors(world.join("late", **ticket(world, 2))) == ["room_started"]
    world.wait(invitations.LIFETIME_SECONDS - 1, pace=1)
    assert ann.view.invited == ["slow"]
    world.wait(2, pace=1)
    assert world.join("slow", **ticket(world, 3)).refusal == "unknown_seat"
    assert endings(ann) == [("no", "declined"), ("full", "full"), ("late", "started"), ("slow", "expired")]


def test_a_room_has_thirty_two_open_invitations_at_most():
    ann = World(names=["ann"]).nodes[0]
    do(ann, *(commands.Invite(f"user{n}") for n in range(invitations.MAX_PENDING + 1)))
    assert (len(ann.view.invited), errors(ann)) == (invitations.MAX_PENDING, ["too_many_invitations"])


def test_a_taken_locator_is_drawn_again_only_while_no_guest_is_seated():
    world = World(names=["ann"])
    ann = world.nodes[0]
    first = ann.listing.code
    ann.step(inputs.ListingAnswered(ours=False))
    world.drain()
    second = ann.all(messages.Seated)[-1].code
    world.join("bob")
    ann.step(inputs.ListingAnswered(ours=False))
    assert first != second == ann.listing.code


def test_history_keeps_a_hundred_thousand_characters():
    ann = World(names=["ann"]).nodes[0]
    do(ann, *[commands.Chat("x" * 1000)] * 101)
    assert ann.room.state.history.size == HISTORY_CHARACTERS


def test_only_the_latest_former_seats_are_remembered():
    world = World(names=["ann"])
    ann, kicked = world.nodes[0], []
    for _ in range(seats.MAX_FORMER_SEATS + 1):
        kicked.append(world.join("eve", watch=True).seat)
        do(ann, commands.Kick("eve"))
    oldest, next_oldest = (
        world.join("eve", claim=SeatClaim(seat.seat), password=seat.token) for seat in kicked[:2]
    )
    assert (oldest.refusal, next_oldest.all(events.Left)[0].reason) == ("unknown_seat", "kicked")


def test_the_largest_state_fits_the_line_that_carries_it_to_the_heir():
    world = World()
    ann = world.nodes[0]
    do(ann, commands.Start(), *[commands.Chat("\0" * 1000)] * 100)
    state = ann.room.state
    state.script = replace(SCRIPT, source="\x01" * MAX_SCRIPT_BYTES)
    while not state.match.too_long:
        assert state.match.size <= MAX_LOG_BYTES
        state.apply(Advance(0, Step({"ann": "x" * 1000}, "digest"), [], 0))
    assert MAX_LOG_BYTES < len(messages.encode(ann.room.sealer.copy(state, state.heir))) < MAX_HOST_LINE


def test_an_invitee_who_comes_by_the_code_is_no_longer_invited():
    world = World(names=["ann"])
    do(world.nodes[0], commands.Invite("Bob"))
    assert world.join("bob").view.invited == []


def test_what_follows_an_answer_waits_for_the_computers_reply():
    ann = World(names=["ann"], length=2).nodes[0]
    do(ann, commands.AddBot(), *[commands.Start(), commands.Answer(1)] * 2)
    assert (len(ann.all(events.Over)), errors(ann)) == (2, [])


def test_kicking_someone_who_has_hosted_changes_the_tokens_that_they_saw():
    world = World()
    ann, bob, cat = world.nodes
    do(ann, commands.GiveHost("bob"))
    world.wait(2)
    old = cat.seat
    do(bob, commands.Kick("ann"))
    assert world.join("thief", claim=SeatClaim(old.seat), password=old.token).refusal == "unknown_seat"


def test_other_commands_pass_an_invitation_that_is_still_on_its_way():
    member = World(names=["ann"]).nodes[0].member
    assert [member.submit(each) for each in (commands.Invite("bob"), commands.Leave())] == [
        [commands.Invite("bob")],
        [commands.Leave()],
    ]


def test_standing_up_cannot_pass_the_limit_on_watchers():
    world = World(names=["ann", "bob"])
    for number in range(seats.MAX_WATCHERS):
        world.join(f"watcher{number}", watch=True)
    ann, bob, *_ = world.nodes
    bob.do(commands.Stand())
    world.drain()
    assert [error.code for error in bob.all(events.Error)] == ["room_full"]
    assert len(ann.view.watchers) == seats.MAX_WATCHERS


def test_a_done_and_an_error_name_the_command_that_they_are_for():
    world = World(names=["ann", "bob"])
    ann = world.nodes[0]
    for command in (commands.Kick("nobody"), commands.Kick("bob")):
        ann.do(command)
    world.drain()
    assert [(error.code, error.seq) for error in ann.all(events.Error)] == [("no_such_member", 0)]
    assert ann.all(messages.Done) == [messages.Done("kick", 0), messages.Done("kick", 1)]
