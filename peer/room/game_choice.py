"""Which game a room plays next, and with which options."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from games import options
from games.match import Option
from games.script import GameError, Script
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import NO_GAME
from peer.room import matches, seats
from peer.room.model import Client, HostedRoom
from peer.room.scene import Scene


def checked_options(script: Script, given: Mapping[str, Option]) -> dict[str, Option]:
    try:
        return options.convert_all(script, given)
    except GameError as error:
        raise Failure("bad_option", str(error)) from None


def set_option(room: HostedRoom, name: str, value: Option) -> None:
    matches.require_waiting(room)
    room.state.options = checked_options(room.state.script, {**room.state.options, name: value})


def change_game(room: HostedRoom, script: Script, source: str) -> None:
    """Options that were set for a game stay with it, for as long as it still has them."""
    matches.require_waiting(room)
    state = room.state
    earlier = room.setup.earlier_options
    earlier[state.script.name] = state.options
    kept: dict[str, Option] = {}
    for name, value in earlier.pop(script.name, {}).items():
        with suppress(GameError):
            kept[name] = options.convert(script, name, value)
    state.script, state.options, room.setup.source = script, kept, source
    state.final_scene, room.scene = (), Scene()
    state.history.keep_only_chat()
    seats.fit_to_game(room)
    send_script(room, room.attendance.welcomed.values())


def reload(room: HostedRoom, script: Script, source: str) -> None:
    if script != room.state.script:
        change_game(room, script, source)
        room.tell_all(
            events.Status("reloaded", f"{script.file} has changed, and was loaded again.", done=True)
        )


def send_script(room: HostedRoom, clients: Iterable[Client]) -> None:
    """Peers keep it in their libraries, unless the room waits for its host. A page has no use for it."""
    state = room.state
    if not state.waits_for_host and state.script != NO_GAME:
        peers = [client for client in clients if not client.from_browser]
        room.tell(peers, messages.GameScript(state.script, state.script.sha256))
