"""Checking configs, messages and stored files against their types.

A format is declared as a dataclass, and pydantic does the checking. This module turns pydantic's
errors into sentences that name the field, say what it may hold, and suggest the nearest name.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AllowInfNan, Strict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from spades_env.errors import SpadesError, printable, quote, unknown, whole_number

T = TypeVar("T")
JsonSchema = Mapping[str, Any]

# Use these for fields: for a bare `int`, `float` or `bool`, pydantic would convert "3" or 1.
# A range is written `Annotated[Int, Field(ge=0, le=3)]`.
Int = Annotated[int, Strict()]
Number = Annotated[float, Strict(), AllowInfNan(False)]
Bool = Annotated[bool, Strict()]

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_TYPE_NAMES = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
    "array": "a list",
    "object": "a table of keys and values",
    "null": "null",
}


class NewerFileError(SpadesError):
    """A sound file, from a later release than this one."""


def validate(kind: type[T], data: object, *, noun: str = "key", ignore_unknown: bool = False) -> T:
    """Check parsed JSON or TOML against a type, and build that type from it.

    Args:
        kind: A dataclass, or any other type that pydantic understands.
        data: The parsed input.
        noun: What an unknown key is called in an error, such as "setting".
        ignore_unknown: Whether to drop unknown keys, which are otherwise refused.

    Returns:
        An instance of `kind`.

    Raises:
        SpadesError: The first fault in `data`. An unknown key comes before any other fault,
            because a misspelling is the likeliest reason why a key is missing.
    """
    adapter = _adapter(kind)  # type: ignore[arg-type]
    try:
        return adapter.validate_python(data, extra="ignore" if ignore_unknown else "forbid")
    except ValidationError as failure:
        error = min(failure.errors(), key=lambda error: error["type"] not in _UNKNOWN_KEY)
        raise _translate(error, adapter.json_schema(), noun) from None


def split_version(fields: Mapping[str, Any], name: str, newest: int) -> tuple[int, dict[str, Any]]:
    """Check the `format` and `version` that each of our files starts with.

    Args:
        fields: The file's top-level object.
        name: The value that `format` must have.
        newest: The highest version that this release reads.

    Returns:
        The version, and the other fields.

    Raises:
        NewerFileError: The version is higher than `newest`.
        SpadesError: The file is of another format, or has no valid version.
    """
    if fields.get("format") != name:
        raise SpadesError(f'not a {name} file: it has no "format": "{name}"')
    version = whole_number("version", fields.get("version"), 1, 2**31)
    if version > newest:
        raise NewerFileError(
            f"written in format {version} by a newer spades-env: upgrade to open it"
        )
    return version, {key: fields[key] for key in fields if key not in ("format", "version")}


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _translate(error: ErrorDetails, root: JsonSchema, noun: str) -> SpadesError:
    location = error["loc"]
    if error["type"] == "value_error":  # raised by our own code, and already in our words
        return SpadesError(str(error["ctx"]["error"]))
    if error["type"] in _UNKNOWN_KEY:
        table = _members(_find(root, location[:-1])[1], root)[0]
        return unknown(noun, location[-1], table.get("properties", ()))
    if location[-1:] == ("[key]",):
        name, table = _find(root, location[:-2])
        expected = _describe(table.get("propertyNames", {}), root)
        return SpadesError(f"a key of {name} must be {expected}, not {quote(error['input'])}")
    if error["type"] == "missing" and isinstance(location[-1], int):
        location = location[:-1]  # a list that is too short is described as a whole
    elif error["type"] == "missing":
        return SpadesError(f"{_find(root, location)[0]} is missing")
    name, schema = _find(root, location)
    if "enum" in schema and isinstance(error["input"], str):
        return unknown(name, error["input"], schema["enum"])
    subject = f"{name} must be" if name else "expected"
    return SpadesError(f"{subject} {_describe(schema, root)}, not {quote(error['input'])}")


def _find(root: JsonSchema, location: Sequence[str | int]) -> tuple[str, JsonSchema]:
    """The name, such as `network.trunk[0]`, and the schema of the field at an error's location."""
    name, schema = "", _resolve(root, root)
    for step in location:
        parent, *alternatives = _members(schema, root)
        if alternatives:  # the rest of the location names a member of the union
            break
        if isinstance(step, int):
            name += f"[{step}]"
            child = parent["prefixItems"][step] if "prefixItems" in parent else parent["items"]
        else:
            name += f".{printable(step)}" if name else printable(step)
            child = parent.get("properties", {}).get(step) or _values_of(parent)
        schema = _resolve(child, root)
    return name, schema


def _members(schema: JsonSchema, root: JsonSchema) -> list[JsonSchema]:
    """The types in a union, apart from null. Any other type is a union of one."""
    members = schema.get("anyOf", [schema])
    return [_resolve(member, root) for member in members if member.get("type") != "null"]


def _values_of(table: JsonSchema) -> JsonSchema:
    """The schema of a dict's values. It is stored under the keys' pattern, if they have one."""
    if "patternProperties" in table:
        return next(iter(table["patternProperties"].values()))
    return table["additionalProperties"]


def _resolve(schema: JsonSchema, root: JsonSchema) -> JsonSchema:
    return root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _describe(schema: JsonSchema, root: JsonSchema) -> str:
    """What a schema allows, in words. A text field may describe itself."""
    schema = _resolve(schema, root)
    if "anyOf" in schema:
        return " or ".join(_describe(member, root) for member in schema["anyOf"])
    if "enum" in schema or "const" in schema:
        return "one of " + ", ".join(map(str, schema.get("enum") or [schema["const"]]))
    kind = schema.get("type", "string")  # the schema of a dict's keys has no type
    if kind == "string" and "description" in schema:
        return schema["description"]
    words = _TYPE_NAMES[kind]
    if limits := _limits(schema.get("minimum"), schema.get("maximum")):
        return f"{words} {limits}"
    if limits := _limits(schema.get("minItems"), schema.get("maxItems")):
        return f"{words} {limits} items"
    if limits := _limits(schema.get("minLength"), schema.get("maxLength")):
        return f"{words} {limits} characters"
    return words


def _limits(low: float | None, high: float | None) -> str:
    if low is None:
        return "" if high is None else f"of at most {high}"
    if high is None:
        return f"of at least {low}"
    return f"of {low}" if low == high else f"from {low} to {high}"
