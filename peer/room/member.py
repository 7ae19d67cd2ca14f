"""A member's side of the rules: what to send and when, what to show, and the copy that an heir keeps."""

import secrets
from collections import deque

import msgspec
from msgspec.structs import asdict, replace

from matchmaker.contract import key_hash
from peer.protocol import commands, events, features, messages
from peer.protocol.state import HistoryLine, State
from peer.room.conversation import Conversation

MAX_HEIR_ADDRESSES = 3

Output = messages.ToHost | messages.ToGuest
"""Commands go to the host; events, to the player."""


class Member:
    def __init__(self, name: str, *, watch: bool = False, key: str | None = None) -> None:
        self.name, self.watch = name, watch
        self.key = key or secrets.token_hex(16)
        """With which it would list the room."""
        self.seated: messages.Seated | None = None
        self.connected = False
        self.copy: State | None = None
        self.moving: messages.Moving | None = None
        self.seen: tuple[int, int] | None = None
        """The latest epoch and revision that it was shown."""
        self.heir_addresses: deque[messages.HeirAddress] = deque(maxlen=MAX_HEIR_ADDRESSES)
        """Of the latest heirs, since one who was replaced may be hosting all the same."""
        self.queue: deque[commands.RoomCommand] = deque()
        self._view: events.Room | None = None
        self._conversation = Conversation()
        self._sent: commands.RoomCommand | None = None
        self._invites: list[commands.RoomCommand] = []
        """Being delivered. That may wait long for the directory, so other commands pass them."""
        self._caught_up = False
        self._ask: events.Ask | None = None
        self._ask_on_screen = False
        self._answered: tuple[events.Ask, commands.Answer] | None = None

    @property
    def backlog(self) -> list[commands.RoomCommand]:
        """The commands that have yet to be carried out."""
        return [*self._invites, *([self._sent] if self._sent else ()), *self.queue]

    @property
    def _you(self) -> str | None:
        return self.seated.you if self.seated else None

    def greeting(self) -> messages.Greeting:
        ready = self.ready()
        return messages.Enter(self.name, self.watch, self.seen, None, features.OF_A_PEER, ready.key), ready

    def ready(
        self, *, sandbox: bool = False, lan_only: bool = False, address: messages.HeirAddress | None = None
    ) -> messages.Ready:
        return messages.Ready(key_hash(self.key), sandbox, lan_only, address)

    def submit(self, command: commands.RoomCommand) -> list[Output]:
        if isinstance(command, commands.Chat) and not command.text.strip():
            return []
        answer_ahead = any(isinstance(queued, commands.Answer) for queued in self.queue)
        self.queue.append(command if answer_ahead else self._tied_to_question(command))
        return self._send_next()

    def leave_now(self) -> list[Output]:
        """Ahead of all that is queued or under way."""
        self.queue.clear()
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
            case messages.Done(action):
                return self._finish(action)
            case messages.RoomChange():
                view = self._view and _changed(self._view, message)
                return self.receive(view) if view else []
            case events.Room():
                self._follow(message)
            case messages.Seated():
                if not self.connected:
                    self.copy = self.moving = None
                self.seated, self.connected = message, True
            case messages.HeirAddress():
                if message.hosts and message not in self.heir_addresses:
                    self.heir_addresses.append(message)
                return []
            case messages.Moving(to):
                self.moving = message
                if to is None:
                    self.copy = self.seen = None
                    self._conversation.host_yielded()
                return []
            case messages.Yielding() | messages.IceAnswer():
                return []
            case events.Error(action="chat"):
                self._conversation.refuse()
            case events.Error(action="answer", code=code):
                self._ask_on_screen = False
                if code in ("bad_answer", "stale_answer"):
                    self._answered = None
        return [message]

    def lose_host(self) -> list[Output]:
        sent, unsure, self._sent, self._invites = self._sent, self._invites, None, []
        self.connected = self._caught_up = self._ask_on_screen = False
        # An answer is repeated if, and only if, its question comes back.
        if sent and not (self._answered and sent is self._answered[1]):
            if self.moving or isinstance(sent, commands.Leave):
                self.queue.appendleft(sent)  # A host that steps down first reports all that it has done.
            else:
                unsure.append(sent)
        doubt = "The connection was lost just then, so this may not have been carried out."
        return [events.Error("connection_lost", doubt, command.action) for command in unsure]

    def give_up(self) -> list[Output]:
        """There will be no host to carry out what is queued."""
        return [
            events.Error("connection_lost", "The host was lost before this.", command.action)
            for command in (*self._conversation.take_lost(), *self.queue)
            if command != commands.Leave()
        ]

    def _finish(self, action: str) -> list[Output]:
        if action == "enter":
            self._caught_up = True
            self.queue.extendleft(reversed(self._conversation.take_lost()))
        elif action == "invite":
            del self._invites[:1]
        elif self._sent and self._sent.action == action:
            self._sent = None
        return self._send_next()

    def _send_next(self) -> list[Output]:
        """One command at a time, so that each meets the room as the last left it. Chat needs no receipt."""
        sending: list[Output] = []
        while self.queue and self._caught_up and not self.moving and not self._sent:
            command = self._tied_to_question(self.queue.popleft())
            if isinstance(command, commands.Chat):
                self._conversation.send(command)
            elif isinstance(command, commands.Invite):
                self._invites.append(command)
            else:
                self._sent = command
            sending.append(command)
        return sending

    def _tied_to_question(self, command: commands.RoomCommand) -> commands.RoomCommand:
        """An answer takes the open question's id, so that it can be repeated and never lands on another."""
        ask = self._ask
        if not (ask and isinstance(command, commands.Answer) and command.id in (None, ask.id)):
            return command
        answer = commands.Answer(command.value, ask.id)
        self._answered, self._ask = (ask, answer), None
        return answer

    def _hear(self, event: events.Chat | events.Say | events.Over) -> list[Output]:
        if not self._conversation.hear(event, self._you):
            return []
        if isinstance(event, events.Over):
            self._ask = self._answered = None
        elif isinstance(event, events.Chat) and self.copy and not event.private:
            # Chat is not worth a copy of its own: the heir notes it as it passes.
            history = self.copy.history
            if event.id > history.last_id or not history.has(event):
                history.add(HistoryLine(event))
        return [event]

    def _put(self, ask: events.Ask) -> list[Output]:
        if self._answered and replace(self._answered[0], seconds=ask.seconds) == ask:
            answer = self._answered[1]
            if self._sent is not answer and answer not in self.queue:
                self.queue.appendleft(answer)
            return self._send_next()
        if self._ask == ask and self._ask_on_screen:
            return []
        self._ask, self._ask_on_screen = ask, True
        return [ask]

    def _follow(self, room: events.Room) -> None:
        self._view, self.seen = room, (room.epoch, room.revision)
        self._conversation.follow(room)
        you = self._you
        self.watch = you in room.watchers
        if self.copy and room.heir != you and room.revision >= self.copy.revision:
            self.copy = None
        if you not in room.waiting_for:
            self._ask_on_screen = False
            # A new host asks nobody until it has rebuilt the match, and then puts the same question again.
            if room.phase != "playing" or room.waiting_for:
                self._ask = None

    def _keep(self, message: messages.Copy | messages.CopyStep) -> list[Output]:
        if isinstance(message, messages.Copy):
            own = self.seated and message.state.seat(self.seated.seat)
            self.copy = message.state if own else None
        elif self.copy and self.copy.match and not self.copy.match.too_long:
            self.copy.apply(message.advance)
        return [messages.Ack(self.copy.revision)] if self.copy else []


def _changed(view: events.Room, change: messages.RoomChange) -> events.Room | None:
    try:
        view = msgspec.convert(asdict(view) | change.set, events.Room) if change.set else view
    except msgspec.ValidationError:
        return None
    answered = set(change.answered)
    return replace(view, waiting_for=[name for name in view.waiting_for if name not in answered])
