"""Several seats at one keyboard: their events made into one stream, with one question open at a time."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from peer.protocol import events, messages


@dataclass
class _LocalSeat:
    ask: events.Ask | None = None
    boards: dict[str | None, events.Show] = field(default_factory=dict)
    unread: list[events.Say] = field(default_factory=list)
    """Private lines wait for the seat's next turn. Shown at once, they could be covered unread."""


class OneKeyboard:
    """The first seat is the host's. With `keeps_secrets`, no seat is shown what was meant for another."""

    def __init__(self, seats: int, *, keeps_secrets: bool) -> None:
        self.holder = 0
        """The seat that has the keyboard."""
        self.ask: events.Ask | None = None
        """The question on the screen."""
        self.room: events.Room | None = None
        self._room_shown: events.Room | None = None
        self._seats = [_LocalSeat() for _ in range(seats)]
        self._keeps_secrets = keeps_secrets and seats > 1
        self._secret_on_screen = False
        self._last_say = 0
        self._last_racer = -1

    def hear(self, number: int, message: messages.ToGuest) -> list[events.Event]:
        """What to show of a message to one seat."""
        seat = self._seats[number]
        match message:
            case events.Ask():
                seat.ask = message
            case events.Show():
                seat.boards[message.name] = message
                return [message] * (number == self.holder)
            case events.Say(private=True) if self._keeps_secrets:
                seat.unread.append(message)
            case events.Say() if message.id > self._last_say:
                self._last_say = message.id
                return [message]
            case events.Error():
                return [message]
            case events.Room():
                # Only a seat's own view tells whether it is being asked in secret.
                if seat.ask and (
                    seat.ask.player not in message.waiting_for or seat.ask.player in message.bots
                ):
                    seat.ask = None
                if number == 0:
                    self.room = message
                    return self._show_room()
            case events.Over() if number == 0:
                return [*self._end_match(), message]
            case messages.Seated() if number == 0:
                return [events.Joined("", message.you, "lan")]
            case _ if (
                number == 0 and isinstance(message, events.RoomEvent) and not isinstance(message, events.Say)
            ):
                return [message]
        return []

    def next_question(self, *, race: bool) -> list[events.Event]:
        """What to show once every seat has heard all that the room had to say."""
        asks = {number: seat.ask for number, seat in enumerate(self._seats) if seat.ask}
        if self.ask and self.ask == asks.get(self.holder):
            return []
        self.ask = None
        if not asks:
            return self._show_room()
        if race:  # Nobody can be quicker at one keyboard, so people take turns at having the first try.
            number = self._last_racer = min(asks, key=lambda number: (number <= self._last_racer, number))
        else:
            number = min(asks, key=lambda number: asks[number].id)
        self.ask = ask = asks[number]
        shown = self._pass_to(number, ask)
        sealed = len(asks) > 1 and not race
        self._secret_on_screen |= ask.secret or sealed
        return [*self._show_room(), *shown, ask]

    def answered(self) -> None:
        """If the answer is refused, its question comes again."""
        self.ask = self._seats[self.holder].ask = None

    def _pass_to(self, number: int, ask: events.Ask) -> list[events.Event]:
        last, seat = self._seats[self.holder], self._seats[number]
        shown: list[events.Event] = [
            each for each in seat.boards.values() if each != last.boards.get(each.name)
        ]
        secrets = self._secret_on_screen or ask.secret or seat.unread or seat.boards != last.boards
        if self._keeps_secrets and number != self.holder and secrets:
            request = events.Status("pass_keyboard", f"Pass the keyboard to {ask.player}.", done=True)
            shown, self._secret_on_screen = [request, *seat.boards.values()], False
        self._secret_on_screen |= bool(seat.unread)
        shown += seat.unread
        self.holder, seat.unread = number, []
        return shown

    def _show_room(self) -> list[events.Event]:
        room = self.room
        if room and self.ask and self.ask.secret and self._seats[self.holder].ask:
            room = replace(room, waiting_for=[self.ask.player])
        before, self._room_shown = self._room_shown, room
        return [room] if room and room != before else []

    def _end_match(self) -> list[events.Say]:
        unread = {line.id: line for seat in self._seats for line in seat.unread}
        self._seats = [_LocalSeat() for _ in self._seats]
        self._secret_on_screen = False
        return [unread[number] for number in sorted(unread)]
