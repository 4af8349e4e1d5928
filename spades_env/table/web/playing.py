"""What a page with a seat may ask during a match. The controller decides what is allowed."""

from spades_env.errors import SpadesError
from spades_env.table.events import Trick
from spades_env.table.page import Page
from spades_env.table.web.room import Command, Room
from spades_env.table.web.visitor import Later, Visitor


def seat_of(visitor: Visitor) -> int:
    if visitor.seat is None:
        raise SpadesError("you have no seat at this table")
    return visitor.seat


def _require_fresh(room: Room, stamp: str) -> None:
    if stamp != room.relay.stamp:
        raise SpadesError("the table has moved on since that was sent")


def move(room: Room, visitor: Visitor, *, action: int, stamp: str) -> None:
    _require_fresh(room, stamp)
    room.table.move(seat_of(visitor), action)
    room.play_on()


def claim(room: Room, visitor: Visitor, *, stamp: str) -> None:
    _require_fresh(room, stamp)
    room.table.claim(seat_of(visitor))
    room.play_on()


def undo(room: Room, visitor: Visitor, *, stamp: str) -> None:
    _require_fresh(room, stamp)
    room.table.undo(seat_of(visitor))
    room.start_over()


def replay(room: Room, visitor: Visitor, *, stamp: str) -> None:
    _require_fresh(room, stamp)
    room.table.replay(seat_of(visitor))
    room.start_over()


def retry(room: Room, visitor: Visitor) -> None:
    if room.relay.failure:
        room.lobby.restart_programs()
        room.play_on()


def hint(room: Room, visitor: Visitor) -> Later:
    return Later.of(room.table.hint(seat_of(visitor)))


def advice(room: Room, visitor: Visitor) -> Later:
    return Later.of(room.table.advice(seat_of(visitor)))


def chance(room: Room, visitor: Visitor) -> Later:
    return Later.of(room.table.chance(seat_of(visitor)))


def last(room: Room, visitor: Visitor) -> Trick:
    return room.table.last_trick(seat_of(visitor))


def page(room: Room, visitor: Visitor, *, name: str) -> Page:
    return room.table.page(seat_of(visitor), name)


COMMANDS: dict[str, Command] = {
    command.__name__: command
    for command in (move, claim, undo, replay, retry, hint, advice, chance, last, page)
}
