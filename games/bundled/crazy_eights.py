"""A card game: be the first to shed your hand. Follow the suit or rank, or play an eight and name a suit."""

import random
from itertools import cycle

from games import Card, Cards, Items, Table, Text

TITLE = "Crazy eights"
PLAYERS = 2, 6

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}

Hands = dict[str, list[Card]]


def play(table: Table) -> list[str]:
    stock = [Card(rank, suit) for suit in SUITS.values() for rank in RANKS]
    random.shuffle(stock)
    dealt = 7 if len(table.players) == 2 else 5
    hands = {player: [stock.pop() for _ in range(dealt)] for player in table.players}
    top = stock.pop()
    turns = cycle(table.players)
    while all(hands.values()) and (stock or any(playable(hand, top) for hand in hands.values())):
        show(table, hands, top, len(stock))
        player = next(turns)
        top = take_turn(table, player, hands, top, stock)
    show(table, hands, top, len(stock))
    fewest = min(map(len, hands.values()))
    return [player for player, hand in hands.items() if len(hand) == fewest]


def take_turn(table: Table, player: str, hands: Hands, top: Card, stock: list[Card]) -> Card:
    """Returns the card that the next player must follow."""
    hand = hands[player]
    cards = playable(hand, top)
    # Someone with nothing to play is asked too: being skipped would give that away.
    instead = ["draw"] if stock else [] if cards else ["pass"]
    card: Card | str = table.ask(
        player, f"Play on {top}?", [*cards, *instead], bot=lambda _: best_card(hand, cards) or instead[0]
    )
    if not isinstance(card, Card):
        if stock:
            hand.append(stock.pop())
        table.say(f"{player} {'draws' if card == 'draw' else 'passes'}.")
        return top
    hand.remove(card)
    table.say(f"{player} plays {card}.")
    if card.rank != "8" or not hand:
        return card
    show(table, hands, card, len(stock))
    suit = table.ask(player, "Which suit?", SUITS, bot=lambda _: longest_suit(hand))
    table.say(f"{player} names {suit}.")
    return Card("8", SUITS[suit])


def playable(hand: list[Card], top: Card) -> list[Card]:
    return [card for card in in_order(hand) if card.suit == top.suit or card.rank in (top.rank, "8")]


def in_order(hand: list[Card]) -> list[Card]:
    return sorted(hand, key=lambda card: (list(SUITS.values()).index(card.suit), RANKS.index(card.rank)))


def show(table: Table, hands: Hands, top: Card, stock: int) -> None:
    """Everyone gets the public view. Then each player's is replaced by one with their own hand."""
    held = [f"{len(hand)} card{'' if len(hand) == 1 else 's'}" for hand in hands.values()]
    public = [Items(list(hands), notes=held), Text("To follow:"), Cards([top])]
    caption = f"Left to draw: {stock}"
    table.show(public, caption=caption)
    for player, hand in hands.items():
        table.show([*public, Text("Your hand:"), Cards(in_order(hand))], to=player, caption=caption)


def longest_suit(hand: list[Card]) -> str:
    suits = [card.suit for card in hand if card.rank != "8"]
    return max(SUITS, key=lambda name: suits.count(SUITS[name]))


def best_card(hand: list[Card], cards: list[Card]) -> Card | None:
    """Save the eights for last, and steer towards the longest suit."""
    longest = SUITS[longest_suit(hand)]
    return max(cards, key=lambda card: (card.rank != "8", card.suit == longest), default=None)
