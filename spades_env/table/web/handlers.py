"""The requests that both kinds of room answer: playing, reviewing, and the options.

A handler's name is its request's `do`, and its keyword-only parameters are the request's fields.
The session decides what is allowed.
"""

from functools import partial
from typing import Literal

from spades_env.errors import SpadesError, one_of, whole_number
from spades_env.table.options import (
    DISPLAY_OPTIONS,
    OptionGroup,
    OptionRow,
    Preferences,
    option_groups,
)
from spades_env.table.profile import Profile
from spades_env.table.reviewing import Frame, ReviewPresenter
from spades_env.table.scene import Page, Trick
from spades_env.table.session import Session
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.room import Handler, Room
from spades_env.validation import Int


def by_name(*handlers: Handler) -> dict[str, Handler]:
    return {handler.__name__: handler for handler in handlers}


# Playing


def _seat_to_change(room: Room, client: Client, state_id: str) -> int:
    if state_id != room.state_id:
        raise SpadesError("the table has moved on since that was sent")
    return client.require_seat()


def move(room: Room, client: Client, *, action: Int, state_id: str) -> None:
    seat = _seat_to_change(room, client, state_id)
    room.session.move(seat, action, may_ask_coach=client.quota.has_coach_time)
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


def warning(room: Room, client: Client, *, command: Literal["undo", "replay"]) -> str:
    return room.session.warning(client.require_seat(), command)


def retry(room: Room, client: Client) -> None:
    """Ask an agent that has failed for its move again."""
    if room.failure:
        room.lobby.agents.stop_programs()
        room.play_on()


def hint(room: Room, client: Client) -> SlowReply:
    return client.advice_on_move(room.session.hint(client.require_seat()))


def comment(room: Room, client: Client) -> SlowReply:
    return client.advice_on_move(room.session.comment(client.require_seat()))


def chance(room: Room, client: Client) -> SlowReply:
    return SlowReply.advice(room.session.chance(client.require_seat()))


def last(room: Room, client: Client) -> Trick:
    return room.session.last_trick(client.seat)


def rules(room: Room, client: Client) -> Page:
    return room.session.page(client.seat, "rules")


def scorecard(room: Room, client: Client, *, hands: Int, match: str = "") -> Page:
    return room.session_of(match).page(client.seat, "scorecard", max(hands, 0))


# Reviewing. A match's review holds only finished hands, so none of these can show a hidden card.


def open_review(client: Client, judged_seat: int | None = None) -> ReviewPresenter:
    if client.review is None:
        raise SpadesError("no review is open")
    if judged_seat is not None:
        client.review.choose_seat(whole_number("the seat", judged_seat, 0, 3))
    return client.review


def _findings(review: ReviewPresenter, hands: list[int]) -> dict[str, object]:
    return {"marks": review.marks(hands), "summary": review.summary(hands)}


def begin_review(session: Session, client: Client, seat: int) -> dict[str, object]:
    opened = client.review = session.review(seat)
    return {"hands": opened.hands, "seat": seat, "names": opened.names}


def review(room: Room, client: Client, *, match: str = "") -> dict[str, object]:
    return begin_review(room.session_of(match), client, client.require_seat())


def frames(room: Room, client: Client, *, hand: Int, seat: Int) -> list[Frame]:
    return open_review(client, seat).frames(hand)


def judge(room: Room, client: Client, *, hand: Int, seat: Int) -> SlowReply:
    opened = open_review(client, seat)
    return client.long_job(
        opened.judge([hand]), lambda: {"frames": opened.frames(hand), **_findings(opened, [hand])}
    )


def judge_all(room: Room, client: Client, *, seat: Int) -> SlowReply:
    opened = open_review(client, seat)
    hands = list(range(opened.hands))
    return client.long_job(opened.judge(hands), partial(_findings, opened, hands))


def chances(room: Room, client: Client, *, seat: Int | None = None) -> SlowReply:
    return SlowReply.review(partial(open_review(client).chances, seat))


def why(room: Room, client: Client, *, hand: Int, place: Int) -> SlowReply:
    return SlowReply.review(partial(open_review(client).why, hand, place))


def compare(room: Room, client: Client, *, hand: Int) -> SlowReply:
    review = open_review(client)
    if review.builder.hidden:
        raise SpadesError("a hand cannot be played again while the agents are hidden")
    return SlowReply.review(partial(review.comparison, hand))


def cancel(room: Room, client: Client) -> None:
    client.cancel_long_job()


# Options. A page can choose only among the values that it is offered, so it cannot name a file.


def _option_groups(profile: Profile) -> list[OptionGroup]:
    return option_groups(profile.preferences, "web", profile.agents.offered)


def offered_options(profile: Profile) -> dict[str, OptionRow]:
    return {option.key: option for group in _option_groups(profile) for option in group.options}


def options(room: Room, client: Client) -> list[OptionGroup]:
    """At somebody else's table, only those that change the page."""
    if room.is_owner(client):
        return _option_groups(room.profile)
    groups = option_groups(client.profile.preferences if client.profile else Preferences(), "web")
    rows = [row for group in groups for row in group.options if row.key in DISPLAY_OPTIONS]
    return [OptionGroup("Table", rows)]


def set_option(room: Room, client: Client, *, key: str, value: str) -> None:
    """Whoever's table this is, the option is the sender's own."""
    profile = client.require_profile()
    offered = offered_options(profile)
    values = [each.value for each in offered[one_of("option", key, offered)].values]
    if key in profile.flags:
        values.append(profile.flags[key])
    if not room.is_owner(client):
        one_of("option at somebody else's table", key, DISPLAY_OPTIONS)
    profile.set_option(key, one_of(f"value for {key}", value, values), room.lobby.agents)
    room.update_pages()
    if key == "help" and room.is_playing:  # so that it holds for the move that is being asked for
        room.play_on()


_PLAYING = by_name(
    move, claim, undo, replay, warning, retry, hint, comment, chance, last, rules, scorecard
)
IN_A_REVIEW = by_name(frames, judge, judge_all, chances, why, compare, cancel)
FOR_EVERYONE = _PLAYING | IN_A_REVIEW | by_name(review, options, set_option)
