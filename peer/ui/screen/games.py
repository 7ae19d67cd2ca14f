"""The dialogs in which a game is chosen, fetched or published."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Tab, Tabs

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.screen.dialogs import Dialog, Menu
from peer.ui.screen.widgets import (
    ActionButton,
    KeyedList,
    Label,
    ListRow,
    SearchInput,
    Toggle,
    dropped_path,
    perform,
    plain,
)
from peer.ui.text import safe
from peer.ui.view import View


class GameChooser(Dialog):
    """Lists the library and the catalogue.

    Each subclass adds the buttons for one purpose, the usual one first.
    """

    AUTO_FOCUS = "Input"

    def __init__(self, heading: str, view: View) -> None:
        super().__init__(heading)
        self._view = view
        self.source = "library"
        self._rows = KeyedList(self._row_chosen, empty="No games found.")
        self._search = SearchInput(self._rows, "Search, or type the path of a .py file")
        self._about = Label()
        self._games: dict[str, events.Game] = {}

    def body(self) -> ComposeResult:
        if self._view.profile and self._view.profile.directory:
            yield Tabs(Tab("Your library", id="library"), Tab("Catalogue", id="catalogue"))
        yield self._search
        yield Horizontal(
            self._rows, VerticalScroll(self._about, id="about", can_focus=False), id="games-found"
        )

    def on_mount(self) -> None:
        self._ask_for_games()

    def on_tabs_tab_activated(self, activated: Tabs.TabActivated) -> None:
        if activated.tab.id != self.source:
            self.source = str(activated.tab.id)
            self._ask_for_games()

    def on_input_changed(self) -> None:
        self.draw()

    def on_input_submitted(self) -> None:
        if self.source == "catalogue":
            self._ask_for_games()
            self._rows.focus()
        else:
            self.query(ActionButton).first().press()

    def on_option_list_option_highlighted(self, _: OptionList.OptionHighlighted) -> None:
        self._describe()

    def handle_event(self, event: events.Event) -> None:
        super().handle_event(event)
        if isinstance(event, events.Games):
            self.draw()

    def with_game(self, use: Callable[[events.Game], object]) -> Callable[[], object]:
        """Return a button's handler, which calls `use` with the game that is chosen at that moment."""
        return lambda: (game := self._games.get(self._rows.key or "")) and use(game)

    def listed(self) -> list[events.Game]:
        """Return the games on this tab.

        The library starts with the games in this folder and the files that were played lately.
        """
        sources = ("files", "library") if self.source == "library" else (self.source,)
        return [game for source in sources for game in self._view.games.get(source, [])]

    def refresh_command(self) -> commands.GamesCommand:
        catalogue = self.source == "catalogue"
        return commands.SearchGames(self._search.value.strip()) if catalogue else commands.ListGames()

    def draw(self) -> None:
        wanted = dropped_path(self._search.value)
        if wanted.endswith(".py"):
            games = [game for game in self.listed() if game.name == wanted]
            games = games or [events.Game(wanted, wanted, "A game in a file of your own.", 0, 0)]
        else:
            games = [game for game in self.listed() if _matches(game, wanted)]
        self._games = {game.name: game for game in games}
        self._rows.set_rows([ListRow(game.name, _label(game)) for game in games])
        self._describe()

    def _ask_for_games(self) -> None:
        self.send_command(self.refresh_command())
        self.draw()

    def _row_chosen(self, name: str) -> None:
        self.query(ActionButton).first().focus()

    def _describe(self) -> None:
        if (game := self._games.get(self._rows.key or "")) is None:
            self._about.set_content(Content())
            return
        facts = f"{game.name} · {wording.seat_range(game)} players" if game.max_players else ""
        heading = [plain(game.title, "bold $accent"), plain(facts, "$muted"), Content()]
        self._about.set_content(Content("\n").join([*heading, Content(safe(game.description))]))


class HostDialog(GameChooser):
    def __init__(self, view: View) -> None:
        super().__init__("Host a room", view)
        self._watch = Toggle("I only watch")
        self._no_heir = Toggle("No heir: the game stays on this machine")

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Label("A private room needs its code. A public one is listed for anyone.", classes="aside")
        yield HorizontalGroup(self._watch, self._no_heir, classes="aside")

    def buttons(self) -> ComposeResult:
        yield ActionButton(
            "Private room", self.with_game(partial(self._host, False)), id="submit", classes="main"
        )
        yield ActionButton("Public room", self.with_game(partial(self._host, True)), id="public")
        yield ActionButton("Resume last room", partial(self.send_command, commands.Resume()), id="resume")

    def _host(self, public: bool, game: events.Game) -> None:
        self.send_command(commands.Host(game.name, public, self._watch.value, self._no_heir.value))


class PlayDialog(GameChooser):
    def __init__(self, view: View) -> None:
        super().__init__("Play on this machine", view)
        self._players = Input(placeholder="fewest", restrict=r"\d{0,2}", compact=True, id="players")

    def body(self) -> ComposeResult:
        yield from super().body()
        yield HorizontalGroup(Label("Number of players: "), self._players, id="count")

    def buttons(self) -> ComposeResult:
        yield ActionButton("Against the computer", self.with_game(self._alone), id="submit", classes="main")
        yield ActionButton("All at this keyboard", self.with_game(self._together), id="together")

    def _alone(self, game: events.Game) -> None:
        usual = game.min_players if game.max_players == 1 else max(2, game.min_players)
        self.send_command(commands.Play(game.name, bots=max(0, int(self._players.value or usual) - 1)))

    def _together(self, game: events.Game) -> None:
        self.send_command(commands.Play(game.name, players=int(self._players.value or 0) or None))


class QuickMatchDialog(GameChooser):
    def __init__(self, view: View) -> None:
        super().__init__("Quick match", view)

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Label(
            "You join a public room that is waiting for this game, or else open one.", classes="aside"
        )

    def buttons(self) -> ComposeResult:
        find = self.with_game(lambda game: self.close_and(commands.Quick(game.name)))
        yield ActionButton("Find a match", find, id="submit", classes="main")
        if any(room.phase == "waiting" for room in self._view.lobby.rooms.values()):
            yield ActionButton("Any game", partial(self.close_and, commands.Quick()))


class ChangeGameDialog(GameChooser):
    def __init__(self, view: View) -> None:
        super().__init__("Change the game", view)

    def buttons(self) -> ComposeResult:
        choose = self.with_game(lambda game: self.close_and(commands.SetGame(game.name)))
        yield ActionButton("Choose", choose, id="submit", classes="main")


class LibraryDialog(GameChooser):
    def __init__(self, view: View) -> None:
        super().__init__("Games", view)
        self._fetch = ActionButton("Fetch", self.with_game(partial(self._change, commands.GetGame)))
        self._publish = self._confirming("Publish", commands.PublishGame)
        self._remove = self._confirming("Remove", commands.RemoveGame)
        self._withdraw = self._confirming("Withdraw", commands.WithdrawGame)

    def buttons(self) -> ComposeResult:
        host = self.with_game(lambda game: self.send_command(commands.Host(game.name)))
        yield ActionButton("Host", host, id="submit", classes="main")
        yield from (self._fetch, self._publish, self._remove, self._withdraw)

    def draw(self) -> None:
        super().draw()
        profile, library = self._view.profile, self.source == "library"
        self._fetch.display, self._remove.display = not library, library
        self._publish.display = library and bool(profile and profile.directory)
        self._withdraw.display = not library and bool(profile and profile.logged_in)

    def _confirming(self, label: str, kind: Callable[[str], commands.GamesCommand]) -> ActionButton:
        def confirm(game: events.Game) -> None:
            handlers = {label: partial(self._change, kind, game)}
            self.app.push_screen(Menu(f"{label} {game.name}?", handlers, kind.__doc__ or ""))

        return ActionButton(label, self.with_game(confirm))

    def _change(self, kind: Callable[[str], commands.GamesCommand], game: events.Game) -> None:
        # A game is withdrawn whole, where the other commands take one version.
        name = game.name.partition("@")[0] if kind is commands.WithdrawGame else game.name
        self.send_command(kind(name), partial(perform, self, self.refresh_command()))


def _matches(game: events.Game, wanted: str) -> bool:
    about = f"{game.name} {game.title} {game.description}".casefold()
    return all(word in about for word in wanted.casefold().split())


def _label(game: events.Game) -> Content:
    """Show a game's name beside its title, since titles repeat across versions, publishers and files."""
    named = ("/" in game.name or game.name.endswith(".py")) and game.name != game.title
    return Content.assemble(plain(game.title), plain(f" {game.name}" if named else "", "$muted"))
