"""Turning what has just happened into events, each worded for a seat from what it can see.

A `Game` that is passed in must not change afterwards, because the wording is done later.
"""

from collections.abc import Callable

from spades_env.game import Game
from spades_env.position import HandResult
from spades_env.table import narration, pages
from spades_env.table.lessons import Lesson
from spades_env.table.narration import SceneBuilder
from spades_env.table.scene import Event, EventKind, Page, PendingEvent, Scene
from spades_env.wording import choice_words, does

BuilderFor = Callable[[int | None], SceneBuilder]
SceneFor = Callable[[int | None], Scene]

_END_TITLES = {True: "You win!", False: "They win", None: "Match over"}


def deal(builder_for: BuilderFor, game: Game) -> PendingEvent:
    def seen_by(seat: int | None) -> Event:
        builder = builder_for(seat)
        view, talk = game.view(builder.seat), narration.hand_talk(game, builder)
        return Event("deal", game.dealer, None, talk, builder.scene(view, view.hand))

    return PendingEvent("deal", seen_by)


def move(builder_for: BuilderFor, before: Game, action: int, after: Game) -> PendingEvent:
    mover = before.turn or 0
    result = after.history[-1] if len(after.history) > len(before.history) else None
    kind: EventKind = "trick" if len(before.trick) == 3 else "move"

    def seen_by(seat: int | None) -> Event:
        builder = builder_for(seat)
        view = after.view(builder.seat)
        # After a hand's last card, `after` already holds the next deal.
        position, cards = (result, []) if result else (view, view.hand)
        scene = (builder.trick_scene if kind == "trick" else builder.scene)(position, cards)
        is_unseen = before.phase == "exchange" and not builder.sees_pass_by(mover)
        talk = narration.move_talk(before.view(builder.seat), action, position, builder)
        return Event(kind, mover, None if is_unseen else choice_words(before, action), talk, scene)

    return PendingEvent(kind, seen_by)


def claim(builder_for: BuilderFor, result: HandResult, claimer: int) -> PendingEvent:
    def seen_by(seat: int | None) -> Event:
        builder = builder_for(seat)
        words = f"{does(builder.names[claimer], 'claim')} the remaining tricks."
        return Event("move", claimer, None, [words], builder.scene(result, []))

    return PendingEvent("move", seen_by)


def hand_scored(
    builder_for: BuilderFor, game: Game, lesson: Lesson | None, career_news: list[str]
) -> PendingEvent:
    """The score of the last finished hand, which may have ended the match."""
    result = game.history[-1]
    kind: EventKind = "end" if game.over else "hand"

    def seen_by(seat: int | None) -> Event:
        builder, title, ending = builder_for(seat), f"Hand {result.hand_number + 1}", []
        names = builder.names
        if lesson:
            title, ending = lesson.title, [lesson.closing(result, names)]
        elif game.over:
            has_won = None if game.winner is None or seat is None else game.winner == seat % 2
            title = _END_TITLES[has_won]
            ending = [pages.end_words(game, names)]
        page = Page.of(title, pages.hand_grid(result, names), *ending, *career_news)
        talk = [*pages.hand_words(result, names), pages.score_words(result, names)]
        scene = builder.scene(result, [])
        highlights = [] if seat is None else pages.highlights(game, seat, names)
        return Event(kind, None, None, talk, scene, page, highlights)

    return PendingEvent(kind, seen_by)


def turn(scene_for: SceneFor, mover: int | None) -> PendingEvent:
    return PendingEvent("turn", lambda seat: Event("turn", mover, None, [], scene_for(seat)))


def remark(scene_for: SceneFor, kind: EventKind, mover: int, page: Page) -> PendingEvent:
    """What the coach has to say about a move. Only the mover is shown the page."""

    def seen_by(seat: int | None) -> Event:
        return Event(kind, mover, None, [], scene_for(seat), page if seat == mover else None)

    return PendingEvent(kind, seen_by)
