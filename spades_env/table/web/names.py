"""The names that people choose, in any script, for a seat or for the daily board."""

import unicodedata
from collections.abc import Iterable

import regex

from spades_env.errors import SpadesError, quote
from spades_env.wording import YOU

LONGEST_NAME = 16  # in letters as a reader counts them, so a family of emoji is one
_MOST_CODE_POINTS = 64

# Invisible characters that spelling needs: the joiners, variation selectors, and the tags in flags.
_NEEDED = r"\u200c\u200d\p{Variation_Selector}\U000e0020-\U000e007f"
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
_BLANK = regex.compile(r"[\u115f\u1160\u2800\u3164\uffa0]")  # letters that are drawn as a space
_NEEDLESS = regex.compile(rf"[{_INVISIBLE}--[{_NEEDED}]]", regex.V1)  # as pasted text may hold
# Controls, private or unassigned characters, reversed text, and marks piled high on one letter.
_UNFIT = regex.compile(r"[\p{Cc}\p{Cs}\p{Co}\u202d\u202e]|(?!\p{ExtPict})\p{Cn}|\p{M}{5}")


def checked_name(typed: str, taken: Iterable[str] = ()) -> str:
    """The name, tidied. Raises `SpadesError` if it is unfit, or looks like one that is `taken`."""
    words = " ".join(_BLANK.sub(" ", typed).split())
    name = unicodedata.normalize("NFC", " ".join(_NEEDLESS.sub("", words).split()))
    if _UNFIT.search(words):
        raise SpadesError("a name may hold only printable characters")
    if not regex.search(r"[\p{L}\p{N}\p{P}\p{S}\p{ExtPict}]", name):
        raise SpadesError("type your name first")
    if len(name) > _MOST_CODE_POINTS or len(regex.findall(r"\X", name)) > LONGEST_NAME:
        raise SpadesError(f"a name is up to {LONGEST_NAME} characters")
    if _appearance(name) in map(_appearance, (YOU, *taken)):
        raise SpadesError(f"the name {quote(_visible(name))} is in use here: choose another")
    return name


def _visible(name: str) -> str:
    return " ".join(regex.sub(_INVISIBLE, "", name).split())


def _appearance(name: str) -> str:
    return unicodedata.normalize("NFKC", _visible(name)).casefold()
