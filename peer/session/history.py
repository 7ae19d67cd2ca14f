"""The matches that a player finished or hosted, kept as they end."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from games.script import MAX_PLAYERS
from peer import storage
from peer.errors import Failure
from peer.protocol import events

MAX_FILE_BYTES = 10_000_000
"""A full file is set aside in place of the one before it, so between one and two files' worth is kept."""
MAX_NAME = 100


class PlayerResult(Struct, frozen=True):
    name: str
    score: int | float | None
    result: str
    """`won`, `lost`, `draw`, or `unfinished` when the match was cut short with no winner."""


class PastMatch(storage.Stored):
    when: datetime
    game: str
    players: tuple[PlayerResult, ...]
    id: str | None = None
    """The same at every peer, for a shared room. Several peers may use one home."""


class HistoryFile:
    """One match a line, so that adding one never puts the others at risk."""

    def __init__(self, path: Path) -> None:
        self._path, self._older = path, path.with_suffix(".older.jsonl")

    def add(self, match: PastMatch) -> None:
        with storage.handling(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.exists() and self._path.stat().st_size > MAX_FILE_BYTES:
                self._path.replace(self._older)
            with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                # The break comes first, in case a crash cut the last line short.
                file.write(b"\n" * bool(file.tell()) + msgspec.json.encode(match))

    def read(self) -> tuple[list[PastMatch], list[str]]:
        """The matches, the oldest first, and a sentence for each line that cannot be read."""
        matches: dict[object, PastMatch] = {}
        troubles = []
        for path, number, line in self._lines():
            try:
                match = storage.decode(Path(f"{path}, line {number},"), line, PastMatch)
            except Failure as failure:
                troubles.append(failure.message)
            else:
                matches.setdefault((match.id, match.players) if match.id else (path, number), match)
        return list(matches.values()), troubles

    def _lines(self) -> Iterator[tuple[Path, int, bytes]]:
        for path in (self._older, self._path):
            with storage.handling(path):
                lines = path.read_bytes().splitlines() if path.exists() else []
            yield from ((path, number, line) for number, line in enumerate(lines, 1) if line.strip())


class MatchRecorder:
    """Follows a player's events, and knows a match of theirs when it ends."""

    def __init__(self) -> None:
        self._joined: events.Joined | None = None
        self._playing: events.Room | None = None

    def follow(self, event: events.Event) -> PastMatch | None:
        match event:
            case events.Joined():
                self._joined = event
            case events.Room(phase="playing"):
                self._playing = event
            case events.Left():
                self._joined = self._playing = None
            case events.Over() if self._joined and (room := self._playing):
                self._playing = None
                if self._joined.you in (room.host, *room.players):
                    return _past_match(room, event, locator=self._joined.code.partition("-")[0])
        return None


def _past_match(room: events.Room, over: events.Over, locator: str) -> PastMatch:
    usual = "lost" if over.winners else "draw" if over.reason == "finished" else "unfinished"
    players = tuple(
        PlayerResult(name[:MAX_NAME], over.scores.get(name), "won" if name in over.winners else usual)
        for name in room.players[:MAX_PLAYERS]
    )
    now = datetime.now(UTC).replace(microsecond=0)
    return PastMatch(now, room.game[:MAX_NAME], players, f"{locator}/{over.id}" if locator else None)
