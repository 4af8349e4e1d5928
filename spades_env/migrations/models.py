"""Upgrades for the headers of model files that earlier releases wrote."""

from typing import Any


def upgrade_model_header(header: dict[str, Any]) -> dict[str, Any]:
    """A model's description in the newest format, given one in any format.

    Format 1 held only the built-in network, and its first files did not name their kind.
    """
    return {"kind": "perceptron"} | header
