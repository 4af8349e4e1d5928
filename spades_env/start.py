"""Where a game starts: the checked options of `Game` and of `reset`."""

import secrets
from dataclasses import dataclass
from typing import Any

from spades_env._core.bits import SLOT_OF
from spades_env._core.deal import open_bidding, start_match
from spades_env._core.layout import Tables, blank_tables
from spades_env.cards import CARD_NAMES, parse_card
from spades_env.errors import SpadesError, items, whole_number
from spades_env.rules import DECKS, SCORE_LIMIT, Rules, as_rules

MAX_SEED = 2**63 - 1
OPTIONS = ("hands", "dealer", "scores", "bags")


def check_seed(seed: object) -> int:
    """The seed, or a fresh one for None."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def card_slot(rules: Rules, card: object) -> int:
    """The slot of a typed card that is in the deck."""
    face = parse_card(card)
    slot = int(SLOT_OF[DECKS.index(rules.deck), face])
    if slot < 0:
        raise SpadesError(f"{CARD_NAMES[face]} is not in the {rules.deck} deck")
    return slot


def _check_hands(rules: Rules, hands: object) -> tuple[tuple[str, ...], ...]:
    seen: set[int] = set()
    checked = []
    for seat, hand in enumerate(items("hands", hands, 4)):
        cards = items(f"hands[{seat}]", hand, 13)
        for card in cards:
            if card_slot(rules, card) in seen:
                raise SpadesError(f"hands holds {CARD_NAMES[parse_card(card)]} twice")
            seen.add(card_slot(rules, card))
        checked.append(tuple(CARD_NAMES[parse_card(card)] for card in cards))
    return tuple(checked)


def _by_side(name: str, values: object, low: int, high: int) -> tuple[int, ...]:
    if values is None:
        return (0, 0)
    return tuple(whole_number(name, value, low, high) for value in items(name, values, 2))


@dataclass(frozen=True)
class Start:
    """With the actions that follow it, this fixes a whole game. Build one with `checked`."""

    rules: Rules
    seed: int
    hands: tuple[tuple[str, ...], ...] | None
    dealer: int | None
    scores: tuple[int, ...]
    bags: tuple[int, ...]

    @classmethod
    def checked(
        cls,
        rules: Any = None,
        seed: Any = None,
        hands: Any = None,
        dealer: Any = None,
        scores: Any = None,
        bags: Any = None,
    ) -> "Start":
        rules = as_rules(rules)
        return cls(
            rules,
            check_seed(seed),
            None if hands is None else _check_hands(rules, hands),
            None if dealer is None else whole_number("dealer", dealer, 0, 3),
            _by_side("scores", scores, -10 * SCORE_LIMIT, 10 * SCORE_LIMIT),
            _by_side("bags", bags, 0, rules.bag_limit - 1 if rules.bag_penalty else 0),
        )

    def deal(self) -> Tables:
        """An array of one table, ready for the first move."""
        tables = blank_tables(1, self.rules)
        table = tables[0]
        start_match(table, self.seed)
        if self.hands is not None:
            table["hands"] = [sum(1 << card_slot(self.rules, c) for c in h) for h in self.hands]
        if self.dealer is not None:
            table["dealer"] = self.dealer
        table["scores"], table["bags"] = self.scores, self.bags
        open_bidding(table)
        return tables
