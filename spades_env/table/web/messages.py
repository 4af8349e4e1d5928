"""What a page sends: `{"id": 7, "do": "move", ...}`, checked against the function that does it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

from spades_env.errors import SpadesError, quote, whole_number
from spades_env.files import json_object

_KINDS = {int: "a whole number", str: "text", bool: "true or false"}


@dataclass(frozen=True)
class Request:
    id: int
    command: str
    fields: dict[str, Any]

    @classmethod
    def parse(cls, text: str | None) -> "Request":
        if text is None:
            raise SpadesError("a message is text, not bytes")
        fields = json_object(text)
        number, command = (
            whole_number("id", fields.pop("id", None), 1, 2**53),
            fields.pop("do", None),
        )
        if not isinstance(command, str):
            raise SpadesError(f"do must name a command, not {quote(command)}")
        return cls(number, command, fields)

    def arguments_for(self, function: Callable[..., object]) -> dict[str, Any]:
        """The function's keyword-only parameters say which fields there are, and of what type."""
        parameters = signature(function).parameters.values()
        wanted = {p.name: p.annotation for p in parameters if p.kind is p.KEYWORD_ONLY}
        if set(self.fields) != set(wanted):
            raise SpadesError(f"{self.command} takes {', '.join(wanted) or 'no fields'}")
        for name, value in self.fields.items():
            if type(value) is not wanted[name]:
                raise SpadesError(f"{name} must be {_KINDS[wanted[name]]}, not {quote(value)}")
        return self.fields


def encode(message: dict[str, object]) -> str:
    """The controller's dataclasses go as objects."""
    return json.dumps(message, default=vars, separators=(",", ":"))
