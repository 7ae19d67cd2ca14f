"""Be the first to shed your cards. Follow the suit or the rank, or play an eight and name the suit."""

import random
from itertools import cycle
from typing import NamedTuple

from games import Table

TITLE = "Crazy eights"
PLAYERS = 2, 6

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]
RED_SUITS = ["diamonds", "hearts"]


class Card(NamedTuple):
    suit: str
    rank: str

    def __str__(self) -> str:
        return Table.style(f"{self.rank} {self.suit}", "red" if self.suit in RED_SUITS else None)


def play(table: Table) -> list[str]:
    stock = [Card(suit, rank) for suit in SUITS for rank in RANKS]
    random.shuffle(stock)
    dealt = 7 if len(table.players) == 2 else 5
    hands = {player: [stock.pop() for _ in range(dealt)] for player in table.players}
    top = stock.pop()
    turns = cycle(table.players)
    while all(hands.values()) and (stock or any(playable(hand, top) for hand in hands.values())):
        show(table, hands, top, len(stock))
        player = next(turns)
        top = take_turn(table, player, hands[player], top, stock)
    show(table, hands, top, len(stock))
    fewest = min(map(len, hands.values()))
    return [player for player, hand in hands.items() if len(hand) == fewest]


def take_turn(table: Table, player: str, hand: list[Card], top: Card, stock: list[Card]) -> Card:
    """Returns the card that the next player must follow."""
    cards = playable(hand, top)
    # Someone with nothing to play is asked too: being skipped would give that away.
    instead = ["draw"] if stock else [] if cards else ["pass"]
    card: Card | str = table.ask(
        player, f"Play on {top}?", [*cards, *instead], bot=lambda _: best_card(hand, cards) or instead[0]
    )
    if isinstance(card, str):
        if stock:
            hand.append(stock.pop())
        table.say(f"{player} {'draws' if card == 'draw' else 'passes'}.")
        return top
    hand.remove(card)
    table.say(f"{player} plays {card}.")
    if card.rank != "8" or not hand:
        return card
    suit = table.ask(player, "Which suit?", SUITS, bot=lambda _: longest_suit(hand))
    table.say(f"{player} names {suit}.")
    return Card(suit, "8")


def playable(hand: list[Card], top: Card) -> list[Card]:
    return [card for card in sorted(hand) if card.suit == top.suit or card.rank in (top.rank, "8")]


def show(table: Table, hands: dict[str, list[Card]], top: Card, stock: int) -> None:
    """Everyone gets the public view. Then each player's is replaced by one with their own hand."""
    counts = ", ".join(f"{player} {len(hand)}" for player, hand in hands.items())
    public = f"To follow: {top}\nCards held: {counts}\nLeft to draw: {stock}"
    table.show(public)
    for player, hand in hands.items():
        table.show(f"{public}\n\nYour hand: {', '.join(map(str, sorted(hand)))}", to=player)


def longest_suit(hand: list[Card]) -> str:
    return max(SUITS, key=[card.suit for card in hand if card.rank != "8"].count)


def best_card(hand: list[Card], cards: list[Card]) -> Card | None:
    """Save the eights for last, and steer towards the longest suit."""
    return max(cards, key=lambda card: (card.rank != "8", card.suit == longest_suit(hand)), default=None)
