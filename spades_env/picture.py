"""A table as a picture, and its captions. It shows only the hands that it is given."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from spades_env.position import Play, Position

Point = tuple[float, float]
OpenHands = Mapping[int, Sequence[str] | None]  # by seat; any other hand is drawn face down

_SIZE = (800, 608)  # multiples of 16, which video encoders prefer
_CARD = (44, 62)
_CARD_OFFSET = 19  # how far a card in a hand sticks out from under the next
_OVERSAMPLE = 4  # cards are drawn at this scale and then shrunk, to smooth their edges
_HAND_CENTRES: tuple[Point, ...] = ((400, 520), (170, 320), (400, 120), (630, 320))
_TRICK_CENTRES: tuple[Point, ...] = ((400, 390), (372, 320), (400, 250), (428, 320))
_FELT, _TEXT, _GOLD, _BACK = "#14573a", "#f2f2e8", "#ffd45e", "#2f4c8f"
_FAINT = "#b5d6c3"
_INK = {"C": "#17703a", "D": "#1d5fc4", "H": "#c62828", "S": "#151515", "J": "#7b2fa3"}

# Each suit in a unit square, as polygons and (x, y, radius) discs: Pillow's own font has no pips.
_STEM = ((0.5, 0.5), (0.68, 1), (0.32, 1))
_POLYGONS: dict[str, tuple[tuple[Point, ...], ...]] = {
    "C": (_STEM,),
    "D": (((0.5, 0), (0.9, 0.5), (0.5, 1), (0.1, 0.5)),),
    "H": (((0.06, 0.46), (0.5, 0.3), (0.94, 0.46), (0.5, 1)),),
    "S": (((0.5, 0), (0.92, 0.45), (0.5, 0.62), (0.08, 0.45)), _STEM),
}
_DISCS = {
    "C": ((0.5, 0.24, 0.23), (0.25, 0.6, 0.23), (0.75, 0.6, 0.23), (0.5, 0.5, 0.12)),
    "D": (),
    "H": ((0.26, 0.3, 0.26), (0.74, 0.3, 0.26)),
    "S": ((0.26, 0.6, 0.23), (0.74, 0.6, 0.23)),
}


def heading(position: Position) -> str:
    broken = ", spades broken" if position.spades_broken else ""
    return f"Hand {position.hand_number + 1}, {position.phase}{broken}"


def side_caption(position: Position, side: int) -> str:
    won = ", won" if position.winner == side else ""
    score, bags = position.scores[side], position.bags[side]
    return f"Seats {side} and {side + 2}: {score} points, {bags} bags{won}"


def seat_caption(position: Position, seat: int) -> str:
    bid = position.bids[seat]
    if bid is None:
        return "no bid yet" if position.phase == "bidding" else f"took {position.tricks[seat]}"
    name = "blind nil" if position.blind[seat] else f"bid {bid or 'nil'}"
    return f"{name}, took {position.tricks[seat]}"


def latest_trick(position: Position) -> list[Play]:
    """The trick in progress or, between tricks, the one just taken."""
    return position.trick or position.plays[-4:]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _draw_pip(pen: ImageDraw.ImageDraw, suit: str, corner: Point, size: float) -> None:
    def at(x: float, y: float) -> Point:
        return (corner[0] + x * size) * _OVERSAMPLE, (corner[1] + y * size) * _OVERSAMPLE

    for polygon in _POLYGONS[suit]:
        pen.polygon([at(x, y) for x, y in polygon], _INK[suit])
    for x, y, radius in _DISCS[suit]:
        pen.ellipse([at(x - radius, y - radius), at(x + radius, y + radius)], _INK[suit])


@cache
def _card_image(name: str | None) -> Image.Image:
    """The front of a card, or its back for None."""
    width, height = (side * _OVERSAMPLE for side in _CARD)
    card = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(card)
    fill, edge = ("white", "#444444") if name else (_BACK, _TEXT)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 4 * _OVERSAMPLE, fill, edge, _OVERSAMPLE)
    if name:
        rank, suit = name[0], name[1]
        label = name if suit == "J" else rank.replace("T", "10")
        place, font = (10 * _OVERSAMPLE, 11 * _OVERSAMPLE), _font(14 * _OVERSAMPLE)
        pen.text(place, label, _INK[suit], font, anchor="mm", stroke_width=1)
        if suit != "J":
            _draw_pip(pen, suit, (4, 20), 12)
            _draw_pip(pen, suit, (20, 36), 20)
    return card.resize(_CARD, Image.Resampling.LANCZOS)


def _paste_card(picture: Image.Image, name: str | None, centre: Point) -> None:
    corner = round(centre[0] - _CARD[0] / 2), round(centre[1] - _CARD[1] / 2)
    picture.paste(_card_image(name), corner, _card_image(name))


def draw_table(position: Position, hands: OpenHands) -> Image.Image:
    """An RGB picture of 800 by 608 pixels, with seat 0 at the bottom."""
    picture = Image.new("RGB", _SIZE, _FELT)
    pen, font = ImageDraw.Draw(picture), _font(16)
    pen.text((12, 10), heading(position), _TEXT, font)
    for side in range(2):
        pen.text((_SIZE[0] - 12, 10 + 22 * side), side_caption(position, side), _TEXT, font, "ra")
    for seat, (x, y) in enumerate(_HAND_CENTRES):
        cards: Sequence[str | None] = hands.get(seat) or [None] * position.cards_held[seat]
        for place, card in enumerate(cards):
            _paste_card(picture, card, (x + _CARD_OFFSET * (place - (len(cards) - 1) / 2), y))
        colour = _GOLD if seat == position.turn else _TEXT
        name = f"player_{seat}{' (dealer)' if seat == position.dealer else ''}"
        pen.text((x, y + 44), name, colour, font, "mm")
        pen.text((x, y + 64), seat_caption(position, seat), colour, font, "mm")
    for seat, card in latest_trick(position):
        _paste_card(picture, card, _TRICK_CENTRES[seat])
    return picture


def notebook_png(position: Position, hands: OpenHands) -> bytes:
    """The picture as a PNG file, with the rules, and a label on a trick that is over."""
    picture = draw_table(position, hands)
    pen, font = ImageDraw.Draw(picture), _font(14)
    pen.text((12, 34), textwrap.fill(str(position.rules).replace(",", ", "), 32), _FAINT, font)
    if position.plays and not position.trick:
        pen.text((436, 380), "last trick", _FAINT, font, "lm")
    file = BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
