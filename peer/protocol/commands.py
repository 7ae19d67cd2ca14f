"""Everything a player can ask for.

These structs are what `--json` reads and what a guest sends its host. Slash commands and their help derive
from them too, so each docstring is written for a player.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from games.answers import RawAnswer
from games.match import Option

MAX_TEXT = 1000
MAX_ANSWER_BYTES = 16_256
"""An answer of this size, with the rest of its command, fits in one line from a guest."""
MAX_FILE_BYTES = 1_000_000
DEFAULT_GAME = "tictactoe"

CommandText = Annotated[str, Meta(max_length=MAX_TEXT)]


class Command(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="action"):
    seq: int | None = None
    """The sender's number for this command, which the host repeats in its `done` and its `error`."""

    @property
    def action(self) -> str:
        return str(self.__struct_config__.tag)


# In a room


class Chat(Command, frozen=True, tag="chat"):
    """Say something to the room."""

    text: CommandText
    audience: int | None = None
    """The `id` of the audience that the line was written for. It goes to that audience, or to nobody."""


class Answer(Command, frozen=True, tag="answer"):
    """Answer the game's question."""

    # Not `CommandText`: msgspec 0.23 crashes the process on a union of a constrained string and a tuple.
    value: RawAnswer
    id: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.value, str) and len(self.value) > MAX_TEXT:
            raise ValueError(f"Expected `value` of length <= {MAX_TEXT}")
        if isinstance(self.value, tuple) and len(msgspec.json.encode(self.value)) > MAX_ANSWER_BYTES:
            raise ValueError(f"Expected `value` of at most {MAX_ANSWER_BYTES} bytes")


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

    id: int | None = None


class PauseRoom(Command, frozen=True, tag="pause"):
    """Stop hosting for now. Everyone keeps their seat until you resume the room."""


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

    user: CommandText


class Kick(Command, frozen=True, tag="kick"):
    """Remove someone from the room."""

    user: CommandText


class Readmit(Command, frozen=True, tag="readmit"):
    """Let someone whom you removed back in."""

    user: CommandText


class Replace(Command, frozen=True, tag="replace"):
    """Stop waiting for someone who is away."""

    user: CommandText


class GiveSeat(Command, frozen=True, tag="give_seat"):
    """Give the seat of someone who is away, with its points, to a member who is here."""

    user: CommandText
    to: CommandText


class Rename(Command, frozen=True, tag="rename"):
    """Change a member's name, between matches."""

    user: CommandText
    name: CommandText


class Silence(Command, frozen=True, tag="silence"):
    """Stop one member from chatting, or with no name every guest."""

    user: CommandText | None = None


class Unsilence(Command, frozen=True, tag="unsilence"):
    """Let one member chat again, or with no name everyone."""

    user: CommandText | None = None


class GiveHost(Command, frozen=True, tag="give_host"):
    """Make another player the host."""

    user: CommandText


class SetGame(Command, frozen=True, tag="set_game"):
    """Choose the game for the next match."""

    game: CommandText


class SetOption(Command, frozen=True, tag="set_option"):
    """Set one of the game's options for the next match."""

    name: CommandText
    value: Option


# Ways into a room


class Host(Command, frozen=True, tag="host"):
    """Open a room."""

    game: CommandText | None = None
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

    code: CommandText
    watch: bool = False
    at: CommandText | None = None
    same_ports: bool = False


class Quick(Command, frozen=True, tag="quick"):
    """Join a public room that is waiting, or else open one."""

    game: CommandText | None = None


class Play(Command, frozen=True, tag="play"):
    """Play on this machine alone, at one keyboard or against computer players."""

    game: CommandText = DEFAULT_GAME
    bots: int = 0
    players: int | None = None
    seed: int | None = None
    options: dict[str, Option] = {}


class Accept(Command, frozen=True, tag="accept"):
    """Accept an invitation: name it or its sender, unless you hold only one."""

    id: CommandText | None = None


class Decline(Command, frozen=True, tag="decline"):
    """Decline an invitation: name it or its sender, unless you hold only one."""

    id: CommandText | None = None


# In the lobby


class LobbyChat(Command, frozen=True, tag="lobby_chat"):
    """Say something to everyone who is logged in."""

    text: CommandText


class Mute(Command, frozen=True, tag="mute"):
    """Stop seeing someone's chat and invitations."""

    user: CommandText


class Unmute(Command, frozen=True, tag="unmute"):
    """See someone's chat and invitations again."""

    user: CommandText


# Who you are


class SetName(Command, frozen=True, tag="set_name"):
    """Choose the name that you go by without an account."""

    name: CommandText


class Register(Command, frozen=True, tag="register"):
    """Make an account at the directory, and log in."""

    name: CommandText
    password: CommandText


class Login(Command, frozen=True, tag="login"):
    """Log in to the directory."""

    name: CommandText
    password: CommandText


class Logout(Command, frozen=True, tag="logout"):
    """Log out of the directory."""


class ChangePassword(Command, frozen=True, tag="change_password"):
    """Change your password, which logs out your other machines."""

    password: CommandText
    new_password: CommandText


class DeleteAccount(Command, frozen=True, tag="delete_account"):
    """Delete your account for good."""

    password: CommandText


# Games


class ListGames(Command, frozen=True, tag="list_games"):
    """List the games that you have."""


class SearchGames(Command, frozen=True, tag="search_games"):
    """Search the catalogue."""

    text: CommandText = ""


class GetGame(Command, frozen=True, tag="get_game"):
    """Fetch a game from the catalogue into your library."""

    game: CommandText


class RemoveGame(Command, frozen=True, tag="remove_game"):
    """Remove a game from your library."""

    game: CommandText


class PublishGame(Command, frozen=True, tag="publish_game"):
    """Check a game, and publish it in the catalogue."""

    game: CommandText


class WithdrawGame(Command, frozen=True, tag="withdraw_game"):
    """Take a game of yours out of the catalogue."""

    game: CommandText


# Files, for a front end that has no disk


class ReadFile(Command, frozen=True, tag="read_file"):
    """Turn a file's bytes into the text for an option."""

    name: CommandText
    data: bytes


class ReadQuestions(Command, frozen=True, tag="read_questions"):
    """See how a text would be read as questions."""

    text: str


class GetMarks(Command, frozen=True, tag="get_marks"):
    """Get a past match as a workbook: the one with this id, or else the last that has marks."""

    match: CommandText | None = None


class ListMatches(Command, frozen=True, tag="list_matches"):
    """List your latest matches."""


class FindSavedRoom(Command, frozen=True, tag="find_saved_room"):
    """See which room `resume` would bring back."""


class DescribeGame(Command, frozen=True, tag="describe_game"):
    """See a game's options before a room is open, and whether it takes these values."""

    game: CommandText
    options: dict[str, Option] = {}


class AddGame(Command, frozen=True, tag="add_game"):
    """Put a game's file in your library, in place of any that was added under that name."""

    name: CommandText
    data: bytes


MemberCommand = Invite | Kick | Readmit | Replace | GiveSeat | Rename | Silence | Unsilence | GiveHost
"""What a host does to someone else, which needs a room that is shared."""
HostCommand = (
    Start | Skip | EndMatch | PauseRoom | Lock | Unlock | AddBot | SetGame | SetOption | MemberCommand
)
RoomCommand = Chat | Answer | QuitGame | Sit | Stand | Leave | HostCommand
EntryCommand = Host | Resume | Join | Quick | Play | Accept
LobbyCommand = LobbyChat | Mute | Unmute | Decline
AccountCommand = SetName | Register | Login | Logout | ChangePassword | DeleteAccount
GamesCommand = ListGames | SearchGames | GetGame | RemoveGame | PublishGame | WithdrawGame
FileCommand = ReadFile | ReadQuestions | GetMarks | ListMatches | FindSavedRoom | DescribeGame | AddGame
AnyCommand = RoomCommand | EntryCommand | LobbyCommand | AccountCommand | GamesCommand | FileCommand
