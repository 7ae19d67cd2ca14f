"""Reads what comes out of the sandbox. A game can forge any of it, so nothing is taken on trust."""

from collections.abc import Collection, Iterable
from itertools import chain

import msgspec
from msgspec import Struct

from games.match import ChatGroups, Output, Pause, Progress, Question, Say, Score, Show, Span, Styles, Value
from games.runner import limits
from games.runner.styles import COLORS, HEX_COLOR

# Each pause is rounded to a thousandth of a second.
_MOST_PAUSED = limits.MAX_PAUSE_SECONDS + 1


class BadReply(Exception):
    pass


class Reply(Struct, frozen=True):
    value: Value | None = None
    defaulted: bool = False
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
    if len(reply.refused or "") > limits.MAX_ANSWER or (
        reply.progress and not _is_sound(reply.progress, players)
    ):
        raise BadReply
    return reply


def _is_sound(progress: Progress, players: Collection[str]) -> bool:
    asked = [question.player for question in progress.questions]
    pauses = [output.seconds for output in progress.output if isinstance(output, Pause)]
    seconds = progress.seconds
    return (
        bool(asked) + bool(progress.winners) + (progress.error is not None) <= 1
        and (progress.error is None or 0 < len(progress.error) <= limits.MAX_ANSWER)
        and (
            progress.traceback is None
            or (bool(progress.error) and len(progress.traceback) <= limits.MAX_TEXT)
        )
        and (bool(asked) or not (seconds or progress.secret or progress.race))
        and (seconds is None or limits.MIN_CLOCK_SECONDS <= seconds <= limits.MAX_CLOCK_SECONDS)
        and len(progress.output) - len(pauses) <= limits.MAX_OUTPUTS
        and len(pauses) <= limits.MAX_OUTPUTS + 1
        and sum(pauses) <= _MOST_PAUSED
        and len(progress.hints) <= limits.MAX_HINTS
        and _are_within(progress.hints, limits.MAX_ANSWER)
        and _are_players(asked, players)
        and _are_players(progress.winners, players)
        and all(_fits(output, players) for output in progress.output)
        and all(map(_can_be_answered, progress.questions))
    )


def _fits(output: Output, players: Collection[str]) -> bool:
    match output:
        case Say(text, to, styles):
            return _are_players(to or (), players) and _are_texts({"text": text}, styles)
        case Show():
            return _are_players(output.to or (), players) and _is_board(output)
        case Score(points):
            return _are_players(points, players) and all(abs(n) <= limits.MAX_POINTS for n in points.values())
        case ChatGroups(groups):
            return all(groups) and _are_players([*chain(*groups)], players)
        case Pause(seconds):
            return seconds >= 0


def _is_board(show: Show) -> bool:
    if isinstance(show.view, str):
        texts, height, width = {"text": show.view}, None, None
    else:
        texts = {f"grid/{r}/{c}": text for r, row in enumerate(show.view) for c, text in enumerate(row)}
        height, width = len(show.view), max(map(len, show.view), default=0)
    return (
        max(height or 0, width or 0) <= limits.MAX_GRID_SIDE
        and show.name != ""
        and (show.rows is None or len(show.rows) == height)
        and (show.columns is None or len(show.columns) == width)
        and _are_within([show.name or "", *(show.rows or ()), *(show.columns or ())], limits.MAX_LABEL)
        and _are_texts(texts | {"caption": show.caption}, show.styles)
    )


def _can_be_answered(question: Question) -> bool:
    choices, cells = question.choices, question.cells
    texts = {f"choices/{index}": choice for index, choice in enumerate(choices or ())}
    return (
        all(offers is None or 0 < len(offers) <= limits.MAX_CHOICES for offers in (choices, cells))
        and _are_within(choices or (), limits.MAX_ANSWER)
        and all(0 <= n < limits.MAX_GRID_SIDE for cell in cells or () for n in cell)
        and _are_texts(texts | {"prompt": question.prompt}, question.styles)
    )


def _are_players(names: Collection[str], players: Collection[str]) -> bool:
    return len(set(names).intersection(players)) == len(names)


def _are_within(texts: Iterable[str], limit: int) -> bool:
    return max(map(len, texts), default=0) <= limit


def _are_texts(texts: dict[str, str], styles: Styles) -> bool:
    """Both are by the place in the message."""
    return _are_within(texts.values(), limits.MAX_TEXT) and all(
        place in texts and _are_spans(spans, len(texts[place])) for place, spans in styles.items()
    )


def _are_spans(spans: tuple[Span, ...], length: int) -> bool:
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), length]
    colors = {color for span in spans for color in (span.color, span.background) if color is not None}
    return (
        edges == sorted(edges)
        and all(span.start < span.end for span in spans)
        and all(color in COLORS or HEX_COLOR.fullmatch(color) for color in colors)
    )
