"""A game that stands in for the sandbox, and is just as deterministic.

Turns alternate with rounds of sealed answers, and each step says the answers so far. As `TIMED`, it also has
clocks, races and sleeps. `Contest` gives a point for each answer, and as `LESSON` it takes latecomers.
"""

import zlib

from msgspec.structs import replace

from games.match import (
    Accepted,
    Pause,
    Progress,
    Question,
    Refused,
    ReseatRequest,
    SayOutput,
    ScoreOutput,
    ShowOutput,
)
from games.script import Script
from peer.room import effects
from peer.room.inputs import Replay
from peer.room.scene import Scene

SCRIPT = Script("toy", "Toy", "", 2, 6, "# played by ToyGame")
TIMED = Script("timed", "Timed", "", 2, 6, "OPTIONS = {'word': ''}  # played by ToyGame")
LESSON = Script("lesson", "Lesson", "", 1, 6, "# played by Contest", drop_in=True)
SECONDS = 3.0


class ToyGame:
    def __init__(self, log, length):
        self.players, self.length, self.story = log.players, length, [log.seed[:6]]
        self.timed, self.drop_in = log.script == TIMED.sha256, log.script == LESSON.sha256
        self.scene, self.points = Scene(), {}
        self._advance()
        for step in log.steps[1:]:
            if step.players:
                self.reseat(step.players)
            self._repeat(step)
            assert self.progress.digest == step.digest

    def run(self, job):
        match job:
            case effects.StartMatch():
                return self.progress
            case effects.Reseat(players):
                return self.reseat(players)
            case effects.GiveDefault(player):
                return self.answer(player, None, None)
            case effects.Rebuild():
                self._repeat(job.unfinished)
                return Replay(self.scene, self.progress)
            case effects.Expire():
                return [self.answer(player, None, None) for player in list(self.open)][-1].progress
        return self.answer(job.player, str(job.answer.value) if job.answer else "bot", job.elapsed)

    def answer(self, player, value, elapsed):
        if value == "bad":
            return Refused("Not that.")
        self.open.remove(player)
        self.points[player] = self.points.get(player, 0) + (value is not None)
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
        hands = [SayOutput(f"hand of {player}", (player,)) for player in self.players if turn == 0]
        sleep = [Pause(0.5)] if self.timed and turn % 4 == 2 else []
        return (SayOutput(f"story {text}"), *sleep, ShowOutput(text), *hands)

    def style(self, turn):
        return {"seconds": SECONDS, "race": turn % 4 == 1} if self.timed and turn % 2 else {}

    def winners(self):
        return self.players[:1]

    def reseat(self, players):
        self.players = players
        return self._advance(reseated=True)

    def _repeat(self, step):
        for player, value in step.answers.items():
            self.answer(player, value, step.elapsed.get(player))

    def _advance(self, reseated=False):
        turn, text = len(self.story) - 1, " ".join(self.story)
        over = turn >= self.length
        self.progress = Progress(
            self.output(turn, text),
            () if over else self.questions(turn, text),
            winners=self.winners() if over else (),
            digest=str(zlib.crc32(text.encode())),
            **self.style(turn),
        )
        if self.drop_in and not (over or reseated):
            self.progress = replace(self.progress, questions=(), request=ReseatRequest(), seconds=None)
        self.open, self.given = [question.player for question in self.progress.questions], {}
        self.scene = Scene()
        for output in self.progress.output:
            self.scene.apply(output)
        return self.progress


class Contest(ToyGame):
    """Everyone is asked each time, against a clock if the game takes latecomers, and the most answers win."""

    seconds = 8.0

    def questions(self, turn, text):
        return super().questions(3, text)

    def output(self, turn, text):
        return ShowOutput(text), ScoreOutput(dict.fromkeys(self.players, 0) | self.points)

    def style(self, turn):
        return {"seconds": self.seconds} if self.drop_in else {}

    def winners(self):
        return tuple(name for name, points in self.points.items() if points == max(self.points.values()))
