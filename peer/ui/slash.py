"""Slash commands and their help, derived from the command structs."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import get_args

import msgspec
from msgspec.structs import replace

from games.answers import fold
from peer.errors import Failure
from peer.protocol import commands, events
from peer.protocol.commands import AnyCommand
from peer.ui.view import RoomView

EXITS = ("exit", "quit")
FRONT_END_COMMANDS = {
    "who": "List the room's members and their connections, or who is online.",
    "rooms": "List the open rooms.",
    "invitations": "List the invitations that you hold.",
    "board": "Show the boards, the score and the question again.",
    "options": "List the game's options, if you are the host.",
    "link": "Show again how friends can join, and any shared ports.",
    "help": "Show this list.",
    "exit": "Leave and end the program. So do /quit, Ctrl-C and Ctrl-D.",
}
"""A front end answers these by itself, without sending a command."""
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

# A front end fills these in, from what it was showing.
_NEVER_TYPED = (commands.Answer, "id"), (commands.Skip, "id"), (commands.Chat, "audience")
_MEMBER_FIELDS = "user", "to"
_WORD = re.compile(r'["“]([^"“”]+)["”](?!\S)|(\S+)')


class SlashCommand:
    """Knows how one command is typed.

    Its required fields, or else its first field, are arguments, and the others are `--options`.
    """

    def __init__(self, kind: type[AnyCommand]) -> None:
        self.kind = kind
        self.name = str(kind.__struct_config__.tag)
        self.help = kind.__doc__ or ""
        fields = [
            field
            for field in msgspec.structs.fields(kind)
            if field.name in kind.__match_args__ and (kind, field.name) not in _NEVER_TYPED
        ]
        self.secrets = [field.name for field in fields if field.name.endswith("password")]
        """These are asked for afterwards, so that they are neither shown nor recalled by the up arrow."""
        typed = [field for field in fields if field.name not in self.secrets]
        self._arguments = [field for field in typed if field.required] or typed[:1]
        self._options = {
            "set" if field.name == "options" else field.name.replace("_", "-"): field
            for field in typed[len(self._arguments) :]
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

    def read(self, text: str, members: Sequence[str] = ()) -> dict[str, object]:
        """Return the fields given in `text`, which is what follows the command's name.

        The names of the room's `members` show where a name with spaces in it ends.
        """
        given, *options = map(str.strip, re.split(r"(?<!\S)--(?=\w)", text)) if self._options else [text]
        if self.secrets and len(given.split()) > len(self._arguments):
            raise self._misuse("The password is asked for on the next line, where it is not shown.")
        values = self._values(given, members) if given else []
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

    def spell(self, command: commands.Command) -> str:
        """Return the line that a person types to send this command, apart from any options."""
        values = (str(getattr(command, each.name)) for each in self._arguments)
        return " ".join([f"/{self.name}", *(f'"{value}"' if " " in value else value for value in values)])

    def _values(self, given: str, members: Sequence[str]) -> list[str]:
        if not self._arguments or self._arguments[0].name not in _MEMBER_FIELDS:
            return _name_and_value(given) if len(self._arguments) > 1 else [given]
        known = set(map(fold, members))
        if fold(given) in known:
            return [given]
        words = [quoted or bare for quoted, bare in _WORD.findall(given)]
        if len(words) <= len(self._arguments):
            return words
        if len(self._arguments) == 1:
            return [given]
        pairs = ([" ".join(words[:cut]), " ".join(words[cut:])] for cut in range(1, len(words)))
        naming = [index for index, each in enumerate(self._arguments) if each.name in _MEMBER_FIELDS]
        readings = [pair for pair in pairs if all(fold(pair[index]) in known for index in naming)]
        if len(readings) != 1:
            raise self._misuse('Put each name that has a space in it between quotes, like "Mary Ann".')
        return readings[0]

    def _misuse(self, cause: str) -> Failure:
        return Failure("bad_command", f"{cause} Type it as: {self.usage}")


def _name_and_value(text: str) -> list[str]:
    """Split `rounds 5` or `rounds=5` in two. The value may be missing."""
    return re.split(r"\s*=\s*|\s+", text.strip(), maxsplit=1)


SLASH_COMMANDS = {slash.name: slash for group in GROUPS.values() for slash in map(SlashCommand, group)}


def split(line: str) -> tuple[str, str]:
    """Return a `/command`'s name in its one spelling, and the rest of the line."""
    name, *rest = line.split(maxsplit=1)
    return name.removeprefix("/").lower().replace("-", "_"), "".join(rest).strip()


def find(name: str, others: Iterable[str] = ()) -> SlashCommand:
    """Return the command of that name. `others` are a front end's own, which may be suggested too."""
    if name in SLASH_COMMANDS:
        return SLASH_COMMANDS[name]
    close = difflib.get_close_matches(name[:40], [*SLASH_COMMANDS, *others], n=1)
    hint = f"Did you mean /{close[0]}?" if close else "/help lists the commands."
    raise Failure("bad_command", f"There is no /{name[:40]}. {hint}")


def tied(
    command: AnyCommand, room: RoomView, audience: events.Audience, ask: events.Ask | None
) -> AnyCommand:
    """Tie a typed command to what its writer was shown, so that it cannot reach whatever came next."""
    match command:
        case commands.Chat():
            return replace(command, audience=audience.id)
        case commands.Answer() if ask:
            return replace(command, id=ask.id)
        case commands.Skip() if room.hosting and room.playing:
            if room.controls.skip_id is None:
                raise Failure("bad_command", "There is nothing to skip just now.")
            return commands.Skip(room.controls.skip_id)
    return command
