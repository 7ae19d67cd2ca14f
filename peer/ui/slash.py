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
OWN_COMMANDS = {
    "who": "List the room's members and their connections, or who is online.",
    "rooms": "List the open rooms.",
    "invitations": "List the invitations that you hold.",
    "board": "Show the boards, the score and the question again.",
    "options": "List the game's options, if you are the host.",
    "link": "Show again how friends can join, and any shared ports.",
    "help": "Show this list.",
    "exit": "Leave and end the program. So do /quit, Ctrl-C and Ctrl-D.",
}
"""Those that a front end answers by itself."""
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
    """How one command is typed: its required fields, or else its first, and the others as `--options`."""

    def __init__(self, kind: type[AnyCommand]) -> None:
        self.kind = kind
        self.name = str(kind.__struct_config__.tag)
        self.help = kind.__doc__ or ""
        fields = msgspec.structs.fields(kind)
        self.secrets = [field.name for field in fields if field.name.endswith("password")]
        """Asked for afterwards, so that they reach neither the screen nor the history."""
        typed = [field for field in fields if field.name not in self.secrets]
        self._arguments = [field for field in typed if field.required] or typed[:1]
        self._options = {
            "set" if field.name == "options" else field.name.replace("_", "-"): field
            for field in typed[len(self._arguments) :]
            if field.name != "id"
        }

    @property
    def usage(self) -> str:
        words = [f"/{self.name}"]
        words += (
            each.name.upper() if each.required else f"[{each.name.upper()}]" for each in self._arguments
        )
        for name, option in self._options.items():
            value = {"set": "NAME=VALUE", "share": "PORT"}.get(name, name.upper())
            words.append(f"[--{name}]" if option.type is bool else f"[--{name} {value}]")
        return " ".join(words)

    def read(self, text: str) -> dict[str, object]:
        """The fields given in `text`, which is what follows the command's name."""
        given, *options = map(str.strip, re.split(r"(?<!\S)--(?=\w)", text)) if self._options else [text]
        if self.secrets and len(given.split()) > len(self._arguments):
            raise self._misuse("The password is asked for on the next line, where it is not shown.")
        values = [] if not given else _name_and_value(given) if len(self._arguments) > 1 else [given]
        if len(values) > len(self._arguments):
            raise self._misuse(f"/{self.name} takes nothing more.")
        if len(values) < sum(argument.required for argument in self._arguments):
            raise self._misuse(f"/{self.name} needs more.")
        fields: dict[str, object] = {
            each.name: value for each, value in zip(self._arguments, values, strict=False)
        }
        game_options, shares = {}, list[str]()
        for option in options:
            name, *value = _name_and_value(option)
            if not (field := self._options.get(name.replace("_", "-"))):
                raise self._misuse(f"There is no --{name}.")
            if name == "share":
                shares += "".join(value).replace(",", " ").split() or [""]
                fields[name] = shares
            elif name != "set":
                fields[field.name] = "".join(value).strip('"') or True
            elif len(pair := _name_and_value("".join(value))) == 2:
                game_options[pair[0]] = pair[1]
                fields[field.name] = game_options
            else:
                raise self._misuse("--set needs a name and a value.")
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


def _name_and_value(text: str) -> list[str]:
    """`rounds 5` or `rounds=5`. The value may be missing."""
    return re.split(r"\s*=\s*|\s+", text.strip(), maxsplit=1)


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
