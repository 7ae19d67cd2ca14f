"""A card game of bluffing. Lay cards face down, and say that they are the rank that is due.

Anyone may call "Cheat!", and whoever was wrong picks up the pile. The first to shed every card wins.
"""

import random
import time
from itertools import cycle

from games import Card, Cards, Heading, Items, Table

TITLE = "Cheat"
PLAYERS = 3, 6
OPTIONS = {"seconds_to_call": 5}
OPTION_RANGES = {"seconds_to_call": (1, 60)}

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
NAMES = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}
CHEAT = "Cheat!"

Hands = dict[str, list[Card]]


def play(table: Table) -> str:
    deck = [Card(rank, suit) for rank in RANKS for suit in "♠♥♦♣"]
    random.shuffle(deck)
    hands = {player: deck[seat :: len(table.players)] for seat, player in enumerate(table.players)}
    pile: list[Card] = []
    turns, ranks = cycle(table.players), cycle(RANKS)
    while True:
        player = next(turns)
        take_turn(table, player, next(ranks), hands, pile)
        if not hands[player]:
            show(table, f"{player} has no cards left", hands, pile)
            return player


def take_turn(table: Table, player: str, rank: str, hands: Hands, pile: list[Card]) -> None:
    hand, name = hands[player], NAMES.get(rank, rank)
    show(table, f"{player} must lay {name}s", hands, pile)
    laid = table.ask(
        player,
        f"Lay up to four cards, as {name}s.",
        in_order(hand),
        many=(1, 4),
        bot=lambda _: of_rank(hand, rank) or [random.choice(hand)],
    )
    for card in laid:
        hand.remove(card)
    pile += laid

    def doubt(me: str) -> str | None:
        """A computer player calls when the claim cannot be true or would win, and now and then on a whim."""
        impossible = len(of_rank(hands[me], rank)) + len(laid) > 4
        return CHEAT if impossible or not hand or random.random() < 0.05 else None

    claim = f"{player} claims " + ["one {}", "two {}s", "three {}s", "four {}s"][len(laid) - 1].format(name)
    show(table, claim, hands, pile)
    others = [other for other in table.players if other != player]
    caller, _ = table.ask_any(
        "Is it a lie?", [CHEAT], players=others, bot=doubt, seconds=table.options["seconds_to_call"]
    )
    if caller is None:
        return
    loser, verdict = (caller, "It was true") if of_rank(laid, rank) == laid else (player, "It was a lie")
    table.show([Heading(f"{verdict}!"), Cards(laid)])
    table.say(f"{caller} calls, and {loser} picks up {len(pile)}.")
    hands[loser] += pile
    pile.clear()
    time.sleep(3)


def show(table: Table, heading: str, hands: Hands, pile: list[Card]) -> None:
    held = Items(list(hands), notes=[f"holds {len(hand)}" for hand in hands.values()])
    public, caption = [Heading(heading), held], f"Cards in the pile: {len(pile)}"
    table.show(public, caption=caption)
    for player, hand in hands.items():
        table.show([*public, Cards(in_order(hand))], to=player, caption=caption)


def of_rank(cards: list[Card], rank: str) -> list[Card]:
    return [card for card in cards if card.rank == rank]


def in_order(cards: list[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: RANKS.index(card.rank))
