"""Tells members what a game does. One who lacks a feature is sent the nearest thing that it can show."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from games.answers import interpret
from games.labels import Labels
from games.match import Question
from peer.protocol import commands, events, features, messages
from peer.protocol.state import NO_GAME
from peer.room import views
from peer.room.attendance import Client
from peer.room.room import HostedRoom


def send_script(room: HostedRoom, clients: Iterable[Client]) -> None:
    if not room.state.no_heir and room.state.script != NO_GAME:
        script = room.state.script
        peers = [client for client in clients if features.BROWSER not in client.features]
        room.tell(peers, messages.GameScript(script, script.sha256))


def put_up(room: HostedRoom, clients: list[Client], event: events.Show | events.Score) -> None:
    needed = features.SCORES if isinstance(event, events.Score) else features.BOARDS
    room.tell([client for client in clients if needed in client.features], event)
    if others := [client for client in clients if needed not in client.features]:
        room.tell(others, _plainly(event))


def ask(room: HostedRoom, client: Client, question: events.Ask) -> None:
    # The hints follow the prompt, so that its styles stay in place.
    if features.BOARDS not in client.features and question.cells and question.choices:
        prompt = f"{question.prompt} (or type: {', '.join(question.choices)})"
        question = replace(question, prompt=prompt, choices=None)
    round_ = room.run and room.run.round
    if features.CLOCKS not in client.features and round_ and round_.seconds is not None:
        # The whole time, not what is left: such a guest knows a question that it has answered by its text.
        question = replace(question, prompt=f"{question.prompt} ({round_.seconds:g} s)")
    room.tell([client], question)


def as_meant(client: Client, question: Question, answer: commands.Answer) -> commands.Answer:
    """A guest that cannot show a board's own labels names its cells by the usual ones."""
    if features.BOARDS in client.features or not question.cells:
        return answer
    cell = interpret(Question(question.player, question.prompt, cells=question.cells), answer.value)
    return commands.Answer(cell) if isinstance(cell, tuple) else answer


def send_table(room: HostedRoom, client: Client) -> None:
    for event in views.table(room, client.name):
        put_up(room, [client], event)


def _plainly(event: events.Show | events.Score) -> events.Show | events.Say:
    """There is only one board, so all else becomes lines."""
    if isinstance(event, events.Score):
        points = ", ".join(f"{name} {round(points, 6)}" for name, points in event.points.items())
        return events.Say(f"Scores: {points or 'none'}")
    if event.name is None:
        return event
    drawing = event.text if event.grid is None else _drawn(event.grid, event.rows, event.columns)
    return events.Say("\n".join(filter(None, (event.name, drawing, event.caption))))


def _drawn(grid: Sequence[Sequence[str]], down: Sequence[str] | None, across: Sequence[str] | None) -> str:
    across = across or [Labels().name((0, column))[:-1] for column in range(max(map(len, grid), default=0))]
    down = down or [str(row + 1) for row in range(len(grid))]
    rows = [("", *across), *((label, *row) for label, row in zip(down, grid, strict=True))]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
