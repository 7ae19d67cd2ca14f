"""Which game a room plays next, and with which options."""

from collections.abc import Mapping
from contextlib import suppress

from games import options
from games.match import Option
from games.script import GameError, Script
from peer.errors import Failure
from peer.protocol import events
from peer.room import narration, playing, seating
from peer.room.room import HostedRoom
from peer.room.scene import Scene


def checked_options(script: Script, given: Mapping[str, Option]) -> dict[str, Option]:
    try:
        return options.convert_all(script, given)
    except GameError as error:
        raise Failure("bad_option", str(error)) from None


def set_option(room: HostedRoom, name: str, value: Option) -> None:
    playing.require_waiting(room)
    room.state.options = checked_options(room.state.script, {**room.state.options, name: value})


def change_game(room: HostedRoom, script: Script, source: str) -> None:
    """Options that were set stay for as long as the game, edited or not, still has them."""
    playing.require_waiting(room)
    state = room.state
    kept: dict[str, Option] = {}
    for name, value in state.options.items() if script.name == state.script.name else ():
        with suppress(GameError):
            kept[name] = options.convert(script, name, value)
    state.script, state.options, room.setup.source, room.scene = script, kept, source, Scene()
    state.history.keep_only_chat()
    seating.fit_to_game(room)
    narration.send_script(room, room.attendance.audience.values())


def reload(room: HostedRoom, script: Script, source: str) -> None:
    if script != room.state.script:
        change_game(room, script, source)
        room.tell_all(
            events.Status("reloaded", f"{script.file} has changed, and was loaded again.", done=True)
        )
