"""A view as an RGB picture. Seat 0 is at the bottom, and only the viewer's cards are face up."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from spades_env.render.text import heading, latest_trick, seat_caption, side_caption
from spades_env.view import View

Point = tuple[float, float]

_SIZE = (800, 608)  # multiples of 16, as video encoders like them
_CARD = (44, 62)
_FAN = 19  # how far a card in a hand sticks out from under the next
_SMOOTHING = 4  # cards are drawn this much too large, then shrunk
_HANDS: tuple[Point, ...] = ((400, 520), (170, 320), (400, 120), (630, 320))
_TRICK: tuple[Point, ...] = ((400, 390), (372, 320), (400, 250), (428, 320))
_FELT, _CHALK, _GOLD, _BACK = "#14573a", "#f2f2e8", "#ffd45e", "#2f4c8f"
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


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _draw_pip(pen: ImageDraw.ImageDraw, suit: str, corner: Point, size: float) -> None:
    def at(x: float, y: float) -> Point:
        return (corner[0] + x * size) * _SMOOTHING, (corner[1] + y * size) * _SMOOTHING

    for polygon in _POLYGONS[suit]:
        pen.polygon([at(x, y) for x, y in polygon], _INK[suit])
    for x, y, radius in _DISCS[suit]:
        pen.ellipse([at(x - radius, y - radius), at(x + radius, y + radius)], _INK[suit])


@cache
def _card(name: str | None) -> Image.Image:
    """A card's face, or for None its back."""
    width, height = (side * _SMOOTHING for side in _CARD)
    card = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(card)
    fill, edge = ("white", "#444444") if name else (_BACK, _CHALK)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 4 * _SMOOTHING, fill, edge, _SMOOTHING)
    if name:
        rank, suit = name[0], name[1]
        label = name if suit == "J" else rank.replace("T", "10")
        place, font = (10 * _SMOOTHING, 11 * _SMOOTHING), _font(14 * _SMOOTHING)
        pen.text(place, label, _INK[suit], font, anchor="mm", stroke_width=1)
        if suit != "J":
            _draw_pip(pen, suit, (4, 20), 12)
            _draw_pip(pen, suit, (20, 36), 20)
    return card.resize(_CARD, Image.Resampling.LANCZOS)


def _lay(picture: Image.Image, name: str | None, centre: Point) -> None:
    corner = round(centre[0] - _CARD[0] / 2), round(centre[1] - _CARD[1] / 2)
    picture.paste(_card(name), corner, _card(name))


def as_image(view: View) -> NDArray[np.uint8]:
    """Shape (608, 800, 3)."""
    picture = Image.new("RGB", _SIZE, _FELT)
    pen, font = ImageDraw.Draw(picture), _font(16)
    pen.text((12, 10), heading(view), _CHALK, font)
    for side in range(2):
        pen.text((_SIZE[0] - 12, 10 + 22 * side), side_caption(view, side), _CHALK, font, "ra")
    for seat, (x, y) in enumerate(_HANDS):
        shown = view.hand if seat == view.seat else None
        cards: Sequence[str | None] = shown or [None] * view.cards_held[seat]
        for place, card in enumerate(cards):
            _lay(picture, card, (x + _FAN * (place - (len(cards) - 1) / 2), y))
        colour = _GOLD if seat == view.turn else _CHALK
        name = f"player_{seat}{' (dealer)' if seat == view.dealer else ''}"
        pen.text((x, y + 44), name, colour, font, "mm")
        pen.text((x, y + 64), seat_caption(view, seat), colour, font, "mm")
    for seat, card in latest_trick(view):
        _lay(picture, card, _TRICK[seat])
    return np.array(picture)
