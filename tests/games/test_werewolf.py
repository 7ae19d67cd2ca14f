import pytest

from games.bundled.werewolf import BRIEFINGS, SHORTEST_NIGHT
from games.match import BarsPart, ChatGroups, ItemsPart, Pause, SayOutput, WaitRequest
from tests.games.arena import said, shares_arena
from tests.games.audience import Evening, boards, parts, shows, words

PLAYERS = ["ann", "bob", "cy", "di", "ed", "flo", "gus"]


@pytest.fixture
def game(arena, tmp_path):
    return Evening(arena, tmp_path, "werewolf")


def wolves_of(night):
    return tuple(question.player for question in night.questions if question.prompt == "Eat whom?")


def known_roles(progress, viewer):
    [roster] = parts(boards(progress, viewer)["village"], ItemsPart)
    return {item.text: item.note for item in roster.items if item.note}


@shares_arena
async def test_each_player_reads_what_their_role_does_before_any_clock_starts(game):
    first = await game.sandbox.start("seed", PLAYERS)
    assert (first.questions, type(first.request)) == ((), WaitRequest)
    for line in (output for output in first.output if isinstance(output, SayOutput)):
        [player], role = line.to, line.text.removeprefix("You are a ").removesuffix(".")
        assert BRIEFINGS[role] in words(boards(first, player)[None])
    assert len(said(first)) == len(PLAYERS)
    assert not any(briefing in words(show) for show in shows(first) for briefing in BRIEFINGS.values())


@shares_arena
async def test_the_night_is_secret_and_a_wolf_who_is_voted_out_loses(game):
    players = PLAYERS[:5]
    night = await game.start(players)
    [wolf] = wolves_of(night)
    assert (night.secret, [question.player for question in night.questions]) == (True, players)
    assert ChatGroups(((wolf,),), closed=True) in night.output
    assert [viewer for viewer in [None, *players] if "wolf" in known_roles(night, viewer).values()] == [wolf]
    assert said(await game.answer()) == ["Nobody was eaten."]
    end = await game.answer(**{player: wolf for player in players if player != wolf})
    assert set(end.winners) == set(players) - {wolf}


@shares_arena
async def test_a_villagers_tap_at_night_tells_them_nothing_and_two_alike_start_a_rumour(game):
    night = await game.start(PLAYERS)
    wolf, _ = wolves_of(night)
    first, second, *_ = (each.player for each in night.questions if each.prompt == "Whom do you suspect?")
    day = await game.answer(**{first: wolf, second: wolf})
    assert (said(day), known_roles(day, first)) == (["Nobody was eaten."], {first: "villager"})
    assert f"There are whispers about {wolf}." in words(boards(day)[None])
    await game.answer()
    assert "whispers" not in words(boards(await game.answer(**{first: wolf}))[None])


@shares_arena
async def test_the_night_goes_on_unchanged_for_a_while_after_the_last_pick(game):
    night = await game.start(PLAYERS)
    day = await game.answer(**{question.player: question.choices[0] for question in night.questions})
    seen_by_all = [output for output in day.output if not getattr(output, "to", None)]
    assert seen_by_all[0] == Pause(SHORTEST_NIGHT)


@shares_arena
async def test_the_dead_leave_the_chat_before_the_news_and_have_their_own_at_night(game):
    night = await game.start(PLAYERS)
    wolves = wolves_of(night)
    eaten, accused, *_ = (player for player in PLAYERS if player not in wolves)
    day = await game.answer(**dict.fromkeys(wolves, eaten))
    assert f"{eaten} was eaten" in words(boards(day, accused)[None])
    second_night = await game.answer(**dict.fromkeys(wolves, accused))
    for progress, out, news in [(day, (eaten,), "was eaten"), (second_night, (eaten, accused), "voted out")]:
        first_news = next(place for place, output in enumerate(progress.output) if news in str(output))
        assert ChatGroups((out,)) in progress.output[:first_news]
    assert ChatGroups((wolves, (eaten, accused)), closed=True) in second_night.output


@shares_arena
async def test_the_votes_come_out_one_by_one_and_stay_until_the_host_goes_on(game):
    await game.start(PLAYERS)
    await game.answer()
    await game.sandbox.answer("ann", "bob")
    await game.sandbox.answer("cy", "bob")
    reveal = await game.sandbox.expire()
    charts = [chart.bars for show in shows(reveal) for chart in parts(show, BarsPart)]
    assert [sum(bar.value for bar in bars) for bars in charts] == [1, 2, 3, 4, 5, 6, 7, 7]
    assert [(bar.text, bar.note) for bar in charts[-1] if bar.marked] == [("bob", "ann, cy")]
    assert isinstance(reveal.request, WaitRequest) and reveal.request.seconds
