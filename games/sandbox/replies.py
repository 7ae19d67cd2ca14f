"""Reads what comes out of the sandbox. A game can forge any of it, so nothing is taken on trust."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import msgspec
from msgspec import Struct

from games.match import (
    BarsPart,
    CardsPart,
    ChatGroups,
    HeadingPart,
    ItemsPart,
    Output,
    Part,
    Pause,
    Picture,
    Progress,
    Question,
    Record,
    RowsPart,
    SayOutput,
    ScoreOutput,
    ShowOutput,
    Span,
    Styles,
    TextPart,
    Value,
    WaitRequest,
)
from games.runner import limits
from games.runner.encoding import DRAWING_NUMBER
from games.runner.styles import PIECES, is_card, is_color

# The runner rounds each pause, so together they may come to a little over the limit.
_MOST_PAUSED = limits.MAX_PAUSE_SECONDS + 1


class BadReply(Exception):
    """A reply breaks the rules, so the game has altered the runner."""


class RunnerReply(Struct, frozen=True):
    value: Value | None = None
    defaulted: bool = False
    refused: str | None = None
    progress: Progress | None = None
    stopped: str | None = None
    """Why the worker gave up on the game."""
    line: int = 0


class _NewDrawings(Struct):
    drawings: tuple[Picture, ...] = ()


class MatchDrawings:
    """The drawings that a match has sent so far, which its replies refer to by number."""

    def __init__(self) -> None:
        self.pictures: list[Picture] = []
        self._points = 0

    def add(self, pictures: Sequence[Picture]) -> None:
        self.pictures += pictures
        self._points += sum(len(stroke.points) for picture in pictures for stroke in picture.strokes)
        # A drawing is sent only once, and all but the blank one have points, which limits their number too.
        if self._points > limits.MAX_POINTS_DRAWN or len(self.pictures) > self._points + 1:
            raise BadReply

    def put_back(self, decoded: object) -> object:
        if isinstance(decoded, list):
            return [self.put_back(each) for each in decoded]
        if not isinstance(decoded, dict):
            return decoded
        match decoded.get(DRAWING_NUMBER):
            case [int(number)] if 0 <= number < len(self.pictures):
                return self.pictures[number]
        return {key: self.put_back(value) for key, value in decoded.items()}


_decode = msgspec.json.Decoder(RunnerReply).decode
_decode_drawings = msgspec.json.Decoder(_NewDrawings).decode


def read_reply(line: bytes, players: Collection[str], drawings: MatchDrawings | None = None) -> RunnerReply:
    """`players` are all whom the game may name, including those who have left."""
    drawings = drawings or MatchDrawings()
    try:
        drawings.add(_decode_drawings(line).drawings)
        if drawings.pictures:
            reply = msgspec.convert(drawings.put_back(msgspec.json.decode(line)), RunnerReply)
        else:
            reply = _decode(line)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise BadReply from error
    if len(reply.refused or "") > limits.MAX_ANSWER:
        raise BadReply
    if reply.progress and not _is_sound(reply.progress, players):
        raise BadReply
    return reply


def _is_sound(progress: Progress, players: Collection[str]) -> bool:
    stops = (
        bool(progress.questions),
        bool(progress.request),
        bool(progress.winners),
        progress.error is not None,
    )
    return (
        sum(stops) <= 1
        and _is_output(progress.output, players)
        and _is_round(progress, players)
        and (not isinstance(progress.request, WaitRequest) or _is_wait(progress.request))
        and _is_ranking(progress, players)
        and _is_failure(progress.error, progress.traceback)
        and len(progress.hints) <= limits.MAX_HINTS
        and _are_within(progress.hints, limits.MAX_ANSWER)
    )


def _is_output(outputs: tuple[Output, ...], players: Collection[str]) -> bool:
    pauses = [output.seconds for output in outputs if isinstance(output, Pause)]
    parts = [part for output in outputs if isinstance(output, ShowOutput) for part in output.parts or ()]
    return (
        len(outputs) - len(pauses) <= limits.MAX_OUTPUTS
        and len(pauses) <= limits.MAX_OUTPUTS + 1
        and sum(pauses) <= _MOST_PAUSED
        and _count_drawings(parts) <= limits.MAX_DRAWINGS_SHOWN
        and all(_fits(output, players) for output in outputs)
    )


def _is_round(progress: Progress, players: Collection[str]) -> bool:
    if not progress.questions:
        return progress.seconds is None and not (progress.secret or progress.race)
    return (
        _is_clock(progress.seconds)
        and _are_players([question.player for question in progress.questions], players)
        and all(map(_can_be_answered, progress.questions))
    )


def _is_ranking(progress: Progress, players: Collection[str]) -> bool:
    places = [progress.winners, *progress.runners_up]
    return _are_players([*chain(*places)], players) and (not progress.runners_up or all(places))


def _is_failure(error: str | None, traceback: str | None) -> bool:
    if error is None:
        return traceback is None
    return 0 < len(error) <= limits.MAX_ANSWER and len(traceback or "") <= limits.MAX_TEXT


def _fits(output: Output, players: Collection[str]) -> bool:
    match output:
        case SayOutput(text, to, styles):
            return _are_players(to or (), players) and _are_texts({"text": text}, styles)
        case ShowOutput():
            return _are_players(output.to or (), players) and _is_board(output)
        case ScoreOutput(points):
            return _are_players(points, players) and all(abs(n) <= limits.MAX_SCORE for n in points.values())
        case ChatGroups(groups):
            return all(groups) and _are_players([*chain(*groups)], players)
        case Record():
            return output.player in players and _is_row(output)
        case Pause(seconds):
            return seconds >= 0


def _is_board(show: ShowOutput) -> bool:
    if isinstance(show.view, str):
        texts, height, width = {"text": show.view}, None, None
    else:
        texts = {f"grid/{r}/{c}": text for r, row in enumerate(show.view) for c, text in enumerate(row)}
        height, width = len(show.view), max(map(len, show.view), default=0)
    return (
        max(height or 0, width or 0) <= limits.MAX_GRID_SIDE
        and (show.parts is None or (show.view == "" and _are_parts(show.parts)))
        and show.name != ""
        and (show.rows is None or len(show.rows) == height)
        and (show.columns is None or len(show.columns) == width)
        and _are_within([show.name or "", *(show.rows or ()), *(show.columns or ())], limits.MAX_LABEL)
        and _are_texts(texts | {"caption": show.caption}, show.styles)
    )


def _are_parts(parts: tuple[Part, ...]) -> bool:
    return (
        0 < len(parts) <= limits.MAX_PARTS
        and _count_drawings(parts) <= limits.MAX_DRAWINGS_AT_ONCE
        and all(map(_is_part, parts))
    )


def _is_part(part: Part) -> bool:
    match part:
        case HeadingPart(text, styles) | TextPart(text, styles):
            return _are_texts({"text": text}, styles)
        case ItemsPart(items, styles):
            texts = _places("items", [item.text for item in items])
            texts |= _places("notes", [item.note for item in items])
            return len(items) <= limits.MAX_ENTRIES and _are_texts(texts, styles)
        case RowsPart(rows, header, styles):
            texts = _places("header", header)
            for index, row in enumerate(rows):
                texts |= _places(f"rows/{index}", row)
            width = max(map(len, [header, *rows]))
            return (
                len(rows) <= limits.MAX_ENTRIES
                and width <= limits.MAX_GRID_SIDE
                and _are_texts(texts, styles)
            )
        case BarsPart(bars, most, styles):
            texts = _places("bars", [bar.text for bar in bars])
            texts |= _places("notes", [bar.note for bar in bars])
            return (
                len(bars) <= limits.MAX_ENTRIES
                and 0 < most <= limits.MAX_SCORE
                and all(-limits.MAX_SCORE <= bar.value <= most for bar in bars)
                and _are_texts(texts, styles)
            )
        case CardsPart(cards, styles):
            return len(cards) <= limits.MAX_ENTRIES and _are_texts(_places("cards", cards), styles)
        case Picture():
            return True  # It checked itself as it was read.


def _count_drawings(parts: Collection[Part]) -> int:
    items = [item for part in parts if isinstance(part, ItemsPart) for item in part.items]
    return sum(isinstance(part, Picture) for part in parts) + sum(item.drawing is not None for item in items)


def _is_row(record: Record) -> bool:
    values = record.fields.values()
    return (
        len(values) <= limits.MAX_FIELDS
        and _are_within(record.fields, limits.MAX_LABEL)
        and _are_within((value for value in values if isinstance(value, str)), limits.MAX_TEXT)
        and all(abs(value) <= limits.MAX_SCORE for value in values if isinstance(value, int | float))
    )


def _can_be_answered(question: Question) -> bool:
    choices, cells, moves = question.choices, question.cells, question.moves
    places = [*(cells or ()), *chain(*moves or ())]
    return (
        all(offers is None or 0 < len(offers) <= limits.MAX_CHOICES for offers in (choices, cells, moves))
        and _is_one_kind(question)
        and _are_within(choices or (), limits.MAX_ANSWER)
        and all(0 <= n < limits.MAX_GRID_SIDE for cell in places for n in cell)
        and len(question.drawings) <= limits.MAX_DRAWINGS_AT_ONCE
        and question.drawings.keys() <= set(choices or ())
        and _are_texts(_places("choices", choices or ()) | {"prompt": question.prompt}, question.styles)
    )


def _is_one_kind(question: Question) -> bool:
    if question.draw:
        return not (question.choices or question.cells or question.moves or question.many)
    if question.moves:
        return not (question.cells or question.many)
    if question.many:
        (fewest, most), offered = question.many, len(question.choices or ()) + len(set(question.cells or ()))
        return 0 <= fewest <= most and 0 < most <= min(offered, limits.MAX_PICKS)
    return True


def _is_wait(request: WaitRequest) -> bool:
    return 0 < len(request.label) <= limits.MAX_LABEL and _is_clock(request.seconds)


def _is_clock(seconds: float | None) -> bool:
    return seconds is None or limits.MIN_CLOCK_SECONDS <= seconds <= limits.MAX_CLOCK_SECONDS


def _places(name: str, texts: Iterable[str]) -> dict[str, str]:
    return {f"{name}/{index}": text for index, text in enumerate(texts)}


def _are_players(names: Collection[str], players: Collection[str]) -> bool:
    return len(set(names).intersection(players)) == len(names)


def _are_within(texts: Iterable[str], limit: int) -> bool:
    return max(map(len, texts), default=0) <= limit


def _are_texts(texts: dict[str, str], styles: Styles) -> bool:
    """The keys of both are places in the message, such as `prompt`."""
    return _are_within(texts.values(), limits.MAX_TEXT) and all(
        place in texts and _are_spans(spans, texts[place]) for place, spans in styles.items()
    )


def _are_spans(spans: tuple[Span, ...], text: str) -> bool:
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    colors = {color for span in spans for color in (span.color, span.background) if color is not None}
    return (
        edges == sorted(edges)
        and all(span.start < span.end for span in spans)
        and all(map(is_color, colors))
        and all(span.piece in (None, *PIECES) for span in spans)
        and all(is_card(text[span.start : span.end]) for span in spans if span.card)
    )
