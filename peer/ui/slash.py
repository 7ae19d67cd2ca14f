"""Slash commands and their help, derived from the command structs."""

import difflib
import re
from collections.abc import Iterable
from typing import get_args

import msgspec

from peer.errors import Failure
from peer.protocol import commands
from peer.protocol.commands import AnyCommand

EXITS = ("exit", "quit")
GROUPS = {
    "In a room": [
        kind for kind in get_args(commands.RoomCommand) if kind not in get_args(commands.HostCommand)
    ],
    "For the host": get_args(commands.HostCommand),
    "Ways into a room": get_args(commands.EntryCommand),
    "In the lobby": get_args(commands.LobbyCommand),
    "Who you are": get_args(commands.AccountCommand),
    "Games": get_args(commands.GamesCommand),
}


class Slash:
    """How one command is typed: its first field is the rest of the line, and the others are `--options`."""

    def __init__(self, kind: type[AnyCommand]) -> None:
        self.kind = kind
        self.name = str(kind.__struct_config__.tag)
        self.help = kind.__doc__ or ""
        fields = msgspec.structs.fields(kind)
        self.secrets = [field.name for field in fields if field.name.endswith("password")]
        """Asked for afterwards, so that they reach neither the screen nor the history."""
        typed = [field for field in fields if field.name not in self.secrets]
        self._argument = typed[0] if typed else None
        self._options = {field.name: field for field in typed[1:] if field.name != "id"}

    @property
    def usage(self) -> str:
        words = [f"/{self.name}"]
        if argument := self._argument:
            words.append(argument.name.upper() if argument.required else f"[{argument.name.upper()}]")
        for name, option in self._options.items():
            words.append(f"[--{name}]" if option.type is bool else f"[--{name} {name.upper()}]")
        return " ".join(words)

    def read(self, text: str) -> dict[str, object]:
        """The fields given in `text`, which is what follows the command's name."""
        argument, *options = re.split(r"(?:^|\s+)--", text) if self._options else [text]
        if self.secrets and len(argument.split()) > bool(self._argument):
            raise self._misuse("The password is asked for on the next line, where it is not shown.")
        if argument and not self._argument:
            raise self._misuse(f"/{self.name} takes nothing more.")
        if not argument and self._argument and self._argument.required:
            raise self._misuse(f"/{self.name} needs more.")
        fields: dict[str, object] = {self._argument.name: argument} if self._argument and argument else {}
        for option in options:
            name, _, value = option.replace("=", " ", 1).partition(" ")
            if name not in self._options:
                raise self._misuse(f"There is no --{name}.")
            fields[name] = value.strip() or True
        return fields

    def build(self, fields: dict[str, object]) -> AnyCommand:
        longest = max((len(value) for value in fields.values() if isinstance(value, str)), default=0)
        if longest > commands.MAX_TEXT:
            raise Failure(
                "bad_command", f"That is {longest} characters long; the most is {commands.MAX_TEXT}."
            )
        try:
            return msgspec.convert(fields, self.kind, strict=False)
        except msgspec.ValidationError as error:
            raise self._misuse(f"{error}.") from None

    def _misuse(self, cause: str) -> Failure:
        return Failure("bad_command", f"{cause} Type it as: {self.usage}")


SLASHES = {slash.name: slash for slash in map(Slash, get_args(AnyCommand))}


def split(line: str) -> tuple[str, str]:
    """A `/command`'s name in its one spelling, and the rest of the line."""
    name, *rest = line.split(maxsplit=1)
    return name.removeprefix("/").lower().replace("-", "_"), "".join(rest).strip()


def find(name: str, others: Iterable[str] = ()) -> Slash:
    """The command of that name. `others` are a front end's own, to be suggested too."""
    if name in SLASHES:
        return SLASHES[name]
    close = difflib.get_close_matches(name[:40], [*SLASHES, *others], n=1)
    hint = f"Did you mean /{close[0]}?" if close else "/help lists the commands."
    raise Failure("bad_command", f"There is no /{name[:40]}. {hint}")
