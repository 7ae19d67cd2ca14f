"""Everything a player can ask for.

These structs are what `--json` reads and what a guest sends its host. Slash commands and their help derive
from them too, so each docstring is written for a player.
"""

from typing import Annotated

from msgspec import Meta, Struct

from games.match import Option

MAX_TEXT = 1000
DEFAULT_GAME = "tictactoe"

Text = Annotated[str, Meta(max_length=MAX_TEXT)]


class Command(Struct, frozen=True, omit_defaults=True, tag_field="action"):
    @property
    def action(self) -> str:
        return str(self.__struct_config__.tag)


# In a room


class Chat(Command, frozen=True, tag="chat"):
    """Say something to the room."""

    text: Text


class Answer(Command, frozen=True, tag="answer"):
    """Answer the game's question."""

    # Not `Text`: msgspec 0.23 crashes the process on a union of a constrained string and a tuple.
    value: str | int | float | bool | tuple[int, int]
    id: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.value, str) and len(self.value) > MAX_TEXT:
            raise ValueError(f"Expected `value` of length <= {MAX_TEXT}")


class QuitGame(Command, frozen=True, tag="quit_game"):
    """Give up the match, and stay in the room."""


class Sit(Command, frozen=True, tag="sit"):
    """Take a free seat for the next match."""


class Stand(Command, frozen=True, tag="stand"):
    """Give up your seat between matches, and watch."""


class Leave(Command, frozen=True, tag="leave"):
    """Leave the room."""


# For the host


class Start(Command, frozen=True, tag="start"):
    """Start a match."""


class Skip(Command, frozen=True, tag="skip"):
    """End the open question now: as if its time were up, or else the computer answers it."""


class EndMatch(Command, frozen=True, tag="end_match"):
    """End the match with no winner."""


class Lock(Command, frozen=True, tag="lock"):
    """Let nobody else in."""


class Unlock(Command, frozen=True, tag="unlock"):
    """Let people in again."""


class AddBot(Command, frozen=True, tag="add_bot"):
    """Seat a computer player."""


class Invite(Command, frozen=True, tag="invite"):
    """Invite a player who is in the lobby."""

    user: Text


class Kick(Command, frozen=True, tag="kick"):
    """Remove someone from the room."""

    user: Text


class GiveHost(Command, frozen=True, tag="give_host"):
    """Make another player the host."""

    user: Text


class SetGame(Command, frozen=True, tag="set_game"):
    """Choose the game for the next match."""

    game: Text


class SetOption(Command, frozen=True, tag="set_option"):
    """Set one of the game's options for the next match."""

    name: Text
    value: Option


# Ways into a room


class Host(Command, frozen=True, tag="host"):
    """Open a room."""

    game: Text | None = None
    public: bool = False
    watch: bool = False
    no_heir: bool = False
    options: dict[str, Option] = {}
    share: tuple[int | str, ...] = ()

    @property
    def chosen_game(self) -> str | None:
        """A room that shares a port needs none."""
        return DEFAULT_GAME if self.game is None and not self.share else self.game


class Resume(Command, frozen=True, tag="resume"):
    """Bring back the room that you last hosted."""


class Join(Command, frozen=True, tag="join"):
    """Join a room by its code or link."""

    code: Text
    watch: bool = False
    at: Text | None = None
    same_ports: bool = False


class Quick(Command, frozen=True, tag="quick"):
    """Join a public room that is waiting, or else open one."""

    game: Text | None = None


class Play(Command, frozen=True, tag="play"):
    """Play on this machine alone, at one keyboard or against computer players."""

    game: Text = DEFAULT_GAME
    bots: int = 0
    players: int | None = None
    seed: int | None = None
    options: dict[str, Option] = {}


class Accept(Command, frozen=True, tag="accept"):
    """Accept an invitation: name it or its sender, unless you hold only one."""

    id: Text | None = None


class Decline(Command, frozen=True, tag="decline"):
    """Decline an invitation: name it or its sender, unless you hold only one."""

    id: Text | None = None


# In the lobby


class LobbyChat(Command, frozen=True, tag="lobby_chat"):
    """Say something to everyone who is logged in."""

    text: Text


class Mute(Command, frozen=True, tag="mute"):
    """Stop seeing someone's chat and invitations."""

    user: Text


class Unmute(Command, frozen=True, tag="unmute"):
    """See someone's chat and invitations again."""

    user: Text


# Who you are


class SetName(Command, frozen=True, tag="set_name"):
    """Choose the name that you go by without an account."""

    name: Text


class Register(Command, frozen=True, tag="register"):
    """Make an account at the directory, and log in."""

    name: Text
    password: Text


class Login(Command, frozen=True, tag="login"):
    """Log in to the directory."""

    name: Text
    password: Text


class Logout(Command, frozen=True, tag="logout"):
    """Log out of the directory."""


class ChangePassword(Command, frozen=True, tag="change_password"):
    """Change your password, which logs out your other machines."""

    password: Text
    new_password: Text


class DeleteAccount(Command, frozen=True, tag="delete_account"):
    """Delete your account for good."""

    password: Text


# Games


class ListGames(Command, frozen=True, tag="list_games"):
    """List the games that you have."""


class SearchGames(Command, frozen=True, tag="search_games"):
    """Search the catalogue."""

    text: Text = ""


class GetGame(Command, frozen=True, tag="get_game"):
    """Fetch a game from the catalogue into your library."""

    game: Text


class RemoveGame(Command, frozen=True, tag="remove_game"):
    """Remove a game from your library."""

    game: Text


class PublishGame(Command, frozen=True, tag="publish_game"):
    """Check a game, and publish it in the catalogue."""

    game: Text


class WithdrawGame(Command, frozen=True, tag="withdraw_game"):
    """Take a game of yours out of the catalogue."""

    game: Text


HostCommand = (
    Start | Skip | EndMatch | Lock | Unlock | AddBot | Invite | Kick | GiveHost | SetGame | SetOption
)
RoomCommand = Chat | Answer | QuitGame | Sit | Stand | Leave | HostCommand
EntryCommand = Host | Resume | Join | Quick | Play | Accept
LobbyCommand = LobbyChat | Mute | Unmute | Decline
AccountCommand = SetName | Register | Login | Logout | ChangePassword | DeleteAccount
GamesCommand = ListGames | SearchGames | GetGame | RemoveGame | PublishGame | WithdrawGame
AnyCommand = RoomCommand | EntryCommand | LobbyCommand | AccountCommand | GamesCommand
