"""The table as you see it, drawn from a `Scene`."""

from rich.style import Style

from spades_env.table.scene import Scene
from spades_env.table.tui.canvas import Canvas
from spades_env.table.tui.look import ALARM, CHALK, FAINT, FELT, GOLD, PAPER, SHADE, Look, pen
from spades_env.table.tui.pieces import CARD_SIZES, Dealer, narrow
from spades_env.table.wording.words import does

BIDS_ACROSS = 7

_PLATE = 13  # the width of the name plates to your left and right
_AGENT = 15
_TEN = 3  # columns that show a ten's edge and rank


def draw_felt(canvas: Canvas, scene: Scene, cursor: int | None, look: Look) -> None:
    you = scene.seat
    canvas.put(1, 0, scene.mode.capitalize(), pen(FAINT, FELT))
    if not scene.saved:
        canvas.put(1, 1, "NOT SAVED", pen(ALARM, FELT, bold=True))
    fitting = (
        size
        for size in CARD_SIZES
        if 3 * size.height + 4 <= canvas.height and 3 * size.width + 2 * _PLATE + 4 <= canvas.width
    )
    size = next(fitting, CARD_SIZES[-1])
    dealer = Dealer(canvas, look, size, scene.deck)
    spare = max(canvas.height - 3 * size.height - 3, 0)
    middle, top = canvas.width // 2, spare // 4
    hand_top = canvas.height - size.height - 1 - spare // 4
    trick_top = (top + hand_top) // 2 - size.height
    reach = min(middle - _PLATE // 2 - 1, 3 * size.width + _PLATE)
    _draw_line_plate(canvas, scene, you ^ 2, middle, top)
    for place, x in ((1, middle - reach), (3, middle + reach - 1 + canvas.width % 2)):
        _draw_side_plate(canvas, scene, (you + place) % 4, x, trick_top + size.height - 2)
    dealer.trick(scene.trick, you, middle, trick_top, scene.taker)
    if scene.choices and scene.phase == "bidding":
        _draw_bids(canvas, scene, cursor, middle, min(trick_top + size.height + 3, hand_top - 3))
    _draw_hand(dealer, scene, cursor, middle, hand_top)
    _draw_line_plate(canvas, scene, you, middle, hand_top + size.height)


def _plate(scene: Scene, seat: int) -> list[tuple[str, Style]]:
    """A seat's name, how it stands, a counter for each trick taken or still owed, and its agent."""
    one, dealing = scene.seats[seat], seat == scene.dealer and scene.phase == "bidding"
    name = (does(one.name, "deal") if dealing else one.name), pen(CHALK, SHADE, bold=True)
    if seat == (scene.turn if scene.taker is None else scene.taker):
        name = f"▶ {name[0]}", pen(SHADE, GOLD, bold=True)
    failed = one.bid == 0 and one.tricks > 0
    return [
        name,
        (one.standing, pen(ALARM if failed else GOLD, SHADE, bold=True)),
        ("●" * one.tricks + "○" * ((one.bid or 0) - one.tricks), pen(CHALK, SHADE)),
        (narrow(one.agent[-_AGENT:], _AGENT), pen(FAINT, SHADE)),
    ]


def _draw_line_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    parts = [(f" {text} ", style) for text, style in _plate(scene, seat) if text]
    x = middle - sum(len(text) for text, _ in parts) // 2
    for text, style in parts:
        x = canvas.put(x, y, text, style)


def _draw_side_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    for offset, (text, style) in enumerate(_plate(scene, seat)):
        canvas.centre(middle, y + offset, text[:_PLATE].center(_PLATE), style)


def _draw_bids(canvas: Canvas, scene: Scene, cursor: int | None, middle: int, top: int) -> None:
    names = [choice.name for choice in scene.choices]
    width = max(*map(len, names), 3) + 2
    for first in range(0, len(names), BIDS_ACROSS):
        places = range(first, min(first + BIDS_ACROSS, len(names)))
        x, y = middle - (len(places) * (width + 1) - 1) // 2, top + 2 * first // BIDS_ACROSS
        for place in places:
            action = scene.choices[place].action
            lit = action == cursor
            style = pen(SHADE, GOLD if lit else PAPER, bold=True)
            canvas.put(x, y, names[place].center(width), style, action)
            if lit:
                canvas.put(x - 1, y, "▶", pen(GOLD, FELT))
                canvas.put(x + width, y, "◀", pen(GOLD, FELT))
            x += width + 1


def _draw_hand(dealer: Dealer, scene: Scene, cursor: int | None, middle: int, y: int) -> None:
    """The chosen card stands up, and the cards that may not be played sink."""
    count, width = 13 if scene.hand is None else len(scene.hand), dealer.size.width
    room = (dealer.canvas.width - width - 2 * (count < 15)) // max(count - 1, 1)
    step = max(min(room, width // 2 + 2), 2)
    if step < _TEN <= dealer.canvas.width // max(count, 1):
        step = _TEN  # in an exchange, better that the last card runs off the edge
    x = max(middle - (step * (count - 1) + width) // 2, 0)
    for place in range(count):
        if scene.hand is None:
            dealer.back(x + place * step, y)
            continue
        held = scene.hand[place]
        lit, barred = held.action == cursor, bool(scene.choices and held.refusal)
        top = y - 1 if lit else y + 1 if barred else y
        left = x + place * step
        dealer.face(held.card, left, top, lit=lit, greyed=barred, covered=True, action=held.action)
    dealer.canvas.put(0, y + dealer.size.height, " " * dealer.canvas.width, pen(CHALK, FELT))
