"""The matches that a player finished or hosted, kept for good.

Each match is a file of its own, named after its id and written all at once. So adding one costs the same
however many there are, a later record of a match replaces the earlier, a crash harms no other match, and
several processes can add without a lock. Appending to one file would need a lock on Windows.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec import Meta

from peer import storage
from peer.errors import Failure
from peer.protocol.messages import PlayerResult, Results


class PastMatch(storage.Stored):
    """A field with a default can be added without a new version, since unknown fields are ignored."""

    id: str
    """No other match has it, and every record of this match does, whichever peer made it and whenever."""
    when: Annotated[datetime, Meta(tz=True)]
    game: str
    players: tuple[PlayerResult, ...]
    hosted: bool = False
    """This peer hosted it. The host's record says more than a guest's, who may share its home."""

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(results.match, datetime.now(UTC), results.game, results.players, results.hosted)

    @property
    def local_time(self) -> datetime:
        """A spreadsheet knows no time zones, so this has none."""
        when = self.when
        with suppress(OverflowError, OSError, ValueError):  # A system knows its zone for some years only.
            when = when.astimezone()
        return when.replace(microsecond=0, tzinfo=None)

    @property
    def has_marks(self) -> bool:
        return any(player.records for player in self.players)

    @property
    def is_unfinished(self) -> bool:
        return any(player.result == "unfinished" for player in self.players)


class HistoryContents(NamedTuple):
    matches: list[PastMatch]
    """The oldest comes first."""
    problems: list[str]
    """A sentence for each record that cannot be read."""


class MatchHistory:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, match: PastMatch) -> None:
        """Keep the match, in place of any earlier record with its id. Raises `Failure` if it cannot."""
        # An id may come from the host, so it is hashed before it names a file.
        storage.write(self._folder / f"{_digest([match.id, match.hosted])}.json", match)

    def read(
        self, latest: int | None = None, wanted: Callable[[PastMatch], bool] = lambda _: True
    ) -> HistoryContents:
        """Return the `latest` of the matches that are `wanted`, or else all of them.

        Every file is read, but the others are not kept, since years of marks would not fit in memory.
        """
        older = _read_lines(self._folder.parent)
        problems = older.problems
        kept: dict[str, PastMatch] = {}
        for match in filter(wanted, self._each_record(problems.append)):
            kept[match.id] = max(match, kept.get(match.id, match), key=_precedence)
            if latest and len(kept) > 2 * latest:
                kept = {each.id: each for each in _oldest_first(kept.values())[-latest:]}
        matches = [*filter(wanted, older.matches), *_oldest_first(kept.values())]
        return HistoryContents(matches[-latest:] if latest else matches, problems)

    def _each_record(self, on_problem: Callable[[str], None]) -> Iterator[PastMatch]:
        with storage.handling(self._folder):
            paths = list(self._folder.iterdir()) if self._folder.exists() else []
        for path in paths:
            try:
                if path.suffix == ".json" and (match := storage.read(path, PastMatch)):
                    yield match
            except Failure as failure:
                on_problem(failure.message)


def _precedence(match: PastMatch) -> tuple[bool, bool]:
    """Of the host's record and a guest's, a finished one is kept, and of two such the host's."""
    return not match.is_unfinished, match.hosted


def _oldest_first(matches: Iterable[PastMatch]) -> list[PastMatch]:
    return sorted(matches, key=lambda match: match.when)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:32]


# Release 1.1 kept one match a line, in two files. They are read where they lie, and never changed.


class _MatchLine(storage.Stored):
    when: datetime
    game: str
    players: tuple[PlayerResult, ...]
    id: str | None = None
    """Rooms could repeat it, so two lines are the same match only if their results agree too."""


def _read_lines(home: Path) -> HistoryContents:
    matches: dict[str, PastMatch] = {}
    problems = []
    for place, text in _numbered_lines(home / "history.older.jsonl", home / "history.jsonl"):
        try:
            line = storage.decode(Path(place), text, _MatchLine)
        except Failure as failure:
            problems.append(failure.message)
        else:
            match_id = _digest([line.id, line.players] if line.id else [len(matches), line])
            matches.setdefault(match_id, PastMatch(match_id, line.when, line.game, line.players))
    return HistoryContents(list(matches.values()), problems)


def _numbered_lines(*paths: Path) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        with storage.handling(path):
            lines = path.read_bytes().splitlines() if path.exists() else []
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield f"{path}, line {number},", line
