"""Which rule a bid or a card from a real table breaks, and which house rule would allow it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from spades_env.cards import suit_of
from spades_env.errors import SpadesError
from spades_env.rules import MOST_PASSED, PRESETS, RED_TWOS, Rules, cards_left_out

_SPADES = 3
_UNLESS_FORCED = "except from a hand of nothing but spades"
_BIDDING_RULES = {
    "whiz": "in Whiz a player bids their number of spades, or nil",
    "mirror": "in Mirror a player bids their number of spades",
    "suicide": "in Suicide one partner bids nil and the other 4 or more",
}


class BrokenRuleError(SpadesError):
    """Something that these rules forbid, and that other house rules allow.

    Attributes:
        cause: What was done, and the rule that it breaks.
        rules: The rules in force.
        changes: The fields of `Rules` that would allow it.
    """

    cause: str
    rules: Rules
    changes: dict[str, Any]

    @classmethod
    def of(cls, cause: str, rules: Rules, **changes: Any) -> "BrokenRuleError":
        spelled = ",".join(f"{field}={value}".lower() for field, value in changes.items())
        error = cls(f"{cause}. The house rule {spelled} allows it")
        error.cause, error.rules, error.changes = cause, rules, changes
        return error

    def after(self, words: str) -> "BrokenRuleError":
        """The same error, with some words before its cause."""
        return self.of(f"{words}: {self.cause}", self.rules, **self.changes)

    @property
    def allowing(self) -> Rules:
        return replace(self.rules, **self.changes)

    def with_remedy(self, option: str) -> SpadesError:
        """The error with what to write, where rules are given after `option`, such as `--rules`."""
        spellings = [str(self.allowing).removeprefix("classic,")]
        casual = PRESETS["casual"].changes()
        if not self.rules.changes() and self.changes.items() <= casual.items():
            spellings.append("casual")
        return SpadesError(f"{self}: use {', or '.join(f'{option} {s}' for s in spellings)}")


def card_left_out(rules: Rules, card: str, beside: Collection[str] = ()) -> SpadesError:
    """The error for a card that is not in the deck. A remedy must allow those `beside` it too."""
    cause = f"{card} is not in the {rules.deck} deck, which leaves out "
    cause += " and ".join(cards_left_out(rules))
    remedies: list[dict[str, Any]] = [{"red_two_out": two} for two in RED_TWOS]
    remedies += [{"deck": "jokers"}, {"deck": "standard"}]
    remedies += [{"deck": "jokers", "red_two_out": two} for two in RED_TWOS]
    for changes in remedies:
        if not {card, *beside} & set(cards_left_out(replace(rules, **changes))):
            return BrokenRuleError.of(cause, rules, **changes)
    return SpadesError(f"{cause}. No deck has a joker together with 2C, or with both red twos")


def illegal_bid(rules: Rules, bid: int) -> BrokenRuleError:
    """The error for a bid that the rules do not allow that player."""
    if rules.bidding != "free":
        return BrokenRuleError.of(_BIDDING_RULES[rules.bidding], rules, bidding="free")
    if bid == 0 and not rules.nil:
        return BrokenRuleError.of("nil is not played under these rules", rules, nil=True)
    cause = f"two partners must bid at least {rules.min_team_bid} between them"
    return BrokenRuleError.of(cause, rules, min_team_bid=0)


def illegal_blind_nil(rules: Rules, words: str) -> SpadesError:
    """The error for a blind nil by a player who had to look first. It starts with `words`."""
    if rules.bidding != "free" or not rules.nil:
        return illegal_bid(rules, 0).after(words)
    if not rules.blind_nil:
        return BrokenRuleError.of(f"{words}: these rules have no blind nil", rules, blind_nil=True)
    return SpadesError(f"{words}: only a side that is 100 or more behind may. Check the score")


def bids_in_first_hand(rules: Rules) -> BrokenRuleError:
    cause = "there are bids, but under these rules the first hand has none"
    return BrokenRuleError.of(cause, rules, first_hand_bids_itself=False)


def cards_passed_unasked(rules: Rules, bids: Sequence[int | None], cards: int) -> SpadesError:
    """The error for an exchange of so many `cards` each way, in a hand that has none."""
    if 0 not in bids:
        return SpadesError("cards were passed, but nobody has bid nil")
    cause = "cards were passed, but these rules have no exchange after this nil"
    each = min(cards, MOST_PASSED)
    return BrokenRuleError.of(cause, rules, nil_exchange=each, blind_nil_exchange=each)


def first_trick_spade(rules: Rules) -> BrokenRuleError:
    cause = f"a spade may not be played on the first trick, {_UNLESS_FORCED}"
    return BrokenRuleError.of(cause, rules, trump_first_trick=True)


def early_lead(rules: Rules, allowed_by: str = "lead_spades_anytime") -> BrokenRuleError:
    cause = f"a spade may not be led before spades are broken, {_UNLESS_FORCED}"
    return BrokenRuleError.of(cause, rules, **{allowed_by: True})


def early_spade(rules: Rules, earlier: Sequence[str]) -> BrokenRuleError:
    """The error for a spade that was played too soon, after the `earlier` cards of its hand."""
    if len(earlier) % 4:
        return first_trick_spade(rules)
    if any(suit_of(card, rules.deck) == _SPADES for card in earlier):
        return early_lead(rules, "forced_lead_breaks")
    return early_lead(rules)


def first_early_spade(rules: Rules, cards: Sequence[str]) -> int | None:
    """The place of a hand's first spade, if only a hand of nothing but spades could play it."""
    spades = (place for place, card in enumerate(cards) if suit_of(card, rules.deck) == _SPADES)
    if (place := next(spades, None)) is None:
        return None
    if place % 4 == 0:
        return None if rules.lead_spades_anytime else place
    return place if place < 4 and not rules.trump_first_trick else None
