"""Upgrading the training checkpoints of earlier releases to the current format."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray


def upgrade_checkpoint(
    version: int, header: dict[str, Any], tensors: Mapping[str, NDArray[Any]]
) -> tuple[dict[str, Any], Mapping[str, NDArray[Any]]]:
    """A checkpoint's header and tensors, as the current format has them. They are not validated.

    Version 1, of release 0.1, differs in two ways. It stored no matches in progress, so its runs
    resume with new ones. It kept SOAP's first moments in the weights' own basis, and not in the
    eigenbasis. Version 2 lacks only what version 3 made optional: some settings, the seats and past
    hands of its matches, and the state of learning from records.
    """
    if version > 1:
        return header, tensors
    rotated = {}
    for key in tensors:
        if key.startswith("optimizer/") and key.endswith("/rows_basis"):
            weight = key.removesuffix("/rows_basis")
            rows, columns = tensors[key], tensors[f"{weight}/columns_basis"]
            rotated[f"{weight}/mean"] = rows.T @ tensors[f"{weight}/mean"] @ columns
    return header | {"ranks": 0, "snapshot": False}, {**tensors, **rotated}
