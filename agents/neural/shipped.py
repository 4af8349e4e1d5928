"""The models that come with the package, by name."""

from pathlib import Path

from spades_env import models

_FOLDER = Path(models.__file__).parent
SHIPPED = {
    "champion": _FOLDER / "champion.safetensors",
    "champion-v1": _FOLDER / "champion.safetensors",
    "rookie-1": _FOLDER / "rookie-1.safetensors",
    "rookie-2": _FOLDER / "rookie-2.safetensors",
}
