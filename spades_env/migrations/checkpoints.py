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
    eigenbasis. Releases 0.1 and 0.2 also accepted rules that give a field twice.
    """
    match header:
        case {"config": {"rules": dict(shares)} as config}:
            header = header | {"config": config | {"rules": _upgraded_rules(shares)}}
    if version > 1:
        return header, tensors
    rotated = {}
    for key in tensors:
        if key.startswith("optimizer/") and key.endswith("/rows_basis"):
            weight = key.removesuffix("/rows_basis")
            rows, columns = tensors[key], tensors[f"{weight}/columns_basis"]
            rotated[f"{weight}/mean"] = rows.T @ tensors[f"{weight}/mean"] @ columns
    return header | {"ranks": 0, "snapshot": False}, {**tensors, **rotated}


def _upgraded_rules(shares: dict[str, Any]) -> dict[str, Any]:
    upgraded: dict[str, Any] = {}
    for spelling, share in shares.items():
        name = _without_repeats(spelling)
        upgraded[name] = upgraded[name] + share if name in upgraded else share
    return upgraded


def _without_repeats(spelling: str) -> str:
    """Keep only the last value of each field, which is the one that held up to release 0.2."""
    parts = spelling.split(",")
    fields = [part.partition("=")[0].strip().lower().replace("-", "_") for part in parts]
    last = {field: index for index, field in enumerate(fields)}
    return ",".join(
        part for index, part in enumerate(parts) if "=" not in part or last[fields[index]] == index
    )
