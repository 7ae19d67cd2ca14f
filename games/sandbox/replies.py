"""Reads what comes out of the sandbox. A game can forge any of it, so nothing is taken on trust."""

import hashlib
import re
from collections.abc import Collection

import msgspec
from msgspec import Struct

from games.match import Progress, Question, Say, Show, Value
from games.runner.limits import MAX_ANSWER, MAX_CHOICES, MAX_GRID_SIDE, MAX_OUTPUTS, MAX_TEXT

_ADDRESS = re.compile(rb" at 0x[0-9a-f]+>")


class BadReply(Exception):
    pass


class Reply(Struct, frozen=True):
    value: Value | None = None
    refused: str | None = None
    progress: Progress | None = None
    stopped: str | None = None
    """Why the worker gave up on the game."""
    line: int = 0


_decode = msgspec.json.Decoder(Reply).decode


def read_reply(line: bytes, players: Collection[str]) -> Reply:
    try:
        reply = _decode(line)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise BadReply from error
    if len(reply.refused or "") > MAX_ANSWER or (reply.progress and not _is_sound(reply.progress, players)):
        raise BadReply
    return reply


def with_digest(progress: Progress) -> Progress:
    # How a failure is worded, and the address in an object's repr, may differ without the match differing.
    played = None if progress.error else (progress.output, progress.questions, progress.winners)
    digest = hashlib.sha256(_ADDRESS.sub(b">", msgspec.json.encode(played))).hexdigest()[:16]
    return Progress(progress.output, progress.questions, progress.winners, progress.error, digest)


def _is_sound(progress: Progress, players: Collection[str]) -> bool:
    asked = [question.player for question in progress.questions]
    audiences = [output.to for output in progress.output if output.to]
    return (
        bool(asked) + bool(progress.winners) + (progress.error is not None) <= 1
        and (progress.error is None or 0 < len(progress.error) <= MAX_ANSWER)
        and len(progress.output) <= MAX_OUTPUTS
        and all(_are_players(names, players) for names in (asked, progress.winners, *audiences))
        and all(map(_fits, progress.output))
        and all(map(_can_be_answered, progress.questions))
    )


def _are_players(names: Collection[str], players: Collection[str]) -> bool:
    return len(set(names).intersection(players)) == len(names)


def _fits(output: Say | Show) -> bool:
    if isinstance(output, Say):
        return len(output.text) <= MAX_TEXT
    rows = ((output.view,),) if isinstance(output.view, str) else output.view
    return (
        len(output.caption) <= MAX_TEXT
        and len(rows) <= MAX_GRID_SIDE
        and all(len(row) <= MAX_GRID_SIDE and max(map(len, row), default=0) <= MAX_TEXT for row in rows)
    )


def _can_be_answered(question: Question) -> bool:
    choices, cells = question.choices, question.cells
    if len(question.prompt) > MAX_TEXT:
        return False
    if choices is not None:
        return cells is None and 0 < len(choices) <= MAX_CHOICES and max(map(len, choices)) <= MAX_ANSWER
    if cells is not None:
        return 0 < len(cells) <= MAX_CHOICES and all(0 <= n < MAX_GRID_SIDE for cell in cells for n in cell)
    return True
