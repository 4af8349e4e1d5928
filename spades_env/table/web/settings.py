"""The options as a page sees them. It can choose only among those that it is offered."""

from dataclasses import replace

from spades_env.errors import one_of
from spades_env.table.options import Group, Option, option_groups
from spades_env.table.seats import LEVELS
from spades_env.table.storage.settings import SAME, Preferences
from spades_env.table.web.room import Room
from spades_env.table.web.visitor import Visitor

_LOOKS = ["two-colour", "four-colour"]  # the others are for a terminal
_DISPLAY = ("cards", "pace")


def agents_offered(room: Room) -> list[str]:
    """The levels, and the players that the command line or the host's options name."""
    named = [room.lobby.preferences.opponents, room.lobby.preferences.partner]
    return [name for name in dict.fromkeys([*LEVELS, *named]) if name != SAME]


def _for_browser(option: Option) -> Option:
    if option.key == "cards":
        return replace(option, values=_LOOKS, help="Four colours make the suits easier to tell.")
    return replace(option, values=list(dict.fromkeys([*option.values, option.value])))


def _groups(preferences: Preferences) -> list[Group]:
    groups = option_groups(preferences)
    return [Group(group.title, list(map(_for_browser, group.options))) for group in groups]


def options(room: Room, visitor: Visitor) -> list[Group]:
    if visitor.is_host:
        return _groups(room.lobby.preferences)
    usual = [option for group in _groups(Preferences()) for option in group.options]
    return [Group("Table", [option for option in usual if option.key in _DISPLAY])]


def set_option(room: Room, visitor: Visitor, *, key: str, value: str) -> None:
    offered = {o.key: o.values for group in _groups(room.lobby.preferences) for o in group.options}
    values = offered[one_of("option", key, offered)]
    if key in room.lobby.flags:
        values = [*values, room.lobby.flags[key]]
    room.lobby.set(key, one_of(f"value for {key}", value, values))
    room.company_changed()
