"""A member's side of the rules. The host's own player is a member too.

`Member` decides what to send and when, and what to show, and holds the copy if it is the heir. From the loss
of a host until the next seat, `reconnection.py` decides what to do about it. The page has the same rules in
JavaScript, and shared transcripts hold the two to the same behaviour.
"""

import secrets
from collections import deque

import msgspec
from msgspec.structs import asdict, replace

from matchmaker.contract import key_hash
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.claims import unlock_value
from peer.protocol.state import HISTORY_LINES, HistoryLine
from peer.room.model import BURST, refusal
from peer.room.sealing import SealedCopy

MAX_HEIR_ADDRESSES = 3
# Before it unlocks an heir's copy, a member looks for the host for this long, and ten round trips more.
FRESH_LOOK_SECONDS = 1
# In a search, the relay is tried only after the other paths' head starts.
RELAYED_FRESH_LOOK_SECONDS = 1.5
MAX_FRESH_LOOK_SECONDS = 8
# This stands in for the round trip to a host that was never timed.
SLOW_ROUND_TRIP_MS = 150


MemberOutput = messages.ToHost | messages.ToGuest
"""Commands go to the host, and events to the player. Each command that was submitted ends in a `Done`."""


class Conversation:
    """Shows each of the room's lines once, and sends again any of our own that a lost connection took."""

    def __init__(self) -> None:
        self._shown: dict[int, str] = {}
        """The texts of the latest lines, by id. Two hosts may have given one id to different lines."""
        self._unechoed: deque[commands.Chat] = deque(maxlen=BURST)
        self._unwitnessed: deque[commands.Chat] = deque(maxlen=BURST)
        """Lines that were echoed by a host who had lost everyone, and who may yet yield to a rival."""
        self._cut_off = False

    def send(self, chat: commands.Chat) -> None:
        self._unechoed.append(chat)

    def refuse(self, seq: object) -> None:
        if refused := next((line for line in self._unechoed if line.seq == seq), None):
            self._unechoed.remove(refused)

    def hear(self, line: events.Chat | events.Say | events.Over, you: str | None) -> bool:
        """Note a line, and return whether it is new."""
        text = line.message if isinstance(line, events.Over) else line.text
        if self._shown.get(line.id) == text:
            return False
        self._shown[line.id] = text
        if len(self._shown) > 2 * HISTORY_LINES:
            del self._shown[next(iter(self._shown))]
        is_own = isinstance(line, events.Chat) and line.sender == you
        if is_own and self._unechoed and self._unechoed[0].text == text:
            echoed = self._unechoed.popleft()
            if self._cut_off:
                self._unwitnessed.append(echoed)
        return True

    def follow(self, room: events.Room) -> None:
        self._cut_off = room.heir is None and bool(room.away)
        if not self._cut_off:
            self._unwitnessed.clear()

    def host_yielded(self) -> None:
        self._unechoed.extendleft(reversed(self._unwitnessed))
        self._unwitnessed.clear()

    def take_lost(self) -> list[commands.Chat]:
        """What to send again, once a new connection has caught up."""
        lost = list(self._unechoed)
        self._unechoed.clear()
        return lost


class Member:
    def __init__(
        self, name: str, *, watch: bool = False, key: str | None = None, device: str | None = None
    ) -> None:
        self.name, self.watch, self.device = name, watch, device
        self.key = key or secrets.token_hex(16)
        """The key with which this member would list the room, if it took over."""
        self.seated: messages.Seated | None = None
        self.connected = False
        self.copy: SealedCopy | None = None
        self.host_paused = False
        self.route: events.Route | None = None
        """How it last reached its host."""
        self.moving: messages.Moving | None = None
        self.seen: tuple[int, int] | None = None
        """The latest epoch and revision that it was shown."""
        self.heir_addresses: deque[messages.HeirAddress] = deque(maxlen=MAX_HEIR_ADDRESSES)
        """Where the latest heirs would listen. One who was replaced may be hosting all the same."""
        self.queue: deque[commands.RoomCommand] = deque()
        self._view: events.Room | None = None
        self._conversation = Conversation()
        self._audience = events.Audience(0, closed=False)
        self._sent: list[commands.RoomCommand] = []
        """The commands that the host has yet to finish."""
        self._caught_up = False
        self._ask: events.Ask | None = None
        self._ask_on_screen = False
        self._answered: tuple[events.Ask, commands.Answer] | None = None

    @property
    def idle(self) -> bool:
        """Whether it is seated, and every command has been finished."""
        return self._caught_up and not self.queue and not self._sent

    @property
    def _you(self) -> str | None:
        return self.seated.you if self.seated else None

    @property
    def fresh_look_seconds(self) -> float:
        """How long to look for the host once an heir has answered, before unlocking that heir's copy."""
        if not self.route:
            return FRESH_LOOK_SECONDS
        return fresh_look_seconds(self.route.round_trip_ms, relayed=self.route.path == "relay")

    def greeting(self) -> messages.Greeting:
        ready = self.ready()
        return messages.Enter(self.name, self.watch, self.seen, key=ready.key, device=self.device), ready

    def ready(
        self, *, sandbox: bool = False, lan_only: bool = False, address: messages.HeirAddress | None = None
    ) -> messages.Ready:
        return messages.Ready(key_hash(self.key), sandbox, lan_only, address)

    def submit(self, command: commands.RoomCommand) -> list[MemberOutput]:
        if isinstance(command, commands.Chat) and not command.text.strip():
            return [_done(command)]
        answer_ahead = any(isinstance(queued, commands.Answer) for queued in self.queue)
        self.queue.append(command if answer_ahead else self._tied_to_question(command))
        return self._send_next()

    def stop_now(self) -> list[MemberOutput]:
        """Leave at once, ahead of all other commands. A host with a match and no heir pauses the room."""
        view = self._view
        pauses = view and view.host == self._you and view.phase == "playing" and view.heir is None
        self.queue.clear()
        self._sent, self._caught_up = [], self.connected
        return self.submit(commands.PauseRoom() if pauses and self.connected else commands.Leave())

    def receive(self, message: messages.ToGuest) -> list[MemberOutput]:
        match message:
            case events.Chat() | events.Say() | events.Over():
                return self._hear(message)
            case messages.Copy() | messages.CopyStep() | messages.CopyAnswer():
                return self._keep_copy(message)
            case events.Ask():
                return self._take_question(message)
            case messages.Done():
                return self._finish(message)
            case messages.RoomChange():
                view = self._view and _changed(self._view, message)
                return self.receive(view) if view else []
            case events.Room():
                self._follow(message)
            case messages.Seated():
                if not self.connected:
                    self.copy = self.moving = None
                if message.token is None and self.seated:
                    message = replace(message, token=self.seated.token)
                self.seated, self.connected, self.host_paused = message, True, False
            case messages.Paused():
                self.copy, self.host_paused = None, True
                return []
            case events.Audience():
                if message == self._audience:
                    return []
                self._audience = message
            case messages.HeirAddress():
                if message.hosts and (address := replace(message, naming=None)) not in self.heir_addresses:
                    self.heir_addresses.append(address)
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
                self._conversation.refuse(message.seq)
            case events.Error(action="answer", code=code):
                self._ask_on_screen = False
                if code in ("bad_answer", "stale_answer"):
                    self._answered = None
        return [message]

    def lose_host(self) -> list[MemberOutput]:
        sent, self._sent = self._sent, []
        self.connected = self._caught_up = self._ask_on_screen = False
        outputs: list[MemberOutput] = []
        for command in sent:
            if self._answered and command is self._answered[1]:
                outputs.append(_done(command))  # It is sent again if, and only if, its question comes back.
            elif isinstance(command, commands.Leave) or (self.moving and _holds_queue(command)):
                self.queue.appendleft(command)  # A host that steps down first reports all that it has done.
            else:
                doubt = "The connection was lost just then, so this may not have been carried out."
                outputs += _lost(command, doubt)
        return outputs

    def give_up(self) -> list[MemberOutput]:
        """Report every command that is still waiting, since there will be no host to carry it out."""
        waiting = (*self._conversation.take_lost(), *self.queue)
        return [
            output
            for command in waiting
            if not isinstance(command, commands.Leave)
            for output in _lost(command, "The host was lost before this.")
        ]

    def _finish(self, done: messages.Done) -> list[MemberOutput]:
        if done.action == "enter":
            self._caught_up = True
            self.queue.extendleft(reversed(self._conversation.take_lost()))
            return self._send_next()
        self._sent = [command for command in self._sent if _done(command) != done]
        return [done, *self._send_next()]

    def _send_next(self) -> list[MemberOutput]:
        """Send one command at a time, so that each meets the room as the last one left it."""
        outputs: list[MemberOutput] = []
        while self.queue and self._caught_up and not self.moving and not any(map(_holds_queue, self._sent)):
            command = self._tied_to_question(self.queue.popleft())
            outputs.append(command)
            if isinstance(command, commands.Chat):
                self._conversation.send(command)
                outputs.append(_done(command))
            else:
                self._sent.append(command)
        return outputs

    def _tied_to_question(self, command: commands.RoomCommand) -> commands.RoomCommand:
        """An answer takes the open question's id, so that it can be repeated and never lands on another."""
        ask = self._ask
        if not (ask and isinstance(command, commands.Answer) and command.id in (None, ask.id)):
            return command
        answer = replace(command, id=ask.id)
        self._answered, self._ask = (ask, answer), None
        return answer

    def _hear(self, event: events.Chat | events.Say | events.Over) -> list[MemberOutput]:
        if not self._conversation.hear(event, self._you):
            return []
        if isinstance(event, events.Over):
            self._ask = self._answered = None
        elif isinstance(event, events.Chat) and self.copy and not event.private:
            # Chat is not worth a copy of its own: the heir notes it as it passes.
            history = self.copy.state.history
            if event.id > history.last_id or not history.has(event):
                history.add(HistoryLine(event))
        return [event]

    def _take_question(self, ask: events.Ask) -> list[MemberOutput]:
        if self._answered and replace(self._answered[0], seconds=ask.seconds) == ask:
            answer = self._answered[1]
            if answer not in (*self._sent, *self.queue):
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
        if self.copy and room.heir != you and room.revision >= self.copy.state.revision:
            self.copy = None
        if you not in room.waiting_for:
            self._ask_on_screen = False
            # A new host asks nobody until it has rebuilt the match, and then puts the same question again.
            if room.phase != "playing" or room.waiting_for:
                self._ask = None

    def _keep_copy(
        self, message: messages.Copy | messages.CopyStep | messages.CopyAnswer
    ) -> list[MemberOutput]:
        if isinstance(message, messages.Copy):
            own = self.seated and message.state.seat(self.seated.seat)
            self.copy = SealedCopy(message) if own else None
        elif self.copy and not self.copy.add(message):
            self.copy = None
        if not self.copy or isinstance(message, messages.CopyAnswer):
            return []
        return [messages.Ack(self.copy.state.revision)]


def fresh_look_seconds(round_trip_ms: float | None, *, relayed: bool) -> float:
    """Ten round trips to the host are more than a search needs, by any path."""
    least = RELAYED_FRESH_LOOK_SECONDS if relayed else FRESH_LOOK_SECONDS
    round_trip = (SLOW_ROUND_TRIP_MS if round_trip_ms is None else round_trip_ms) / 1000
    return min(least + 10 * round_trip, MAX_FRESH_LOOK_SECONDS)


def with_unlock(greeting: messages.Greeting, token: str, naming: str) -> messages.Greeting:
    """The greeting for an heir whose copy is sealed, once a fresh look for the host has failed."""
    enter, ready = greeting
    return replace(enter, unlock=unlock_value(token, naming)), ready


def _holds_queue(command: commands.RoomCommand) -> bool:
    """An invitation may wait long for the directory, so other commands pass it."""
    return not isinstance(command, commands.Invite)


def _done(command: commands.Command) -> messages.Done:
    return messages.Done(command.action, command.seq)


def _lost(command: commands.Command, message: str) -> list[MemberOutput]:
    return [refusal(command, Failure("connection_lost", message)), _done(command)]


def _changed(view: events.Room, change: messages.RoomChange) -> events.Room | None:
    try:
        view = msgspec.convert(asdict(view) | change.set, events.Room) if change.set else view
    except msgspec.ValidationError:
        return None
    answered = set(change.answered)
    return replace(view, waiting_for=[name for name in view.waiting_for if name not in answered])
