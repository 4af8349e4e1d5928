"""The table of a review, with all four hands face up."""

from rich.style import Style

from spades_env.cards import CARD_NAMES, SUITS
from spades_env.table.scene import Play
from spades_env.table.study import Frame
from spades_env.table.tui.canvas import Canvas
from spades_env.table.tui.look import CHALK, FAINT, FELT, GOLD, PAPER, SHADE, Look, pen, rank_of
from spades_env.table.tui.pieces import CARD_SIZES, Dealer, narrow
from spades_env.table.wording.words import HELD_ORDER

_HAND_WIDTH = 16
_CHOSEN = Style(bgcolor=GOLD, underline=True)


def draw_open_hands(canvas: Canvas, frame: Frame, look: Look) -> None:
    scene = frame.scene
    fitting = (
        size
        for size in CARD_SIZES
        if 2 * size.height + 10 <= canvas.height
        and 3 * size.width + 2 * _HAND_WIDTH + 2 <= canvas.width
    )
    size, middle, centre = next(fitting, CARD_SIZES[-1]), canvas.width // 2, canvas.height // 2
    reach = min(middle, 2 * size.width + _HAND_WIDTH + 2)
    rise = min(centre, size.height + 6)
    column = middle - _HAND_WIDTH // 2
    corners = (
        (column, centre + rise - 5),
        (middle - reach, centre - 3),
        (column, centre - rise),
        (middle + reach - _HAND_WIDTH, centre - 3),
    )
    if scene.phase == "playing":
        trick = [*scene.trick, Play(frame.seat, CARD_NAMES[frame.action])]
        dealer = Dealer(canvas, look, size, scene.deck)
        dealer.trick(trick, scene.seat, middle, centre - size.height, frame.seat)
    canvas.put(1, 0, scene.title, pen(FAINT, FELT))
    for place, (x, y) in enumerate(corners):
        _draw_hand(canvas, frame, look, (scene.seat + place) % 4, x, y)


def _draw_hand(canvas: Canvas, frame: Frame, look: Look, seat: int, x: int, y: int) -> None:
    one, moving = frame.scene.seats[seat], seat == frame.seat
    room = _HAND_WIDTH - len(one.standing) - 1
    plate = pen(SHADE, GOLD, bold=True) if moving else pen(CHALK, SHADE, bold=True)
    canvas.put(x, y, f"{narrow('▶' * moving + one.name, room):<{room}} {one.standing}", plate)
    for row, suit in enumerate(HELD_ORDER, y + 1):
        cards = [held for held in frame.hands[seat] if held.suit == suit]
        ink = pen(look.ink(SUITS[suit]), PAPER, bold=True)
        canvas.put(x, row, f"{look.pip(SUITS[suit]):<{_HAND_WIDTH}}", ink)
        # A deuce of diamonds among the trumps keeps its own pip.
        names = [rank_of(c.card) + look.pip("D") * (c.card == "2D" and suit == 3) for c in cards]
        gap, column = int(len(" ".join(names)) <= _HAND_WIDTH - 2), x + 2
        for held, label in zip(cards, names, strict=True):
            style = ink + _CHOSEN if moving and held.action == frame.action else ink
            column = canvas.put(column, row, label, style) + gap
