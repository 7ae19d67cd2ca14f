"""A member's side of the rules: what to send and when, what to show, and what to do without a host."""

import secrets
from collections import deque
from typing import Literal

from matchmaker.contract import key_hash
from peer.protocol import commands, events, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Line, State
from peer.room.conversation import Conversation

# The heir first tries the host again, in case only the connection was lost.
HEIR_WAIT_SECONDS = 1
# How long a former host gives its successor to appear, and a leaving member the room to come back.
HANDOVER_WAIT_SECONDS = 6
# How long to hold out for a host that knows all that this member has seen.
STALE_HOST_SECONDS = 30

Output = messages.ToHost | messages.ToGuest
"""Commands go to the host; events, to the player."""


class Member:
    def __init__(self, name: str, *, watch: bool = False, key: str | None = None) -> None:
        self.name, self._watch = name, watch
        self._key = key or secrets.token_hex(16)
        self.seated: messages.Seated | None = None
        self.connected = False
        self.copy: State | None = None
        self.moving: messages.Moving | None = None
        self._seen: tuple[int, int] | None = None
        self._conversation = Conversation()
        self._queue: deque[commands.RoomCommand] = deque()
        self._sent: commands.RoomCommand | None = None
        self._caught_up = False
        self._ask: events.Ask | None = None
        self._ask_on_screen = False
        self._answered: tuple[events.Ask, commands.Answer] | None = None

    @property
    def backlog(self) -> int:
        return len(self._queue) + (self._sent is not None)

    @property
    def _you(self) -> str | None:
        return self.seated.you if self.seated else None

    @property
    def _answer_queued(self) -> bool:
        return any(isinstance(command, commands.Answer) for command in self._queue)

    def greeting(self, adrift: float = 0) -> messages.Greeting:
        seen = self._seen if adrift < STALE_HOST_SECONDS else None
        return messages.Enter(self.name, self._watch, seen), self.ready()

    def ready(self, *, sandbox: bool = False, lan_only: bool = False) -> messages.Ready:
        return messages.Ready(key_hash(self._key), sandbox, lan_only)

    def submit(self, command: commands.RoomCommand) -> list[Output]:
        self._queue.append(command if self._answer_queued else self._aimed(command))
        return self._pump()

    def leave_now(self) -> list[Output]:
        """Ahead of all that is queued or under way."""
        self._queue.clear()
        self._sent, self._caught_up = None, self.connected
        return self.submit(commands.Leave())

    def receive(self, message: messages.ToGuest) -> list[Output]:
        match message:
            case events.Chat() | events.Say() | events.Over():
                return self._hear(message)
            case messages.Copy() | messages.CopyStep():
                return self._keep(message)
            case events.Ask():
                return self._put(message)
            case events.Room():
                self._follow(message)
            case messages.Done("enter"):
                self._caught_up = True
                self._queue.extendleft(reversed(self._conversation.take_lost()))
                return self._pump()
            case messages.Done(action):
                if self._sent and self._sent.action == action:
                    self._sent = None
                return self._pump()
            case messages.Seated():
                if not self.connected:
                    self.copy = self.moving = None
                self.seated, self.connected = message, True
            case messages.Moving(to):
                self.moving = message
                if to is None:
                    self.copy = self._seen = None
                    self._conversation.host_yielded()
                return []
            case events.Error(action="chat"):
                self._conversation.refuse()
            case events.Error(action="answer", code=code):
                self._ask_on_screen = False
                if code in ("bad_answer", "stale_answer"):
                    self._answered = None
        return [message]

    def lose_host(self) -> list[Output]:
        sent, self._sent = self._sent, None
        self.connected = self._caught_up = self._ask_on_screen = False
        if sent is None or (self._answered and sent is self._answered[1]):
            return []  # An answer is repeated if, and only if, its question comes back.
        if self.moving or isinstance(sent, commands.Leave):
            self._queue.appendleft(sent)  # A host that steps down first reports all that it has done.
            return []
        doubt = "The connection was lost just then, so this may not have been carried out."
        return [events.Error("connection_lost", doubt, sent.action)]

    def plan(self, adrift: float) -> Literal["look", "host", "leave", "give_up"]:
        """What to do, so many seconds after losing the host."""
        if self.copy and self.seated and self.moving and self.moving.to == self.seated.seat:
            return "host"
        # An heir who is leaving has the only copy, so it first hosts, and hands on to whoever is left.
        others = self.copy and sum(seat.role == "player" for seat in self.copy.seats) > 2
        if commands.Leave() in self._queue and not others:
            nothing_to_finish = self._queue[0] == commands.Leave() and not self.moving
            if nothing_to_finish or adrift > HANDOVER_WAIT_SECONDS:
                return "leave"
        if self.copy and adrift > (HANDOVER_WAIT_SECONDS if self.moving else HEIR_WAIT_SECONDS):
            return "host"
        return "give_up" if adrift > SEAT_HELD_SECONDS else "look"

    def give_up(self) -> list[Output]:
        """There will be no host to carry out what is queued."""
        dropped = [
            each for each in (*self._conversation.take_lost(), *self._queue) if each != commands.Leave()
        ]
        return [
            events.Error("connection_lost", "The host was lost before this.", each.action) for each in dropped
        ]

    def inherit(self) -> tuple[State, str, messages.Moving | None]:
        """What `take_over` needs, when the plan is to host."""
        assert self.copy and self.seated
        handed = self.moving if self.moving and self.moving.to == self.seated.seat else None
        self._seen, self.copy.key = None, self._key
        return self.copy, self.seated.seat, handed

    def _pump(self) -> list[Output]:
        """One command at a time, so that each meets the room as the last left it. Chat needs no receipt."""
        sending: list[Output] = []
        while self._queue and self._caught_up and not self.moving:
            # An invitation may wait long for the directory, and changes nothing about chat.
            passes = isinstance(self._sent, commands.Invite) and isinstance(self._queue[0], commands.Chat)
            if self._sent and not passes:
                break
            command = self._aimed(self._queue.popleft())
            if isinstance(command, commands.Chat):
                self._conversation.send(command)
            else:
                self._sent = command
            sending.append(command)
        return sending

    def _aimed(self, command: commands.RoomCommand) -> commands.RoomCommand:
        """Tie an answer to the open question, so that it can be repeated and never lands on another."""
        ask = self._ask
        if not (ask and isinstance(command, commands.Answer) and command.id in (None, ask.id)):
            return command
        answer = commands.Answer(command.value, ask.id)
        self._answered, self._ask = (ask, answer), None
        return answer

    def _hear(self, event: events.Chat | events.Say | events.Over) -> list[Output]:
        if not self._conversation.hear(event, self._you):
            return []
        if isinstance(event, events.Chat):
            # Chat is not worth a copy of its own: the heir notes it as it passes.
            if self.copy and (event.id > self.copy.history.last_id or not self.copy.history.has(event)):
                self.copy.history.add(Line(event))
        elif isinstance(event, events.Over):
            self._ask = self._answered = None
        return [event]

    def _put(self, ask: events.Ask) -> list[Output]:
        if self._answered and self._answered[0] == ask:
            answer = self._answered[1]
            if self._sent is not answer and answer not in self._queue:
                self._queue.appendleft(answer)
            return self._pump()
        if self._ask == ask and self._ask_on_screen:
            return []
        self._ask, self._ask_on_screen = ask, True
        return [ask]

    def _follow(self, room: events.Room) -> None:
        self._seen = room.epoch, room.revision
        self._conversation.follow(room)
        you = self._you
        if self.copy and room.heir != you and room.revision >= self.copy.revision:
            self.copy = None
        rebuilding = room.phase == "playing" and not room.waiting_for
        if you not in room.waiting_for:
            self._ask_on_screen = False
            if not rebuilding:
                self._ask = None

    def _keep(self, message: messages.Copy | messages.CopyStep) -> list[Output]:
        if isinstance(message, messages.Copy):
            own = self.seated and message.state.seat(self.seated.seat)
            self.copy = message.state if own else None
        elif self.copy and self.copy.match and not self.copy.match.too_long:
            self.copy.apply(message.advance)
        return [messages.Ack(self.copy.revision)] if self.copy else []
