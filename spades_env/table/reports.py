"""What has just happened, ready to be told to any seat from what that seat can see."""

from spades_env.game import Game
from spades_env.table.desk import Desk
from spades_env.table.events import Event, Happening, Kind
from spades_env.table.page import Page
from spades_env.table.wording import scores, talk
from spades_env.table.wording.career import aftermath
from spades_env.table.wording.words import choice_words, does


def deal(desk: Desk) -> Happening:
    game = desk.match.game.copy()

    def seen_by(seat: int) -> Event:
        stage, view = desk.stage(seat), game.view(seat)
        story = talk.story(game, seat, stage.names)
        return Event("deal", game.dealer, None, story, stage.scene(view, view.hand))

    return Happening("deal", seen_by)


def move(desk: Desk, before: Game, action: int) -> Happening:
    after, mover = desk.match.game.copy(), before.turn or 0
    result = after.history[-1] if len(after.history) > len(before.history) else None
    kind: Kind = "trick" if len(before.trick) == 3 else "move"

    def seen_by(seat: int) -> Event:
        stage, view = desk.stage(seat), after.view(seat)
        position, cards = (result, []) if result else (view, view.hand)
        scene = (stage.trick_scene if kind == "trick" else stage.scene)(position, cards)
        unseen = before.phase == "exchange" and seat % 2 != mover % 2
        words = talk.table_talk(before.view(seat), action, position, stage.names)
        return Event(kind, mover, None if unseen else choice_words(before, action), words, scene)

    return Happening(kind, seen_by)


def claim(desk: Desk, claimer: int) -> Happening:
    result = desk.match.game.history[-1]

    def seen_by(seat: int) -> Event:
        stage = desk.stage(seat)
        words = f"{does(stage.names[claimer], 'claim')} the remaining tricks."
        return Event("move", claimer, None, [words], stage.scene(result, []))

    return Happening("move", seen_by)


def hand(desk: Desk) -> Happening:
    """The hand just scored, which may have ended the match."""
    match, game = desk.match, desk.match.game.copy()
    result, career = game.history[-1], match.keeper and match.keeper.career
    counted = aftermath(match.save, career) if career else []
    kind: Kind = "end" if game.over else "hand"

    def seen_by(seat: int) -> Event:
        stage, title = desk.stage(seat), f"Hand {result.hand_number + 1}"
        names, ending = stage.names, []
        if match.lesson:
            title, ending = match.lesson.title, [match.lesson.closing(result, names)]
        elif game.over:
            title = "You win!" if game.winner == seat % 2 else "Match over"
            ending = [scores.end_words(game, names)]
        page = Page.of(title, scores.hand_grid(result, names), *ending, *counted)
        words = [*scores.hand_words(result, names), scores.score_words(result, names)]
        return Event(kind, None, None, words, stage.scene(result, []), page)

    return Happening(kind, seen_by)


def turn(desk: Desk) -> Happening:
    def seen_by(seat: int) -> Event:
        return Event("turn", desk.match.game.turn, None, [], desk.scene(seat))

    return Happening("turn", seen_by)


def remark(desk: Desk, kind: Kind, mover: int, page: Page) -> Happening:
    """What the coach has to say of a move, for its maker alone."""

    def seen_by(seat: int) -> Event:
        return Event(kind, mover, None, [], desk.scene(seat), page if seat == mover else None)

    return Happening(kind, seen_by)
