"""Checks each sentence of a reason against the position and the analysis.

It shares no code with the engine or the coach. Each `form` is a template for one kind of statement,
with a test of its truth. A sentence of no known form fails, so no new kind can go unchecked.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

NAMES = ("You", "West", "North", "East")

_SUITS = {"club": "C", "diamond": "D", "heart": "H", "spade": "S"}
_TOP_TRUMPS = {"standard": [], "jokers": ["LJ", "BJ"], "jjdd": ["2S", "2D", "LJ", "BJ"]}
_LEFT_OUT = {"standard": [], "jokers": ["2D", "2C"], "jjdd": ["2C", "2H"]}
_SLOTS = {
    "CARD": r"[2-9TJQKA][CDHS]|[LB]J",
    "MOVE": r"[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look",
    "LIST": r"(?:[2-9TJQKA][CDHS]|[LB]J|\d+|nil|blind nil|a look|, | or | and )+",
    "WHO": r"[Yy]ou|West|North|East",
    "WHOSE": r"[Yy]our|West's|North's|East's",
    "SUIT": "|".join(_SUITS),
    "OFTEN": r"(?:almost )?(?:always|never)|\d+ (?:times? )?in 100?",
    "FIGURE": r"\d+(?:\.\d)?",
    "TEXT": r".+?",
}
Test = Callable[..., bool]
_FORMS: list[tuple[re.Pattern[str], Test]] = []


def form(*templates: str) -> Callable[[Test], Test]:
    """Register a test for these templates. It is passed what fills their capitalised slots."""

    def register(test: Test) -> Test:
        for template in templates:
            pattern = re.sub(r"[A-Z]{3,}", lambda slot: f"({_SLOTS[slot[0]]})", template)
            _FORMS.append((re.compile(pattern), test))
        return test

    return register


class Evidence:
    """What the mover knows, and the analysis. `card` is the one that a sentence is about."""

    def __init__(self, view: Any, options: dict[str, Any], best: str) -> None:
        self.view, self.options, self.best, self.card = view, options, best, ""
        self.hand, self.trick, self.top = view.hand or [], view.trick, _TOP_TRUMPS[view.rules.deck]
        deck = {rank + suit for rank in "23456789TJQKA" for suit in "CDHS"} | set(self.top)
        played = {card for _, card in view.plays}
        self.out = deck - set(_LEFT_OUT[view.rules.deck]) - played - set(self.hand)
        self.legal = [card for card in self.hand if card in options]

    def suit(self, card: str) -> str:
        return "S" if card in self.top else card[1]

    def rank(self, card: str) -> int:
        return 13 + self.top.index(card) if card in self.top else "23456789TJQKA".index(card[0])

    def beats(self, card: str, other: str) -> bool:
        if self.suit(card) == self.suit(other):
            return self.rank(card) > self.rank(other)
        return self.suit(card) == "S"

    def winning(self) -> tuple[int, str]:
        best = self.trick[0]
        for play in self.trick[1:]:
            best = play if self.beats(play[1], best[1]) else best
        return best

    def is_winning(self, whose: str, card: str) -> bool:
        return self.winning() == (seat_of(whose), card)

    def is_void(self, seat: int, suit: str) -> bool:
        """Whether it has shown out, or has played a spade that only a hand of spades may."""
        plays, rules, broken = self.view.plays, self.view.rules, False
        for place, (player, card) in enumerate(plays):
            led, own = self.suit(plays[place - place % 4][1]), self.suit(card)
            early_lead = place % 4 == 0 and not broken and not rules.lead_spades_anytime
            early_throw = place < 4 and led != "S" and not rules.trump_first_trick
            only_spades = own == "S" and (early_lead or early_throw)
            if player == seat and (suit == led != own or (only_spades and suit != "S")):
                return True
            broken |= own == "S" and (led != "S" or rules.forced_lead_breaks)
        return False

    def place(self, name: str) -> int:
        return (seat_of(name) - self.view.seat) % 4


def seat_of(name: str) -> int:
    return 0 if name.lower().startswith("you") else NAMES.index(name.removesuffix("'s"))


def is_true(at: Evidence, statement: str) -> bool:
    return any(
        test(at, *found.groups())
        for pattern, test in _FORMS
        if (found := pattern.fullmatch(statement))
    )


def false_sentences(at: Evidence, reason: str) -> Iterator[str]:
    """The sentences of `reason` that are false, or of no known form."""
    for sentence in re.split(r"(?<=\.) ", reason):
        at.card = next(iter(re.findall(rf"^(?:{_SLOTS['CARD']})", sentence)), "")
        if not sentence.endswith(".") or not is_true(at, sentence[:-1]):
            yield sentence


def means(words: str, chance: float | None) -> bool:
    """Whether words such as `7 times in 10` or `almost never` are true of `chance`."""
    if chance is None:
        return False
    if figures := re.findall(r"\d+", words):
        times, out_of = map(int, figures)
        return 0 < chance < 1 and abs(times - min(max(chance * out_of, 1), out_of - 1)) <= 0.501
    likelihood = chance if words.endswith("always") else 1 - chance
    return 0.9499 <= likelihood < 1 if words.startswith("almost") else likelihood == 1


# What a card does at the table


@form("TEXT, and TEXT")
def both(at: Evidence, first: str, second: str) -> bool:
    return is_true(at, first) and (is_true(at, second) or is_true(at, f"{at.card} {second}"))


@form("CARD is WHOSE (lowest|highest|only) SUIT")
def ranks(at: Evidence, card: str, whose: str, rank: str, suit: str) -> bool:
    cards = sorted((held for held in at.hand if at.suit(held) == _SUITS[suit]), key=at.rank)
    named = {"lowest": cards[:1], "highest": cards[-1:], "only": cards}[rank]
    return at.place(whose) == 0 and named == [card] and (rank == "only" or len(cards) > 1)


@form("CARD tops every SUIT still out")
def is_master(at: Evidence, card: str, suit: str) -> bool:
    out = [other for other in at.out if at.suit(other) == _SUITS[suit]]
    return at.suit(card) == _SUITS[suit] and bool(out) and all(at.beats(card, o) for o in out)


@form("CARD is in a suit that nobody else holds")
def is_alone(at: Evidence, card: str) -> bool:
    return all(at.suit(other) != at.suit(card) for other in at.out)


@form("TEXT (is|are) out of SUITs")
def are_void(at: Evidence, who: str, verb: str, suit: str) -> bool:
    names = re.split(", | and ", who)
    if not all(re.fullmatch(_SLOTS["WHO"], name) for name in names):
        return False
    agrees = (verb == "is") == (len(names) == 1 and seat_of(who) != 0)
    return agrees and all(at.is_void(seat_of(name), _SUITS[suit]) for name in names)


@form("CARD (beats|overtakes|trumps|overtrumps) WHOSE CARD")
def goes_over(at: Evidence, card: str, verb: str, whose: str, other: str) -> bool:
    if at.suit(card) != at.suit(at.trick[0][1]):
        right = "overtrumps" if at.suit(other) == "S" else "trumps"
    else:
        right = "overtakes" if at.place(whose) == 2 else "beats"
    return at.is_winning(whose, other) and at.beats(card, other) and verb == right


@form(r"CARD is WHOSE cheapest card that (\w+) WHOSE CARD")
def is_cheapest(at: Evidence, card: str, mine: str, verb: str, whose: str, other: str) -> bool:
    winners = sorted((held for held in at.legal if at.beats(held, other)), key=at.rank)
    return at.place(mine) == 0 and winners[0] == card and goes_over(at, card, verb, whose, other)


@form("CARD is a discard under WHOSE CARD")
def is_discard(at: Evidence, card: str, whose: str, other: str) -> bool:
    return at.suit(card) not in ("S", at.suit(at.trick[0][1])) and at.is_winning(whose, other)


@form("CARD stays under WHOSE CARD")
def stays_under(at: Evidence, card: str, whose: str, other: str) -> bool:
    return at.is_winning(whose, other) and not at.beats(card, other)


@form("CARD is WHOSE highest card that stays under WHOSE CARD")
def is_highest_loser(at: Evidence, card: str, mine: str, whose: str, other: str) -> bool:
    highest = max((held for held in at.legal if not at.beats(held, other)), key=at.rank)
    return at.place(mine) == 0 and highest == card and at.is_winning(whose, other)


@form("WHO cannot beat WHOSE CARD")
def cannot_beat(at: Evidence, who: str, whose: str, other: str) -> bool:
    beaten = any(at.beats(card, other) for card in at.legal)
    return at.place(who) == 0 and at.is_winning(whose, other) and not beaten


form("WHOSE CARD is winning the trick")(Evidence.is_winning)


@form("CARD takes the trick")
def takes(at: Evidence, card: str) -> bool:
    return len(at.trick) == 3 and at.beats(card, at.winning()[1])


@form("CARD is sure to take the trick")
def is_sure(at: Evidence, card: str) -> bool:
    later = [(at.view.seat + place) % 4 for place in range(1, 4 - len(at.trick))]
    higher = {at.suit(other) for other in at.out if at.beats(other, card)}
    is_safe = all(at.is_void(seat, suit) for seat in later for suit in higher)
    return is_safe and (not at.trick or at.beats(card, at.winning()[1]))


@form("CARD takes the trick OFTEN", "CARD OFTEN takes the trick")
def may_take(at: Evidence, card: str, often: str) -> bool:
    return means(often, at.options[card].takes_trick)


@form("The rules allow nothing else")
def is_forced(at: Evidence) -> bool:
    return len(at.options) == 1


@form("LIST are equals here: no card that matters ranks between them")
def are_equals(at: Evidence, listed: str) -> bool:
    cards = sorted(re.findall(_SLOTS["CARD"], listed), key=at.rank)
    rivals = at.out | {at.winning()[1]} if at.trick else at.out
    between = [r for r in rivals if at.beats(r, cards[0]) and at.beats(cards[-1], r)]
    return len(set(map(at.suit, cards))) == 1 and set(cards) == set(at.legal) and not between


# Forecasts: they must be those of the analysis, and favour the right move


_EVENTS = {
    "side makes its contract": ("contract_made", 1),
    "side pays the bag penalty": ("bag_penalty", -1),
    "side wins the match": ("win_chance", 1),
    "side wins the match this very hand": ("goes_out", 1),
    "win the match this very hand": ("they_go_out", -1),
    "are set": ("opponents_set", 1),
    "pay the bag penalty": ("their_bag_penalty", 1),
}
_OFTEN = re.compile(r" ((?:almost )?(?:always|never)|\d+ times? in 100?)\b")


def _option(at: Evidence, move: str) -> Any:
    return at.options[{"a look": "look", "blind nil": "nil"}.get(move, move)]


def _subject(at: Evidence, clause: str) -> tuple[set[int], str]:
    """The places that a clause is about, and the rest of it."""
    words = clause.split(" ")
    length = 3 if words[1] == "and" else 1
    return {at.place(name) for name in words[:length:2]}, " ".join(words[length:])


def _nil_bid(at: Evidence, seat: int) -> str:
    return f"{'bids' if seat else 'bid'} {'nil' if at.view.looked[seat] else 'blind nil'}"


@form("[Ww]ith MOVE, TEXT; with MOVE, OFTEN")
def contrasts(at: Evidence, first: str, clause: str, second: str, other_often: str) -> bool:
    if not (often := _OFTEN.search(clause)):
        return False
    places, event = _subject(at, _OFTEN.sub("", clause))
    options, place = (_option(at, first), _option(at, second)), min(places)
    if event == "nil survives":
        (one, other), sign = (option.nils_made[place] for option in options), -1 if place % 2 else 1
    elif event == _nil_bid(at, seat_of(clause.split()[0])):
        one, other = (option.nils_to_come[place] for option in options)
        sign = one - other  # a nil may be good or bad for either side
    elif event in _EVENTS and (places <= {0, 2} if "side" in event else places == {1, 3}):
        field, sign = _EVENTS[event]
        one, other = (getattr(option, field) for option in options)
    else:
        return False
    return means(often[1], one) and means(other_often, other) and (one - other) * sign > 0


@form("[Ww]ith MOVE, TEXT FIGURE (bags|tricks) on average; with MOVE, FIGURE")
def averages(
    at: Evidence, first: str, who: str, one: str, noun: str, second: str, two: str
) -> bool:
    places, verb = _subject(at, who)
    if (places, verb, noun) == ({1, 3}, "take", "bags"):
        noun = "their_bags"
    elif places - {0, 2} or verb != "side takes":
        return False
    quoted = ((first, one), (second, two))
    return one != two and all(
        abs(getattr(_option(at, move), noun) - float(figure)) <= 0.0501 for move, figure in quoted
    )


@form("[Ww]ith MOVE, WHOSE side ends the hand FIGURE points? better off on average than with MOVE")
def scores_more(at: Evidence, first: str, whose: str, lead: str, second: str) -> bool:
    gap = _option(at, first).points - _option(at, second).points
    return at.place(whose) % 2 == 0 and abs(gap - float(lead)) <= 0.501


@form(
    "[Pp]layed now, CARD takes a trick OFTEN; kept, OFTEN",
    "[Pp]layed now, CARD OFTEN takes a trick; kept, OFTEN",
)
def times_a_card(at: Evidence, card: str, now: str, kept: str) -> bool:
    own, best = at.options[card], at.options[at.best]
    [action] = own.actions
    others = (
        [option for option in at.options.values() if option is not own] if own is best else [best]
    )
    chances = [dict(option.cards_win)[action] for option in others]
    favours_best = [chance for chance in chances if (chance < own.takes_trick) == (own is best)]
    return means(now, own.takes_trick) and any(means(kept, chance) for chance in favours_best)


@form("[Aa] bid of MOVE is (hardly any|only a little) safer, and scores less for the same tricks")
def underbids(at: Evidence, bid: str, how: str) -> bool:
    safer = at.options[bid].contract_made - at.options[at.best].contract_made
    return int(bid) < int(at.best) and safer < (0.05 if how == "hardly any" else 0.15)


@form("It is close, but TEXT", "It is hard to be sure, but TEXT")
def is_close(at: Evidence, statement: str) -> bool:
    close = [option for option in set(at.options.values()) if not option.is_worse]
    return len(close) > 1 and is_true(at, statement)


@form(
    "[Aa] (nil|blind nil) here survives (?:only )?OFTEN", "[Aa] (nil|blind nil) here OFTEN survives"
)
def nil_survives(at: Evidence, nil: str, often: str) -> bool:
    is_blind = at.view.hand is None
    return is_blind == (nil == "blind nil") and means(often, at.options["nil"].nils_made[0])


def _options(at: Evidence, listed: str) -> list[Any]:
    return [_option(at, move) for move in re.split(", | or | and ", listed)]


@form("LIST does about as well(?: as MOVE)?")
def does_as_well(at: Evidence, listed: str, best: str | None = None) -> bool:
    alike = all(not o.is_worse and abs(o.points_cost) < 3 for o in _options(at, listed))
    return alike and is_choice(at, best or at.best)


@form("It hardly matters: every card comes out about the same")
def all_alike(at: Evidence) -> bool:
    return does_as_well(at, ", ".join(at.options))


@form("The coach prefers MOVE", "The coach would choose MOVE, but it is too close to call")
def is_choice(at: Evidence, move: str) -> bool:
    return _option(at, move) is at.options[at.best]


@form("It is too close to call between LIST", "It could be just as good to choose LIST")
def are_close(at: Evidence, listed: str) -> bool:
    return not any(option.is_worse for option in _options(at, listed))


@form("No one thing decides, but MOVE comes out ahead of LIST")
def is_ahead(at: Evidence, move: str, listed: str) -> bool:
    return is_choice(at, move) and all(option.is_worse for option in _options(at, listed))


@form("That outweighs TEXT")
def names_a_drawback(at: Evidence, drawback: str) -> bool:
    owner = re.search(r"(\S+) nil$", drawback)
    return not owner or at.view.bids[seat_of(owner[1])] == 0


@form("It is a gamble: TEXT")
def gambles(at: Evidence, clause: str) -> bool:
    often = _OFTEN.search(clause)
    places, event = _subject(at, _OFTEN.sub("", clause))
    is_ours = places <= {0, 2} and event == "side makes its contract"
    return is_ours and often is not None and means(often[1], at.options[at.best].contract_made)


@form("The count says MOVE(, which the rules do not allow here|)")
def counts(at: Evidence, bid: str, refusal: str) -> bool:
    return bid != at.best and bool(refusal) == (bid not in at.options)
