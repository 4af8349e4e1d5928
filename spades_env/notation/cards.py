"""Reading a card, a list of cards, and a hand.

There are three styles. The suit may come first (`♠AKQ2 ♥T93`), or last (`AKQ2♠ TH 9H 3H`), or be
left out, with four groups in the order spades, hearts, diamonds, clubs (`AKQ2.T93.8.J7654`). A text
is tried in each style, and is accepted if all that fit give the same cards.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise, takewhile

from spades_env.cards import CARD_NAMES, RANKS, SUIT_NAMES, SUITS
from spades_env.errors import SpadesError, quote
from spades_env.notation.words import JOKERS, SMALL, Run, cleaned, runs_in, with_short_jokers

LONGEST_MOVE = 40

_Style = Callable[[], list[str]]

_ACTION_OF = {name: action for action, name in enumerate(CARD_NAMES)}
_ORDER = (SMALL, *RANKS, "LJ", "BJ")
_HAND_LABEL = re.compile(r"^((your|my) +)?(hand|cards) *:", re.IGNORECASE)
# What may stand between the four groups of a hand. The first of these that occurs is the one.
_BETWEEN_GROUPS = (r"\.", r"\n", r"[;/|]", ",", r"\s+", "-")
_GLUED_TOP_TRUMPS = re.compile(r"^(bj|lj)*2[d♦♢](?=\w)", re.IGNORECASE)
_TOP_TRUMPS = re.compile(r"((bj|lj|2[d♦♢])[\s,]+)*", re.IGNORECASE)


def is_small(card: str) -> bool:
    """Whether a card that was read is an `x`, such as "xH"."""
    return card[0] == SMALL


def parse_card(text: object) -> int:
    """The action for a card typed as `TD`, `10d`, `q♥`, `♠A` or `ace of spades`."""
    card = card_action(text) if isinstance(text, str) and len(text) <= LONGEST_MOVE else None
    if card is None:
        raise SpadesError(f"{quote(text)} is not a card: write rank then suit, like QH or 10d")
    return card


@lru_cache(1024)
def card_action(text: str) -> int | None:
    """The action, if the text is just one card."""
    with suppress(SpadesError):
        if len(cards := read_cards(text)) == 1:
            return _ACTION_OF.get(cards[0])
    return None


def read_cards(text: str) -> list[str]:
    """The names of the cards in a list, in the order written."""
    runs = runs_in(cleaned(text))
    return _only_reading(text, _styles_with_suits(runs, is_hand=False))


def read_hand(text: str) -> list[str]:
    """The names of the cards in a hand, in any of the three styles."""
    text = _HAND_LABEL.sub("", cleaned(text)).strip()
    if text.count(".") == 3:
        text = _GLUED_TOP_TRUMPS.sub(r"\g<0> ", text)
    runs = runs_in(text)
    _refuse_stray_two(runs)
    styles = _styles_with_suits(runs, is_hand=True)
    # Four groups name no suit, except that a 2D may stand among the spades.
    names_a_suit = any(run.suit and run.cards()[-1:] != ["2D"] for run in runs)
    if not names_a_suit and any(run.lacks_suit for run in runs):
        styles.insert(0, partial(in_four_groups, text))
    return _only_reading(text, styles)


def _refuse_stray_two(runs: Sequence[Run]) -> None:
    """In `♠ BJ ♦2 A 9 5`, the cards after the two may be more spades."""
    starts = [place for place, run in enumerate(runs) if run.suit]
    for earlier, start in pairwise(starts):
        after = [
            rank for run in takewhile(lambda r: not r.suit, runs[start + 1 :]) for rank in run.ranks
        ]
        is_falling = len(after) > 1 and _ORDER.index(after[0]) > _ORDER.index(after[1])
        is_two = runs[start].cards() == ["2D"] and runs[start].suit_comes == "first"
        if is_two and is_falling and runs[earlier].suit == "S":
            raise SpadesError(
                f"the cards after {quote(runs[start].text)} could be spades or diamonds: write 2D "
                "for a trump, or put the two last among the diamonds"
            )


def _styles_with_suits(runs: Sequence[Run], *, is_hand: bool) -> list[_Style]:
    """The likelier style comes first, because its error is the one to show."""
    styles: list[_Style] = [
        partial(_suits_first, runs),
        partial(_suits_last, runs, is_hand=is_hand),
    ]
    first = next((run for run in runs if run.suit or run.lacks_suit), None)
    return styles if first and first.suit and first.suit_comes != "last" else styles[::-1]


def _only_reading(text: str, styles: Sequence[_Style]) -> list[str]:
    readings, errors = [], []
    for style in styles:
        try:
            readings.append(style())
        except SpadesError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    for other in readings[1:]:
        if other != readings[0]:
            one, another = next(
                pair for pair in zip(readings[0], other, strict=True) if pair[0] != pair[1]
            )
            raise SpadesError(
                f"{quote(text)} could hold {one} or {another}: give each card its own suit"
            )
    return readings[0]


def _no_suit(run: Run) -> SpadesError:
    return SpadesError(f"{quote(run.text)} is not a card: it is not clear which suit it goes with")


def _suits_first(runs: Sequence[Run]) -> list[str]:
    """Each suit is a heading for the ranks that follow it."""
    groups: list[list[Run]] = [[]]  # What comes before any heading, and then each heading's runs.
    for run in runs:
        if run.suit and run.suit_comes != "last":
            groups.append([])
        groups[-1].append(run)
    before, *headed = groups
    if loose := next((run for run in before if run.lacks_suit), None):
        raise _no_suit(loose)
    _require_each_suit_once([group[0] for group in headed])
    cards = [card for run in before for card in run.cards()]
    for heading, *others in headed:
        suit = heading.suit or ""
        if not (heading.ranks or others or len(headed) == 4):  # In a whole diagram it is a void.
            raise SpadesError(f"{quote(heading.text)} has no ranks beside it: write - for a void")
        _require_one_suit([heading, *others], suit)
        cards += [card for run in (heading, *others) for card in run.cards(suit)]
    return cards


def _require_one_suit(runs: Sequence[Run], suit: str) -> None:
    """Raise if runs that seem to share a suit show signs of belonging to two."""
    for run in runs:
        # The jokers and the 2D are trumps in some decks, so they may stand among the spades.
        if run.suit not in (None, suit) and (run.cards(), suit) != (["2D"], "S"):
            raise SpadesError(f"{quote(run.text)} stands among the {_suit_name(suit)}")
    plain = [run for run in runs if set(run.ranks) - set(JOKERS) and run.suit in (None, suit)]
    if plain and plain[0].ranks[-1] == "2" and set(plain[0].ranks[:-1]) <= set(JOKERS):
        plain = plain[1:]  # That two may be a trump above the ace.
    for one, following in pairwise(plain):
        rises = _ORDER.index(following.ranks[0]) > _ORDER.index(one.ranks[-1])
        if rises and len(one.ranks) + len(following.ranks) > 2:
            raise SpadesError(
                f"{quote(one.text)} and {quote(following.text)} look like two suits: name each"
            )


def _suits_last(runs: Sequence[Run], *, is_hand: bool) -> list[str]:
    """Ranks that have no suit in their own word wait for the next suit."""
    cards: list[str] = []
    waiting: list[Run] = []
    headings = [run for run in runs if run.suit_comes == "first"]
    for before, run in zip([None, *runs], runs, strict=False):
        if run.suit is None and (run.lacks_suit or waiting):
            waiting.append(run)
            continue
        has_ranks_before = bool(waiting or (before and before.is_void)) and not run.suit_comes
        if run.suit and not (run.ranks or has_ranks_before):
            raise SpadesError(f"{quote(run.text)} has no ranks beside it: write - for a void")
        # `A K Q♠` is three spades in a hand. Among other ways of writing, a suit was forgotten.
        if len(waiting) + bool(run.ranks) > 1 and (
            headings or not is_hand or _repeats_a_suit(runs)
        ):
            raise _no_suit(waiting[0])
        if waiting and run.suit:
            _require_one_suit([*waiting, run], run.suit)
        cards += [card for each in [*waiting, run] for card in each.cards(run.suit)]
        waiting = []
    if waiting:
        raise _no_suit(waiting[0])
    if is_hand and any(len(run.ranks) > 1 for run in headings):
        _require_each_suit_once(headings)
    return cards


def _repeats_a_suit(runs: Sequence[Run]) -> bool:
    suits = [run.suit for run in runs if run.suit and run.cards() != ["2D"]]
    return len(set(suits)) < len(suits)


def _require_each_suit_once(headings: Sequence[Run]) -> None:
    for suit, times in Counter(run.suit for run in headings).items():
        if suit and times > 1:
            raise SpadesError(
                f"{_suit_name(suit)} are listed twice: list each suit once, or write each card "
                "with its suit, like 2D"
            )


def _suit_name(suit: str) -> str:
    return SUIT_NAMES[SUITS.index(suit)]


def in_four_groups(text: str) -> list[str]:
    """A hand written as spades, hearts, diamonds and clubs, with no suit named."""
    text = with_short_jokers(text)
    if text.count(".") in (1, 4):
        text = text.removesuffix(".")
    top = _TOP_TRUMPS.match(text)
    assert top is not None
    groups = _groups(text)
    if len(groups) != 4 and top[0]:  # the top trumps were set apart from the other spades
        groups = _groups(text[top.end() :])
        groups[0] = top[0] + groups[0]
    if len(groups) != 4:
        raise SpadesError(
            f"{quote(text)} names no suits, so it needs four groups: spades, hearts, diamonds and "
            "clubs, with three dots between them and - for a void"
        )
    cards = []
    for group, suit in zip(groups, "SHDC", strict=True):
        for run in runs_in(group):
            if run.suit and suit not in ("S", run.suit):
                raise SpadesError(f"{quote(run.text)} stands among the {_suit_name(suit)}")
            cards += run.cards(suit)
    return cards


def _groups(text: str) -> list[str]:
    between = next((each for each in _BETWEEN_GROUPS if re.search(each, text)), r"\s+")
    groups = re.split(between, text)
    is_spaced_out = between != r"\." and len(groups) > 4  # by blank lines, or a last semicolon
    return [group for group in groups if group.strip()] if is_spaced_out else groups
