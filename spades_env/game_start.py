"""How a game starts: its rules, seed and scores, and any deals that are fixed in advance."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from spades_env._core.bits import SLOT_OF
from spades_env._core.deal import next_hand, open_bidding, start_match
from spades_env._core.layout import Table, Tables, blank_tables
from spades_env.broken_rules import card_left_out
from spades_env.cards import CARD_NAMES
from spades_env.errors import SpadesError, items, whole_number
from spades_env.notation import hands_by_seat, parse_card, read_hand
from spades_env.pickling import Picklable, reduce_to_call
from spades_env.position import card_names
from spades_env.rules import SCORE_LIMIT, Rules, as_rules, card_set

Hands = tuple[tuple[str, ...], ...]  # 13 cards for each seat

MAX_SEED = 2**63 - 1
OPTIONS = ("hands", "dealer", "scores", "bags")


def check_seed(seed: object) -> int:
    """The seed if it is valid, or a random one for None."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def card_slot(rules: Rules, card: object) -> int:
    """The bitboard slot of a typed card, which must be in the rules' deck."""
    action = parse_card(card)
    slot = int(SLOT_OF[card_set(rules), action])
    if slot < 0:
        raise card_left_out(rules, CARD_NAMES[action])
    return slot


def _check_hands(rules: Rules, hands: object) -> Hands:
    seen: set[int] = set()
    checked = []
    if isinstance(hands, str):  # a PBN deal
        hands = [hand for _, hand in sorted(hands_by_seat(hands).items())]
    for seat, written in enumerate(items("hands", hands, 4)):
        hand = read_hand(written) if isinstance(written, str) else written
        names = tuple(CARD_NAMES[parse_card(card)] for card in items(f"hands[{seat}]", hand, 13))
        for name in names:
            slot = card_slot(rules, name)
            if slot in seen:
                raise SpadesError(f"hands holds {name} twice")
            seen.add(slot)
        checked.append(names)
    return tuple(checked)


def _check_pair(name: str, values: object, low: int, high: int) -> tuple[int, ...]:
    if values is None:
        return (0, 0)
    return tuple(whole_number(name, value, low, high) for value in items(name, values, 2))


class FixedDeal(NamedTuple):
    """One hand's cards and dealer. Whichever is None is decided as usual."""

    hands: Hands | None = None
    dealer: int | None = None

    @classmethod
    def checked(cls, rules: Rules, hands: object, dealer: object) -> "FixedDeal":
        return cls(
            None if hands is None else _check_hands(rules, hands),
            None if dealer is None else whole_number("dealer", dealer, 0, 3),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(FixedDeal, tuple(self), {})


@dataclass(frozen=True)
class GameStart(Picklable):
    """Everything that fixes a game apart from its actions. `checked` builds one from user input."""

    rules: Rules
    seed: int | None  # None for a game from a record that has deals in place of a seed
    hands: Hands | None
    dealer: int | None
    scores: tuple[int, ...]
    bags: tuple[int, ...]
    later_deals: tuple[FixedDeal, ...] = ()  # from the second hand on

    @classmethod
    def checked(
        cls,
        rules: Any = None,
        seed: Any = None,
        hands: Any = None,
        dealer: Any = None,
        scores: Any = None,
        bags: Any = None,
    ) -> "GameStart":
        """Check the arguments of `Game`. A `seed` of None is replaced by a random one."""
        rules = as_rules(rules)
        return cls(
            rules,
            check_seed(seed),
            *FixedDeal.checked(rules, hands, dealer),
            _check_pair("scores", scores, -10 * SCORE_LIMIT, 10 * SCORE_LIMIT),
            _check_pair("bags", bags, 0, rules.bag_limit - 1 if rules.bag_penalty else 0),
        )

    @property
    def table_seed(self) -> int:
        """The seed for the agents' moves, and for the deals that are not fixed.

        A game without a seed takes a hash of its first deal, so that it always continues in the
        same way, however often it is written and read.
        """
        if self.seed is not None:
            return self.seed
        cards = " ".join(card for hand in self.hands or () for card in sorted(hand))
        return int.from_bytes(hashlib.sha256(cards.encode()).digest()[:8]) & MAX_SEED

    def with_deals(self, deals: list[FixedDeal]) -> "GameStart":
        """A copy in which `deals` fix the hands, from the first one on."""
        first, *later = deals
        return replace(self, hands=first.hands, dealer=first.dealer, later_deals=tuple(later))

    def without_seed(self, hand_count: int) -> "GameStart":
        """A copy that has no seed, and deals the same first `hand_count` hands."""
        table, deals = self.deal()[0], []
        for _ in range(hand_count):
            hands = tuple(tuple(card_names(table, cards)) for cards in table["hands"])
            deals.append(FixedDeal(hands, int(table["dealer"])))
            self.deal_next_hand(table)
        return replace(self.with_deals(deals), seed=None)

    def deal(self) -> Tables:
        """An array of one table, ready for the game's first move."""
        tables = blank_tables(1, self.rules)
        table = tables[0]
        start_match(table, self.table_seed)
        table["scores"], table["bags"] = self.scores, self.bags
        self.fix_deal(table, FixedDeal(self.hands, self.dealer))
        return tables

    def deal_next_hand(self, table: Table) -> None:
        next_hand(table)
        if self.later_deals and table["hand_number"] <= len(self.later_deals):
            self.fix_deal(table, self.later_deals[table["hand_number"] - 1])

    def fix_deal(self, table: Table, deal: FixedDeal) -> None:
        if deal.hands is not None:
            for seat, hand in enumerate(deal.hands):
                table["hands"][seat] = sum(1 << card_slot(self.rules, card) for card in hand)
        if deal.dealer is not None:
            table["dealer"] = deal.dealer
        open_bidding(table)
