"""What a page may ask about finished hands. A `Study` holds no other kind."""

from functools import partial

from spades_env.errors import SpadesError, whole_number
from spades_env.table.study import Frame, Study
from spades_env.table.web.playing import seat_of
from spades_env.table.web.room import Command, Room
from spades_env.table.web.visitor import Later, Visitor


def _study(visitor: Visitor, judged: int | None = None) -> Study:
    if visitor.study is None:
        raise SpadesError("no review is open")
    if judged is not None:
        visitor.study.seats = [whole_number("the seat", judged, 0, 3)]
    return visitor.study


def review(room: Room, visitor: Visitor) -> dict[str, object]:
    seat = seat_of(visitor)
    study = visitor.study = room.table.study(seat)
    side = room.table.scene(seat).sides[seat % 2].name
    return {"hands": study.hands, "seat": seat, "names": study.names, "side": side}


def frames(room: Room, visitor: Visitor, *, hand: int, seat: int) -> list[Frame]:
    return _study(visitor, seat).frames(hand)


def judge(room: Room, visitor: Visitor, *, hand: int, seat: int) -> Later:
    study = _study(visitor, seat)
    return visitor.errand(
        study.judge([hand]), lambda: {"frames": study.frames(hand), **_findings(study, [hand])}
    )


def judge_all(room: Room, visitor: Visitor, *, seat: int) -> Later:
    study = _study(visitor, seat)
    hands = list(range(study.hands))
    return visitor.errand(study.judge(hands), partial(_findings, study, hands))


def _findings(study: Study, hands: list[int]) -> dict[str, object]:
    return {"marks": study.marks(hands), "summary": study.summary(hands)}


def chances(room: Room, visitor: Visitor) -> Later:
    return Later.of(_study(visitor).chances)


def why(room: Room, visitor: Visitor, *, hand: int, place: int) -> Later:
    return Later.of(partial(_study(visitor).why, hand, place))


def compare(room: Room, visitor: Visitor, *, hand: int) -> Later:
    return Later.of(partial(_study(visitor).comparison, hand))


def rest(room: Room, visitor: Visitor) -> None:
    visitor.stop_errand()


COMMANDS: dict[str, Command] = {
    command.__name__: command
    for command in (review, frames, judge, judge_all, chances, why, compare, rest)
}
