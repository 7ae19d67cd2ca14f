"""Plays a bundled game from question to question, and reads its boards as one viewer would."""

from msgspec.structs import replace

from games.library import Library
from games.match import ReseatRequest, ShowOutput
from games.plain_text import plain_text


class Evening:
    """It never waits, and each `reseat` seats `players`. Each progress has all the output since the last."""

    def __init__(self, sandbox, folder, name):
        self.sandbox, self.players = sandbox, []
        sandbox.script = Library(folder).find(name)

    async def start(self, players, seed="seed", **options):
        self.players = players
        return await self._carry_on(await self.sandbox.start(seed, players, options=options))

    async def answer(self, **answers):
        """Whoever is not named runs out of time."""
        progress = None
        for player, answer in answers.items():
            progress = (await self.sandbox.answer(player, answer)).progress
        return await self._carry_on(progress or await self.sandbox.expire())

    async def _carry_on(self, progress):
        output = list(progress.output)
        while progress.request:
            is_reseat = isinstance(progress.request, ReseatRequest)
            progress = await (self.sandbox.reseat(self.players) if is_reseat else self.sandbox.resume())
            output += progress.output
        assert progress.error is None, progress.traceback
        return replace(progress, output=tuple(output))


def shows(progress, viewer=None):
    """Each board that a player is shown, or with None, a watcher."""
    return [
        each for each in progress.output if isinstance(each, ShowOutput) and viewer in (each.to or [viewer])
    ]


def boards(progress, viewer=None):
    """The last of `shows` by each name."""
    return {show.name: show for show in shows(progress, viewer)}


def parts(show, kind):
    return [part for part in show.parts or () if isinstance(part, kind)]


def words(show):
    return f"{show.caption}\n{plain_text(show.parts)[0] if show.parts else show.view}"
