"""Drawing a table. Every mode starts from a `View`, so none can show a hidden card."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env.errors import one_of
from spades_env.render.text import as_text
from spades_env.view import View

Frame = str | NDArray[np.uint8] | None

_MODES = ("ansi", "human", "rgb_array")
RENDER_METADATA: dict[str, Any] = {"render_modes": list(_MODES), "render_fps": 2}


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, _MODES)


def render(view: View, mode: str | None) -> Frame:
    if mode == "rgb_array":
        from spades_env.render.image import as_image

        return as_image(view)
    if mode == "ansi":
        return as_text(view)
    if mode == "human":
        print(as_text(view), end="\n\n")
    else:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
    return None
