"""A game that stands in for the sandbox, and is just as deterministic.

Turns alternate with rounds of sealed answers, and each step says the answers so far. As `TIMED`, it also has
clocks, races and sleeps.
"""

import zlib

from games.match import Accepted, Pause, Progress, Question, Refused, Say, Show
from games.script import Script
from peer.room import effects
from peer.room.inputs import Replay
from peer.room.scene import Scene

SCRIPT = Script("toy", "Toy", "", 2, 6, "# played by ToyGame")
TIMED = Script("timed", "Timed", "", 2, 6, "OPTIONS = {'word': ''}\ntable.ask_any  # played by ToyGame")
SECONDS = 3.0


class ToyGame:
    def __init__(self, log, length):
        self.players, self.length, self.story = log.players, length, [log.seed[:6]]
        self.timed, self.scene = log.version > 1, Scene()
        self._advance()
        for step in log.steps[1:]:
            for player, value in step.answers.items():
                self.answer(player, value, step.elapsed.get(player))
            assert self.progress.digest == step.digest

    def run(self, job):
        match job:
            case effects.Begin():
                return self.progress
            case effects.Rebuild():
                return Replay(self.scene, self.progress)
            case effects.Expire():
                return [self.answer(player, None, None) for player in list(self.open)][-1].progress
        return self.answer(job.player, str(job.answer.value) if job.answer else "bot", job.elapsed)

    def answer(self, player, value, elapsed):
        if value == "bad":
            return Refused("Not that.")
        self.open.remove(player)
        self.given[player] = f"{value or 'late'}{'' if elapsed is None else f'@{elapsed}'}"
        if self.open and not (self.progress.race and value):
            return Accepted(value, None)
        self.story.append("+".join(f"{each}:{self.given[each]}" for each in sorted(self.given)))
        return Accepted(value, self._advance())

    def questions(self, turn, text):
        asked = (
            self.players
            if turn % 4 == 3 or (self.timed and turn % 4 == 1)
            else [self.players[turn % len(self.players)]]
        )
        return tuple(Question(player, text) for player in asked)

    def output(self, turn, text):
        hands = [Say(f"hand of {player}", (player,)) for player in self.players if turn == 0]
        sleep = [Pause(0.5)] if self.timed and turn % 4 == 2 else []
        return (Say(f"story {text}"), *sleep, Show(text), *hands)

    def style(self, turn):
        return {"seconds": SECONDS, "race": turn % 4 == 1} if self.timed and turn % 2 else {}

    def _advance(self):
        turn, text = len(self.story) - 1, " ".join(self.story)
        over = turn >= self.length
        self.progress = Progress(
            self.output(turn, text),
            () if over else self.questions(turn, text),
            winners=self.players[:1] if over else (),
            digest=str(zlib.crc32(text.encode())),
            **self.style(turn),
        )
        self.open, self.given = [question.player for question in self.progress.questions], {}
        self.scene = Scene()
        for output in self.progress.output:
            self.scene.apply(output)
        return self.progress
