"""Drawing a table as text or as a picture. Both start from a `View`, so no hidden card shows."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env.errors import one_of
from spades_env.game import View
from spades_env.picture import draw_table, heading, latest_trick, seat_caption, side_caption

Frame = str | NDArray[np.uint8] | None

_MODES = ("ansi", "human", "rgb_array")
RENDER_METADATA: dict[str, Any] = {"render_modes": list(_MODES), "render_fps": 2}


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, _MODES)


def render(view: View, mode: str | None) -> Frame:
    if mode == "rgb_array":
        return np.array(draw_table(view, {view.seat: view.hand}))
    if mode == "ansi":
        return _as_text(view)
    if mode == "human":
        print(_as_text(view), end="\n\n")
    else:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
    return None


def _as_text(view: View) -> str:
    lines = [f"{heading(view)} ({view.rules})", side_caption(view, 0), side_caption(view, 1)]
    for seat in range(4):
        marker = ">" if seat == view.turn else " "
        dealer = " (dealer)" if seat == view.dealer else ""
        lines.append(f"{marker} player_{seat}: {seat_caption(view, seat)}{dealer}")
    if plays := latest_trick(view):
        cards = ", ".join(f"{card} by {seat}" for seat, card in plays)
        lines.append(f"{'Trick' if view.trick else 'Last trick'}: {cards}")
    for verb, moved in (("Passed", view.passed), ("Received", view.received)):
        if moved:
            lines.append(f"{verb}: {' '.join(moved)}")
    hand = "cards not yet seen" if view.hand is None else " ".join(view.hand) or "nothing"
    lines.append(f"player_{view.seat} holds {hand}")
    return "\n".join(lines)
