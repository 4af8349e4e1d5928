"""How a config or a model's header describes a user's own torch module."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from spades_env.errors import SpadesError, quote

MODULE = "module"  # the kind of such a model, and the first word of the module's weights' names

_CLASS = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


@dataclass(frozen=True)
class OwnModule:
    name: str  # module:Class
    arguments: dict[str, Any] = field(default_factory=dict)
    all_rules: bool = False  # whether it reads the longer observation

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and _CLASS.fullmatch(self.name)):
            raise SpadesError(f"module must name a class, as my_net:Net, not {quote(self.name)}")
        if not isinstance(self.all_rules, bool):
            raise SpadesError(f"all_rules must be true or false, not {quote(self.all_rules)}")
        try:
            json.dumps({**self.arguments}, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            wanted = "a table of texts, finite numbers, flags, lists and tables"
            raise SpadesError(f"arguments must be {wanted}, not {quote(self.arguments)}") from None
