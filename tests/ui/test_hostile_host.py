"""Whatever events a host sends, in whatever order, each front end carries on."""

import random
from typing import get_args

import msgspec.inspect as shapes

from games.match import Picture, Stroke
from peer.protocol import events
from peer.ui import transcript
from peer.ui.view import View
from tests.ui.driver import using
from tests.ui.scripted import NASTY, ScriptedPlayer, joined, profile, room

TEXTS = ["", " ", "Ada", "Bob", "a", "b", "1", "-1", "X", "[/]", "[$x]", "漢" * 300, "\n" * 99, NASTY]
NUMBERS = [-1, 0, 1, 2, 99, 100, 2**64, 10**4000]
KINDS = [shapes.type_info(kind) for kind in get_args(events.RoomEvent) if kind is not events.Left]


def invent(shape, chance):
    def some(inner):
        return [invent(inner, chance) for _ in range(chance.choice([0, 1, 2, 5]))]

    match shape:
        case shapes.StructType() if shape.cls is Picture:
            # A drawing that passes a limit cannot even be decoded.
            return Picture((Stroke("red", 50, ((0, 0), (1000, 1000))),) * chance.choice([0, 1, 100]))
        case shapes.StructType():
            return shape.cls(**{field.name: invent(field.type, chance) for field in shape.fields})
        case shapes.UnionType():
            return invent(chance.choice(shape.types), chance)
        case shapes.ListType():
            return some(shape.item_type)
        case shapes.VarTupleType():
            return tuple(some(shape.item_type))
        case shapes.TupleType():
            return tuple(invent(inner, chance) for inner in shape.item_types)
        case shapes.DictType():
            return {key: invent(shape.value_type, chance) for key in some(shape.key_type)}
        case shapes.LiteralType():
            return chance.choice(shape.values)
    leaves = {shapes.StrType: TEXTS, shapes.IntType: NUMBERS, shapes.FloatType: [-1.0, 1e308]}
    return chance.choice({**leaves, shapes.BoolType: [True, False], shapes.NoneType: [None]}[type(shape)])


def nonsense(seed, count):
    chance = random.Random(seed)
    return [invent(chance.choice(KINDS), chance) for _ in range(count)]


def test_the_lines_stay_harmless():
    view = View()
    for event in [joined(), *nonsense(0, 2000)]:
        printed = [*transcript.follow(event, view), transcript.command_output("who", view)]
        assert not set("".join(printed)) & set("\x1b\x07\x9b\r\u202e")


async def test_the_screen_stays_up():
    player = ScriptedPlayer(profile(), joined())
    async with using(player) as person:
        for number in range(25):
            player.emit(*nonsense(number, 6))
            player.emit(events.Status("step", f"step {number}"))
            await person.sees(f"step {number}")
        player.emit(room(), events.Chat("Bob", "still here"))
        await person.app.run_action("escape")
        person.app.clear_notifications()
        await person.sees("still here")
