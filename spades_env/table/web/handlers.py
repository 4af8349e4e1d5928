"""The requests that both kinds of room answer: playing, reviewing, and the options.

A handler's name is its request's `do`, and its keyword-only parameters are the request's fields.
The session decides what is allowed.
"""

from dataclasses import replace
from functools import partial

from spades_env.errors import SpadesError, one_of, whole_number
from spades_env.table.options import OptionGroup, OptionRow, Preferences, option_groups
from spades_env.table.reviewing import Frame, ReviewPresenter
from spades_env.table.scene import Page, Trick
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.room import Handler, Room
from spades_env.validation import Int

_CARD_STYLES = ["two-colour", "four-colour"]  # the others are for a terminal
_GUESTS_OPTIONS = ("cards", "pace")  # these change only the guest's own page


def by_name(*handlers: Handler) -> dict[str, Handler]:
    return {handler.__name__: handler for handler in handlers}


# Playing


def _seat_to_change(room: Room, client: Client, state_id: str) -> int:
    if state_id != room.state_id:
        raise SpadesError("the table has moved on since that was sent")
    return client.require_seat()


def move(room: Room, client: Client, *, action: Int, state_id: str) -> None:
    room.session.move(_seat_to_change(room, client, state_id), action)
    room.play_on()


def claim(room: Room, client: Client, *, state_id: str) -> None:
    room.session.claim(_seat_to_change(room, client, state_id))
    room.play_on()


def undo(room: Room, client: Client, *, state_id: str) -> None:
    room.session.undo(_seat_to_change(room, client, state_id))
    room.start_over()


def replay(room: Room, client: Client, *, state_id: str) -> None:
    room.session.replay(_seat_to_change(room, client, state_id))
    room.start_over()


def retry(room: Room, client: Client) -> None:
    """Ask an agent that has failed for its move again."""
    if room.failure:
        room.lobby.agents.stop_programs()
        room.play_on()


def hint(room: Room, client: Client) -> SlowReply:
    return SlowReply.of(room.session.hint(client.require_seat()))


def advice(room: Room, client: Client) -> SlowReply:
    return SlowReply.of(room.session.advice(client.require_seat()))


def chance(room: Room, client: Client) -> SlowReply:
    return SlowReply.of(room.session.chance(client.require_seat()))


def last(room: Room, client: Client) -> Trick:
    return room.session.last_trick(client.require_seat())


def page(room: Room, client: Client, *, name: str) -> Page:
    return room.session.page(client.require_seat(), name)


# Reviewing. A review holds only finished hands, so none of these can show a hidden card.


def _open_review(client: Client, judged_seat: int | None = None) -> ReviewPresenter:
    if client.review is None:
        raise SpadesError("no review is open")
    if judged_seat is not None:
        client.review.seats = [whole_number("the seat", judged_seat, 0, 3)]
    return client.review


def _findings(review: ReviewPresenter, hands: list[int]) -> dict[str, object]:
    return {"marks": review.marks(hands), "summary": review.summary(hands)}


def review(room: Room, client: Client) -> dict[str, object]:
    seat = client.require_seat()
    opened = client.review = room.session.review(seat)
    side = room.session.scene(seat).sides[seat % 2].name
    return {"hands": opened.hands, "seat": seat, "names": opened.names, "side": side}


def frames(room: Room, client: Client, *, hand: Int, seat: Int) -> list[Frame]:
    return _open_review(client, seat).frames(hand)


def judge(room: Room, client: Client, *, hand: Int, seat: Int) -> SlowReply:
    opened = _open_review(client, seat)
    return client.long_job(
        opened.judge([hand]), lambda: {"frames": opened.frames(hand), **_findings(opened, [hand])}
    )


def judge_all(room: Room, client: Client, *, seat: Int) -> SlowReply:
    opened = _open_review(client, seat)
    hands = list(range(opened.hands))
    return client.long_job(opened.judge(hands), partial(_findings, opened, hands))


def chances(room: Room, client: Client) -> SlowReply:
    return SlowReply.of(_open_review(client).chances)


def why(room: Room, client: Client, *, hand: Int, place: Int) -> SlowReply:
    return SlowReply.of(partial(_open_review(client).why, hand, place))


def compare(room: Room, client: Client, *, hand: Int) -> SlowReply:
    review = _open_review(client)
    if review.builder.hidden:
        raise SpadesError("a hand cannot be played again while the agents are hidden")
    return SlowReply.of(partial(review.comparison, hand))


def cancel(room: Room, client: Client) -> None:
    client.cancel_long_job()


# Options. A page can choose only among the values that it is offered, so it cannot name a file.


def _offered(option: OptionRow) -> OptionRow:
    if option.key == "cards":
        words = "Four colours make the suits easier to tell."
        return replace(option, values=_CARD_STYLES, help=words)
    return replace(option, values=list(dict.fromkeys([*option.values, option.value])))


def _offered_groups(preferences: Preferences) -> list[OptionGroup]:
    groups = option_groups(preferences)
    return [OptionGroup(group.title, list(map(_offered, group.options))) for group in groups]


def options(room: Room, client: Client) -> list[OptionGroup]:
    if client.is_host:
        return _offered_groups(room.lobby.preferences)
    defaults = [option for group in _offered_groups(Preferences()) for option in group.options]
    return [OptionGroup("Table", [option for option in defaults if option.key in _GUESTS_OPTIONS])]


def set_option(room: Room, client: Client, *, key: str, value: str) -> None:
    groups = _offered_groups(room.lobby.preferences)
    offered = {option.key: option.values for group in groups for option in group.options}
    values = offered[one_of("option", key, offered)]
    if key in room.profile.flags:
        values = [*values, room.profile.flags[key]]
    room.lobby.set_option(key, one_of(f"value for {key}", value, values))
    room.update_pages()


_PLAYING = by_name(move, claim, undo, replay, retry, hint, advice, chance, last, page)
_REVIEWING = by_name(review, frames, judge, judge_all, chances, why, compare, cancel)
FOR_EVERYONE = _PLAYING | _REVIEWING | by_name(options)
FOR_THE_HOST = FOR_EVERYONE | by_name(set_option)
