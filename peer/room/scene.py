"""Where a match's output has led: its boards, its scores, its records, and who may chat with whom."""

from collections.abc import Iterable

from msgspec.structs import replace

from games.match import ChatGroups, Points, Record, ScoreOutput, ShowOutput
from peer.protocol.messages import RecordedFields

MAX_RECORDS = 10_000
"""The most rows that a match records for one player. Later ones are dropped."""


class Scene:
    def __init__(self, outputs: Iterable[object] = ()) -> None:
        self.points: Points = {}
        self.chat = ChatGroups(())
        self.chat_changes = 0
        self._rows: dict[str, list[RecordedFields]] = {}
        self._records: dict[str, tuple[RecordedFields, ...]] | None = None
        # By the board's name, and then by player, with the one that everyone else sees under None.
        self._boards: dict[str | None, dict[str | None, ShowOutput]] = {}
        for output in outputs:
            self.apply(output)

    @property
    def records(self) -> dict[str, tuple[RecordedFields, ...]]:
        """Each player's rows so far. They are copied once for a batch of new rows, and not for each."""
        if self._records is None:
            self._records = {player: tuple(rows) for player, rows in self._rows.items()}
        return self._records

    def apply(self, output: object) -> None:
        match output:
            case ShowOutput(to=None):
                self._boards[output.name] = {None: output}
            case ShowOutput(to=tuple(players)):
                self._boards.setdefault(output.name, {}).update(dict.fromkeys(players, output))
            case ScoreOutput():
                self.points = output.points
            case Record(player, fields) if len(self._rows.get(player, ())) < MAX_RECORDS:
                self._rows.setdefault(player, []).append(fields)
                self._records = None
            case ChatGroups():
                self.chat, self.chat_changes = output, self.chat_changes + 1

    def as_output(self) -> tuple[ShowOutput | ScoreOutput, ...]:
        """Output that leads to the same boards and scores."""
        boards = [
            board if player is None else replace(board, to=(player,))
            for versions in self._boards.values()
            for player, board in versions.items()
        ]
        return *boards, ScoreOutput(self.points)

    def boards(self, player: str | None) -> list[ShowOutput]:
        """The boards that a player sees. With None, they are the public ones."""
        shown = (versions.get(player) or versions.get(None) for versions in self._boards.values())
        return [board for board in shown if board]
