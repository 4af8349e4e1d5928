"""Drawing a table as text or as a picture. Both start from a `View`, so no hidden card shows."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from spades_env.errors import one_of
from spades_env.game import View
from spades_env.position import Play

Frame = str | NDArray[np.uint8] | None
Point = tuple[float, float]

_MODES = ("ansi", "human", "rgb_array")
RENDER_METADATA: dict[str, Any] = {"render_modes": list(_MODES), "render_fps": 2}

_SIZE = (800, 608)  # multiples of 16, which video encoders prefer
_CARD = (44, 62)
_CARD_OFFSET = 19  # how far a card in a hand sticks out from under the next
_OVERSAMPLE = 4  # cards are drawn at this scale and then shrunk, to smooth their edges
_HAND_CENTRES: tuple[Point, ...] = ((400, 520), (170, 320), (400, 120), (630, 320))
_TRICK_CENTRES: tuple[Point, ...] = ((400, 390), (372, 320), (400, 250), (428, 320))
_FELT, _TEXT, _GOLD, _BACK = "#14573a", "#f2f2e8", "#ffd45e", "#2f4c8f"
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


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, _MODES)


def render(view: View, mode: str | None) -> Frame:
    if mode == "rgb_array":
        return _as_image(view)
    if mode == "ansi":
        return _as_text(view)
    if mode == "human":
        print(_as_text(view), end="\n\n")
    else:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
    return None


def _heading(view: View) -> str:
    broken = ", spades broken" if view.spades_broken else ""
    return f"Hand {view.hand_number + 1}, {view.phase}{broken}"


def _side_caption(view: View, side: int) -> str:
    won = ", won" if view.winner == side else ""
    return f"Seats {side} and {side + 2}: {view.scores[side]} points, {view.bags[side]} bags{won}"


def _seat_caption(view: View, seat: int) -> str:
    bid = view.bids[seat]
    if bid is None:
        return "no bid yet" if view.phase == "bidding" else f"took {view.tricks[seat]}"
    name = "blind nil" if view.blind[seat] else f"bid {bid or 'nil'}"
    return f"{name}, took {view.tricks[seat]}"


def _latest_trick(view: View) -> list[Play]:
    """The trick in progress or, between tricks, the one just taken."""
    return view.trick or view.plays[-4:]


def _as_text(view: View) -> str:
    lines = [f"{_heading(view)} ({view.rules})", _side_caption(view, 0), _side_caption(view, 1)]
    for seat in range(4):
        marker = ">" if seat == view.turn else " "
        dealer = " (dealer)" if seat == view.dealer else ""
        lines.append(f"{marker} player_{seat}: {_seat_caption(view, seat)}{dealer}")
    if plays := _latest_trick(view):
        cards = ", ".join(f"{card} by {seat}" for seat, card in plays)
        lines.append(f"{'Trick' if view.trick else 'Last trick'}: {cards}")
    for verb, moved in (("Passed", view.passed), ("Received", view.received)):
        if moved:
            lines.append(f"{verb}: {' '.join(moved)}")
    hand = "cards not yet seen" if view.hand is None else " ".join(view.hand) or "nothing"
    lines.append(f"player_{view.seat} holds {hand}")
    return "\n".join(lines)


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


def _as_image(view: View) -> NDArray[np.uint8]:
    """An RGB picture of shape (608, 800, 3), with seat 0 at the bottom."""
    picture = Image.new("RGB", _SIZE, _FELT)
    pen, font = ImageDraw.Draw(picture), _font(16)
    pen.text((12, 10), _heading(view), _TEXT, font)
    for side in range(2):
        pen.text((_SIZE[0] - 12, 10 + 22 * side), _side_caption(view, side), _TEXT, font, "ra")
    for seat, (x, y) in enumerate(_HAND_CENTRES):
        shown = view.hand if seat == view.seat else None
        cards: Sequence[str | None] = shown or [None] * view.cards_held[seat]
        for place, card in enumerate(cards):
            _paste_card(picture, card, (x + _CARD_OFFSET * (place - (len(cards) - 1) / 2), y))
        colour = _GOLD if seat == view.turn else _TEXT
        name = f"player_{seat}{' (dealer)' if seat == view.dealer else ''}"
        pen.text((x, y + 44), name, colour, font, "mm")
        pen.text((x, y + 64), _seat_caption(view, seat), colour, font, "mm")
    for seat, card in _latest_trick(view):
        _paste_card(picture, card, _TRICK_CENTRES[seat])
    return np.array(picture)
