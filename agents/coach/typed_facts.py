"""What a player has typed about a position at a real table, with every seat and card worked out.

It is always the player's turn, and that settles who led and who dealt if the text does not say.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from spades_env.agents.coach.small_cards import SmallCards, require_known_winners
from spades_env.errors import SpadesError, whole_number
from spades_env.game_start import GameStart, card_slot
from spades_env.notation import (
    WrittenBid,
    hands_by_seat,
    is_small,
    read_bids,
    read_hand,
    read_pair,
    read_plays,
    read_seat,
    read_voids,
)
from spades_env.rules import Rules
from spades_env.wording import COMPASS, Seats, addressed_to, plural, sentence
from spades_env.written_hand import (
    bags_in_scores,
    bids_by_seat,
    check_named_seats,
    named_leader,
    order_of_passes,
    order_of_play,
)

_FACE_DOWN = "unseen"
_BROKEN = re.compile(r"spades (?:are )?(not )?broken\.?", re.IGNORECASE)


@dataclass(frozen=True)
class PositionText:
    """What the player typed. The fields are the flags of `spades advise`."""

    hand: str
    bids: str = ""
    played: str = ""
    score: str = ""
    bags: str = ""
    rules: str = ""
    passed: str = ""
    received: str = ""
    dealer: str = ""
    tricks: str = ""
    gone: str = ""
    voids: str = ""
    broken: bool | None = None
    hands_played: int | None = None


@dataclass(frozen=True)
class Facts:
    """What the text says. Every card is a real one: an `x` has been given its lowest rank.

    Attributes:
        rules: Those that were typed.
        start: The dealer, the scores and the bags, and the rules under which views are built.
        me: The player's seat.
        seats: What to call the four seats.
        hand: The cards still held, or None before a blind nil.
        raised: For each card in `hand` that was an `x`, the highest card that it could be.
        bids: By seat.
        forgotten: How many of the hand's first tricks the player has left out.
        cards: Those played since, in order.
        players: Who played each of them, and then who is to play.
        tricks: How many each seat has won, if the player said.
        gone: Cards from the forgotten tricks.
        voids: Each seat that is known to be out of a suit, and that suit.
        broken: Whether spades are broken, if the player said.
        assumed: A sentence for each thing that matters, and that was not typed.
    """

    rules: Rules
    start: GameStart
    hand_number: int
    me: int
    seats: Seats
    hand: list[str] | None
    raised: dict[str, str]
    bids: dict[int, WrittenBid]
    passed: list[str]
    received: list[str]
    forgotten: int
    cards: list[str]
    players: list[int]
    tricks: list[int] | None
    gone: list[str]
    voids: list[tuple[int, int]]
    broken: bool | None
    assumed: list[str]


def read_facts(text: PositionText) -> Facts:
    """The player sits South, unless the hand is labelled with another seat."""
    return _Reader(text).facts()


class _Reader:
    """The steps of `read_facts`. Each uses what those before it have found."""

    def __init__(self, text: PositionText) -> None:
        self.assumed: list[str] = []
        self.rules = Rules.parse(text.rules)
        self._read_hand(text.hand)
        self.seats = Seats(tuple(addressed_to(COMPASS, self.me)))
        self._read_lists(text)
        self._read_score(text)
        self._count_hands(text.hands_played)
        self._name_small_cards()
        self._find_seats(text.dealer)
        self._find_cards_held()

    def facts(self) -> Facts:
        return Facts(
            rules=self.rules,
            start=replace(self.start, dealer=self.dealer),
            hand_number=self.hand_number,
            me=self.me,
            seats=self.seats,
            hand=self.hand,
            raised=self.raised,
            bids=self.bid_of,
            passed=self.passed,
            received=self.received,
            forgotten=self.forgotten,
            cards=self.cards,
            players=self.players,
            tricks=self.tricks,
            gone=[card for card in dict.fromkeys(self.gone) if card not in self.cards],
            voids=list(dict.fromkeys(self.voids)),
            broken=self.broken,
            assumed=self.assumed,
        )

    def _read_hand(self, text: str) -> None:
        hands = hands_by_seat(text)
        self.me = next(iter(hands)) if len(hands) == 1 else 0
        if self.me not in hands:
            raise SpadesError("the deal has no hand for South: give only your own hand")
        if len(hands) > 1:
            self.assumed.append("You are South. The coach does not look at the other hands.")
        is_seen = hands[self.me].lower() != _FACE_DOWN
        self.written_hand = read_hand(hands[self.me]) if is_seen else None

    def _read_lists(self, text: PositionText) -> None:
        def cards(written: str) -> list[str]:
            return [play.card for play in read_plays(written, me=self.me)]

        self.bids = read_bids(text.bids, me=self.me)
        self.plays = read_plays(text.played, me=self.me)
        self.passed, self.received = cards(text.passed), cards(text.received)
        self.gone, self.voids = cards(text.gone), read_voids(text.voids, me=self.me)
        said = _BROKEN.search(text.tricks)  # the plain table prints this after the tricks
        self.broken = not said[1] if said and text.broken is None else text.broken
        self.tricks_text = _BROKEN.sub("", text.tricks).strip()
        if small := next(filter(is_small, [*self.passed, *self.received]), None):
            raise SpadesError(f"{small} was passed, so it needs its rank")

    def _read_score(self, text: PositionText) -> None:
        def by_side(what: str, written: str) -> list[int]:
            return read_pair(what, written, me=self.me)[:: -1 if self.me % 2 else 1]

        scores = by_side("the score", text.score) if text.score.strip() else [0, 0]
        bags = bags_in_scores(self.rules, scores)
        if not text.score.strip():
            self.assumed.append("The score is 0 to 0.")
        if text.bags.strip():
            bags = by_side("the count of bags", text.bags)
        elif any(bags):
            ours, theirs = bags[self.me % 2], bags[1 - self.me % 2]
            self.assumed.append(f"The bags are {ours} and {theirs}, from the score's last digits.")
        elif self.rules.bag_penalty:
            self.assumed.append("Neither side has any bags.")
        self.start = GameStart.checked(self.rules, 0, scores=scores, bags=bags)

    def _count_hands(self, hands_played: int | None) -> None:
        rules, made = self.rules, sum(bid.bid is not None for bid in self.bids)
        is_playing = bool(self.plays or self.tricks_text or any(bid.taken for bid in self.bids))
        if hands_played is None:
            looks_unbid = not made and (is_playing or not any(self.start.scores))
            hands_played = int(rules.first_hand_bids_itself and not looks_unbid)
            if rules.first_hand_bids_itself:
                self.assumed.append(f"This is {'not ' * hands_played}the first hand.")
        most = rules.max_hands - 1
        self.hand_number = whole_number("the count of hands played", hands_played, 0, most)
        self.is_unbid = rules.first_hand_bids_itself and not self.hand_number
        if is_playing and made < 4 and not self.is_unbid:
            cause = f"{self.plays[0].card} was played" if self.plays else "tricks were won"
            raise SpadesError(f"{cause}, so all four bids are needed, not {made}")

    def _name_small_cards(self) -> None:
        played = [play.card for play in self.plays]
        require_known_winners(self.rules, played)
        named = [*(self.written_hand or ()), *played, *self.gone, *self.passed, *self.received]
        for card in named:
            if not is_small(card):
                card_slot(self.rules, card)
        self.small = SmallCards(self.rules, named)
        self.cards, self.written_gone = self.small.lowest(played), self.gone
        self.gone = self.small.lowest(self.gone)

    def _find_seats(self, dealer_text: str) -> None:
        """Who dealt, who made each bid and play, and how many tricks are forgotten."""
        dealer = read_seat(dealer_text, me=self.me) if dealer_text.strip() else None
        won = self._tricks_won()
        total = sum(bid.taken or 0 for bid in won)
        self.forgotten = max(total - len(self.cards) // 4, 0)
        plays = [
            play._replace(card=card) for play, card in zip(self.plays, self.cards, strict=True)
        ]
        leader = named_leader(self.rules, plays)
        if dealer is not None and not self.forgotten:
            leader = (dealer + 1) % 4
        elif leader is None:  # whoever makes it the player's turn now
            leader = (self.me - order_of_play(self.rules, self.cards, 0)[-1]) % 4
        self.players = order_of_play(self.rules, self.cards, leader)
        for place, play in enumerate(plays):
            check_named_seats(play, self.players[place], self.players[place + 1], self.seats)
        self.dealer = self._find_dealer(leader) if dealer is None else dealer
        self.bid_of = bids_by_seat(self.bids, self.dealer, self.seats)
        self.tricks = self._tricks_by_seat(won) if won else None

    def _tricks_won(self) -> list[WrittenBid]:
        """An item for each number, which is in `taken`. There are none if no tricks are given."""
        in_bids = self.bids if any(bid.taken is not None for bid in self.bids) else []
        if not self.tricks_text:
            return in_bids
        if in_bids:
            raise SpadesError("the tricks won are given twice: leave them out of the bids")
        if re.search(r"(?i)\b(us|we|ours)\b", self.tricks_text):
            pair = read_pair("the count of tricks", self.tricks_text, me=self.me)
            return [WrittenBid(None, None, taken=number) for number in pair]
        won = read_bids(self.tricks_text, me=self.me)
        return [each._replace(taken=each.bid if each.taken is None else each.taken) for each in won]

    def _find_dealer(self, leader: int) -> int:
        if self.forgotten:
            if self.bids and self.bids[0].seat is None:
                raise SpadesError(
                    "late in a hand, the play does not show whose bid is whose: name the dealer, "
                    "or write the bids like West 3, North nil, East 4, you 2"
                )
            dealer = ((self.bids[0].seat or 0) - 1 if self.bids else self.me - 1) % 4
            self.assumed.append(sentence(f"{self.seats.name(dealer)} dealt"))
            return dealer
        if not self.cards and len(self.bids) < 4:
            return (self.me - len(self.bids) - 1) % 4
        passing = [dealer for dealer in range(4) if not self.cards and self._is_to_pass(dealer)]
        if not passing:
            return (leader - 1) % 4
        if (first := self.bids[0].seat) is not None and (first - 1) % 4 in passing:
            return (first - 1) % 4
        if len(passing) > 1:
            raise SpadesError("both sides exchange cards: say who dealt")
        return passing[0]

    def _is_to_pass(self, dealer: int) -> bool:
        """Whether, with this dealer, the next card of the exchange is the player's to give."""
        givers = order_of_passes(self.rules, bids_by_seat(self.bids, dealer, self.seats), dealer)
        ours = [giver for giver in givers if giver % 2 == self.me % 2]
        made = len(self.passed) + len(self.received)
        return ours[made : made + 1] == [self.me] and ours[:made].count(self.me) == len(self.passed)

    def _tricks_by_seat(self, won: list[WrittenBid]) -> list[int]:
        if all(each.seat is None for each in won) and len(won) == 2:
            return self._share_out([each.taken or 0 for each in won])
        if won[0].seat is None:  # they are in the same order as the bids
            if len(won) != 4:
                raise SpadesError("give the tricks won like you 2, West 3, North 1, East 2")
            order = list(self.bid_of) or [(self.dealer + place) % 4 for place in range(1, 5)]
            seats = (
                s if each.seat is None else each.seat for each, s in zip(won, order, strict=True)
            )
            won = [each._replace(seat=seat) for each, seat in zip(won, seats, strict=True)]
        by_seat = bids_by_seat(won, self.dealer, self.seats)
        return [by_seat[seat].taken or 0 if seat in by_seat else 0 for seat in range(4)]

    def _share_out(self, by_side: list[int]) -> list[int]:
        """Each seat's tricks, from the player's side's and the other side's."""
        if any(bid.bid == 0 for bid in self.bids):
            raise SpadesError("there is a nil, so give each player's tricks: you 2, West 3, ...")
        known_winners = self.players[0 if self.forgotten else 4 :: 4]
        tricks = [known_winners.count(seat) for seat in range(4)]

        def owed(seat: int) -> int:
            return (self.bid_of[seat].bid or 0 if self.bid_of else 0) - tricks[seat]

        for offset, total in enumerate(by_side):
            pair = (self.me + offset) % 4, (self.me + offset + 2) % 4
            if (left := total - tricks[pair[0]] - tricks[pair[1]]) < 0:
                raise SpadesError(f"{self.seats.pair(pair[0])} have won more tricks than {total}")
            for _ in range(left):
                tricks[max(pair, key=owed)] += 1
        if self.forgotten:
            self.assumed.append("Partners shared their side's tricks as their bids suggest.")
        return tricks

    def _find_cards_held(self) -> None:
        self.hand: list[str] | None = None
        self.raised: dict[str, str] = {}
        if self.written_hand is not None:
            held = self._without_own_plays(self.written_hand)
            self.hand = self.small.lowest(held)
            pairs = zip(held, self.hand, self.small.highest(held, self.hand), strict=True)
            self.raised = {low: high for written, low, high in pairs if is_small(written)}
            self._check_no_card_twice(self.hand)
            self._check_hand_size(held)
        written = [*(play.card for play in self.plays), *self.written_gone]
        pairs_played = zip(written, [*self.cards, *self.gone], strict=True)
        if small := [*self.raised, *(card for each, card in pairs_played if is_small(each))]:
            self.assumed.append(f"Each x is as low as it can be: {' '.join(small)}.")

    def _without_own_plays(self, hand: list[str]) -> list[str]:
        """The hand may be just the cards still held, or all thirteen as they were dealt."""
        held = list(hand)
        for play, seat in zip(self.plays, self.players, strict=False):
            may_be_x = play.card[0].isdigit() and play.card not in held
            written = f"x{play.card[1]}" if may_be_x else play.card
            if seat == self.me and len(hand) == 13 and written in held:
                held.remove(written)
        return held

    def _check_no_card_twice(self, hand: list[str]) -> None:
        for cards, fault in ((hand, "is in your hand twice"), (self.cards, "was played twice")):
            for card, times in Counter(cards).items():
                if times > 1:
                    raise SpadesError(f"{card} {fault}")
        for card, player in zip(self.cards, self.players, strict=False):
            if card in hand:
                raise SpadesError(
                    f"{card} is in your hand, but {self.seats.name(player)} played it"
                )
        if card_gone := next((card for card in self.gone if card in hand), None):
            raise SpadesError(f"{card_gone} is in your hand, and also among the cards gone")

    def _check_hand_size(self, held: list[str]) -> None:
        if self.cards and self.players[-1] != self.me:
            raise SpadesError(f"it is {self.seats.whose(self.players[-1])} turn, and not yours")
        own = [
            card for card, seat in zip(self.cards, self.players, strict=False) if seat == self.me
        ]
        due = 13 + len(self.received) - len(self.passed) - len(own) - self.forgotten
        if due <= 0:
            raise SpadesError("all 13 tricks have been played, so there is nothing to advise on")
        if len(held) == due:
            return
        after = f", after playing {' '.join(own)}" if own else ""
        if self.tricks:
            after = f", after {plural(sum(self.tricks), 'trick')}"
        fault = f"you should hold {due} cards{after}, not {len(held)}: {' '.join(held)}"
        if len(held) < due and not self.tricks and len(self.bids) == 4:
            fault += ". If you have forgotten the earlier tricks, give the tricks that each has won"
        raise SpadesError(fault)
