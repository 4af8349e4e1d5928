"""The table as you see it. It is drawn from a `Scene`, which holds no card that you cannot see."""

from dataclasses import dataclass

from rich.style import Style

from spades_env.cards import parse_card
from spades_env.table import narration
from spades_env.table.seats import SEATS, YOU, short_name
from spades_env.table.tui.canvas import Canvas
from spades_env.table.tui.look import ALARM, CHALK, FAINT, FELT, GOLD, PAPER, SHADE, Look, pen
from spades_env.table.tui.pieces import CARD_SIZES, Dealer
from spades_env.view import Play, Position

BIDS_ACROSS = 7

_PLATE = 13  # the width of West's and East's name plates


@dataclass(frozen=True)
class Scene:
    position: Position
    players: tuple[str, ...]
    hand: list[str] | None  # None: not yet looked at
    trick: list[Play]
    taker: int | None = None  # of a finished trick that is still on the table
    choices: tuple[int, ...] = ()  # empty unless the table is waiting for you
    cursor: int | None = None


def draw_felt(canvas: Canvas, scene: Scene, look: Look, title: str) -> None:
    canvas.put(1, 0, title, pen(FAINT, FELT))
    fitting = (
        size
        for size in CARD_SIZES
        if 3 * size.height + 4 <= canvas.height and 3 * size.width + 2 * _PLATE + 4 <= canvas.width
    )
    size = next(fitting, CARD_SIZES[-1])
    dealer = Dealer(canvas, look, size, scene.position.rules.deck)
    spare = max(canvas.height - 3 * size.height - 3, 0)
    middle, top = canvas.width // 2, spare // 4
    hand_top = canvas.height - size.height - 1 - spare // 4
    trick_top = (top + hand_top) // 2 - size.height
    reach = min(middle - _PLATE // 2 - 1, 3 * size.width + _PLATE)
    _draw_line_plate(canvas, scene, 2, middle, top)
    for seat, x in ((1, middle - reach), (3, middle + reach - 1 + canvas.width % 2)):
        _draw_side_plate(canvas, scene, seat, x, trick_top + size.height - 2)
    dealer.trick(scene.trick, middle, trick_top, scene.taker)
    if scene.choices and scene.position.phase == "bidding":
        _draw_bids(canvas, scene, middle, min(trick_top + size.height + 3, hand_top - 3))
    _draw_hand(dealer, scene, middle, hand_top)
    _draw_line_plate(canvas, scene, YOU, middle, hand_top + size.height)


def _name(scene: Scene, seat: int) -> tuple[str, Style]:
    moving = seat == (scene.position.turn if scene.taker is None else scene.taker)
    dealing = " deals" if seat == scene.position.dealer and not scene.position.plays else ""
    name = SEATS[seat] + (dealing[:-1] if seat == YOU else dealing)
    if moving:
        return f"▶ {name}", pen(SHADE, GOLD, bold=True)
    return name, pen(CHALK, SHADE, bold=True)


def _standing(position: Position, seat: int) -> tuple[str, Style]:
    failed = position.bids[seat] == 0 and position.tricks[seat] > 0
    return narration.seat_standing(position, seat), pen(ALARM if failed else GOLD, SHADE, bold=True)


def _counters(position: Position, seat: int) -> str:
    """A counter for each trick taken, and a ring for each that is still owed."""
    taken = position.tricks[seat]
    return "●" * taken + "○" * ((position.bids[seat] or 0) - taken)


def _player(scene: Scene, seat: int, width: int) -> str:
    return short_name(scene.players[seat], width).encode("ascii", "replace").decode()


def _draw_line_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    parts = [_name(scene, seat), _standing(scene.position, seat)]
    parts.append((_counters(scene.position, seat), pen(CHALK, SHADE)))
    if seat != YOU:
        parts.append((_player(scene, seat, 15), pen(FAINT, SHADE)))
    parts = [(f" {text} ", style) for text, style in parts if text]
    x = middle - sum(len(text) for text, _ in parts) // 2
    for text, style in parts:
        x = canvas.put(x, y, text, style)


def _draw_side_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    rows = [_name(scene, seat), _standing(scene.position, seat)]
    rows.append((_counters(scene.position, seat), pen(CHALK, SHADE)))
    rows.append((_player(scene, seat, 15)[:_PLATE], pen(FAINT, SHADE)))
    for offset, (text, style) in enumerate(rows):
        canvas.centre(middle, y + offset, text.center(_PLATE), style)


def _draw_bids(canvas: Canvas, scene: Scene, middle: int, top: int) -> None:
    names = [narration.choice_words(scene.position, action) for action in scene.choices]
    width = max(*map(len, names), 3) + 2
    for first in range(0, len(names), BIDS_ACROSS):
        places = range(first, min(first + BIDS_ACROSS, len(names)))
        x, y = middle - (len(places) * (width + 1) - 1) // 2, top + 2 * first // BIDS_ACROSS
        for place in places:
            action = scene.choices[place]
            lit = action == scene.cursor
            style = pen(SHADE, GOLD if lit else PAPER, bold=True)
            canvas.put(x, y, names[place].center(width), style, action)
            if lit:
                canvas.put(x - 1, y, "▶", pen(GOLD, FELT))
                canvas.put(x + width, y, "◀", pen(GOLD, FELT))
            x += width + 1


def _draw_hand(dealer: Dealer, scene: Scene, middle: int, y: int) -> None:
    """The chosen card stands up, and the cards that may not be played sink."""
    suits = narration.by_suit(scene.hand or [], dealer.deck).values()
    cards = [card for suit in suits for card in suit]
    count, width = 13 if scene.hand is None else len(cards), dealer.size.width
    room = (dealer.canvas.width - width - 2 * (count < 15)) // max(count - 1, 1)
    step = max(min(room, width // 2 + 2), 2)
    x = middle - (step * (count - 1) + width) // 2
    choosing = bool(scene.choices) and scene.position.phase != "bidding"
    for place in range(count):
        if scene.hand is None:
            dealer.back(x + place * step, y)
            continue
        action = parse_card(cards[place])
        lit, barred = action == scene.cursor, choosing and action not in scene.choices
        top = y - 1 if lit else y + 1 if barred else y
        left = x + place * step
        dealer.face(cards[place], left, top, lit=lit, greyed=barred, covered=True, action=action)
    dealer.canvas.put(0, y + dealer.size.height, " " * dealer.canvas.width, pen(CHALK, FELT))
