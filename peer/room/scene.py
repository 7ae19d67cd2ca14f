"""What a match has put up and not taken down: its boards, its scores, and who may chat with whom."""

from games.match import ChatGroups, Points, Score, Show


class Scene:
    def __init__(self) -> None:
        self.points: Points = {}
        self.chat_groups: tuple[tuple[str, ...], ...] = ()
        # By the board's name, and then by player, with the one that everyone else sees under None.
        self._boards: dict[str | None, dict[str | None, Show]] = {}

    def apply(self, output: object) -> None:
        match output:
            case Show(to=None):
                self._boards[output.name] = {None: output}
            case Show(to=tuple(players)):
                self._boards.setdefault(output.name, {}).update(dict.fromkeys(players, output))
            case Score():
                self.points = output.points
            case ChatGroups():
                self.chat_groups = output.groups

    def boards(self, player: str | None) -> list[Show]:
        """Those of a player, or with None those that are public."""
        shown = (versions.get(player) or versions.get(None) for versions in self._boards.values())
        return [board for board in shown if board]
