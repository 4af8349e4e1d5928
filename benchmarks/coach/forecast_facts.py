"""Statements that rest on the analysis: techniques, comparisons, plans and inferences."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from spades_env.benchmarks.coach.fact_checker import (
    SUITS,
    Evidence,
    cards_in,
    form,
    is_true,
    means,
    seat_of,
)
from spades_env.notation import parse_card

_OFTEN = re.compile(r" ((?:almost )?(?:always|never)|\d+ times? in 100?)\b")
_PROBABLY = 0.7


def _option(at: Evidence, move: str) -> Any:
    return at.options[{"a look": "look", "blind nil": "nil"}.get(move.lower(), move)]


def _options(at: Evidence, listed: str) -> list[Any]:
    return [_option(at, move) for move in re.split(", | or | and ", listed)]


def _rivals(at: Evidence) -> list[Any]:
    return [option for option in at.options.values() if option is not at.choice]


def _costs_little(option: Any) -> bool:
    return bool(option.points_cost < 3 and option.cost < 0.005)


def _is_as_good(option: Any) -> bool:
    return not option.is_worse and _costs_little(option)


def _chance_to_win(at: Evidence, option: Any, card: str) -> float:
    """Touching cards share their chances, with the highest going to the highest card."""
    run = [own for own in at.of_suit(at.hand, at.suit(card)) if at.over(own) == at.over(card)]
    return sorted(dict(option.cards_win)[parse_card(own)] for own in run)[run.index(card)]


# Techniques: the position must suit the headline, and some other move must really lose by it

_HEADLINES: dict[str, Callable[[Evidence], bool]] = {
    "Go for the set": lambda at: at.short(1 - at.side) > 0 and _gains_in(at, "opponents_set"),
    "(?:Duck|Hand over) a bag|Win now, to avoid a bag later": lambda at: _gains_in(at, "bag"),
    "Ruff(?: high| low)?|Overruff": lambda at: at.wins(at.best) and not at.follows(at.best),
    "Finesse|Win cheaply": lambda at: at.wins(at.best) and at.follows(at.best),
    "Third hand high": lambda at: len(at.trick) == 2 and at.wins(at.best),
    "Second hand low": lambda at: len(at.trick) == 1 and at.follows(at.best),
    "Make a void": lambda at: len(at.of_suit(at.hand, at.suit(at.best))) <= 2,
    "Cash a winner(?: before it is ruffed)?": lambda at: not at.over(at.best),
    "Draw trumps": lambda at: not at.trick and at.suit(at.best) == "S",
    "Force a ruff|Lead safely": lambda at: not at.trick,
    "Set up a winner": lambda at: bool(at.over(at.best)),
    "Bid nil|Gamble on nil|Risk a blind nil": lambda at: at.best == "nil",
    "Look first|Do not risk nil": lambda at: at.best != "nil" and "nil" in at.options,
    "Bid (?:safely|up|to go out|to stay in the match)": lambda at: at.view.phase == "bidding",
}


def _gains_in(at: Evidence, figure: str) -> bool:
    differences = (difference for rival in _rivals(at) for difference in rival.differences)
    return any(figure in str(each.figure) and each.points > 0 for each in differences)


def _is_borne_out(at: Evidence) -> bool:
    return not all(map(_is_as_good, _rivals(at)))


def _register_headlines() -> None:
    for words, suits in _HEADLINES.items():
        form(f"(?:{words})")(lambda at, suits=suits: suits(at) and _is_borne_out(at))


_register_headlines()


@form(
    "(Get under, for|Stay low, for|Make a void, for|Unload a danger to) WHOSE nil",
    "(Cover|Attack|Prepare to attack) WHOSE nil",
)
def concerns_a_nil(at: Evidence, headline: str, whose: str) -> bool:
    places = {"Cover": (2,), "Attack": (1, 3), "Prepare to attack": (1, 3)}.get(headline, (0,))
    return at.place(whose) in places and at.has_nil(whose) and _is_borne_out(at)


@form("(?:Save|Keep|Make|Count) WHOSE (cover|high cards|spades|contract|tricks)")
def concerns_the_mover(at: Evidence, whose: str, what: str) -> bool:
    suits = {"cover": at.view.bids[at.view.seat ^ 2] == 0, "contract": at.short(at.side) > 0}
    return at.place(whose) == 0 and suits.get(what, True) and _is_borne_out(at)


@form("Leave the trick to WHO", "Give WHO a ruff")
def concerns_the_partner(at: Evidence, who: str) -> bool:
    return at.place(who) == 2 and _is_borne_out(at)


@form("The natural play: TEXT", "it pays to TEXT", "The idea: TEXT", "Nil is too risky: TEXT")
@form('The rule "TEXT" says the same')
def opens(at: Evidence, statement: str) -> bool:
    return is_true(at, statement)


@form("The natural play (for|against) WHOSE nil: TEXT")
def opens_with_a_nil(at: Evidence, purpose: str, whose: str, statement: str) -> bool:
    return at.is_us(whose) == (purpose == "for") and at.has_nil(whose) and is_true(at, statement)


# One move against another


_EVENTS = {
    "side makes its contract": ("contract_made", 1),
    "side pays the bag penalty": ("bag_penalty", -1),
    "side wins the match this very hand": ("goes_out", 1),
    "win the match this very hand": ("they_go_out", -1),
    "are set": ("opponents_set", 1),
    "pay the bag penalty": ("their_bag_penalty", 1),
}
# By what the coach says that a move does: the forecast, and whether the choice has more of it.
_HARMS = {
    "puts WHOSE contract at risk": ("contract_made", 1),
    "gives up a chance of a set": ("opponents_set", 1),
    "tends to cost a trick": ("tricks", 1),
    "risks the bag penalty": ("bag_penalty", -1),
    "helps PAIR to escape the bag penalty": ("their_bag_penalty", 1),
    "gives up a chance to go out": ("goes_out", 1),
    "helps PAIR to go out": ("they_go_out", -1),
    "tends to collect a bag": ("bags", -1),
    "spares PAIR a bag": ("their_bags", 1),
}
_MOVE_ASKED = r"(?:that|Looking|A bid of \d+|\w\w)"  # the last is a card


def _does_harm(at: Evidence, figure: object, sign: int) -> bool:
    """In the deals that it shares with the choice."""
    option = at.options[at.asked]
    leads = (d.lead for d in option.differences if getattr(d.figure, "seat", d.figure) == figure)
    return option.is_worse and any(sign * lead > 0 for lead in leads)


def _register_harms() -> None:
    for words, harm in _HARMS.items():
        form(f"{_MOVE_ASKED} {words}")(lambda at, *_, harm=harm: _does_harm(at, *harm))


_register_harms()


@form(f"{_MOVE_ASKED} puts WHOSE nil at risk", f"{_MOVE_ASKED} makes life easier for WHOSE nil")
def harms_a_nil(at: Evidence, whose: str) -> bool:
    return _does_harm(at, at.place(whose), 1 if at.is_us(whose) else -1)


@form("(?:CARD|WHOSE spades) can do more on a later trick")
def is_worth_keeping(at: Evidence, card: str | None, whose: str | None) -> bool:
    kept = [card] if card else at.of_suit(at.hand, "S")
    played = at.asked if at.sentence.startswith("The idea") else at.best
    better = [own for own in kept if own in at.legal and not at.are_equal_later(own, played)]
    return any(map(at.wins, better)) and not at.wins(played)


@form("that breaks WHOSE nil", "(?:\\w\\w) breaks WHOSE nil")
def breaks_a_nil(at: Evidence, whose: str) -> bool:
    return at.options[at.asked].nils_made[at.place(whose)] == 0


@form("CARD is played too soon")
def should_wait(at: Evidence, card: str) -> bool:
    return _chance_to_win(at, at.choice, card) > at.options[card].takes_trick


def _subject(at: Evidence, clause: str) -> tuple[set[int], str]:
    """The places that a clause is about, and the rest of it."""
    words = clause.split(" ")
    length = 3 if words[1] == "and" else 1
    return {at.place(name) for name in words[:length:2]}, " ".join(words[length:])


def _nil_bid(at: Evidence, seat: int) -> str:
    is_blind = not at.view.looked[seat] and seat % 2 == at.side
    return f"{'bids' if seat else 'bid'} {'blind nil' if is_blind else 'nil'}"


@form("with MOVE, TEXT; with MOVE, OFTEN")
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


@form("MOVE tends to give (?:WHOSE side|PAIR) (more|fewer) (bags|tricks) than MOVE")
def tends(
    at: Evidence, best: str, whose: str | None, pair: str | None, way: str, noun: str, other: str
) -> bool:
    field = noun if whose and at.is_us(whose) else "their_bags"
    gap = getattr(_option(at, best), field) - getattr(_option(at, other), field)
    return gap > 0 if way == "more" else gap < 0


@form(
    "No rule of thumb explains it",
    "No one rule fits",
    "MOVE does better when the hand is played out",
)
def gains(at: Evidence, best: str | None = None) -> bool:
    return is_choice(at, best or at.best) and any(option.is_worse for option in _rivals(at))


@form("(?:[Tt]hat is only a rule of thumb, and the|The) coach (?:prefers|leans to) MOVE")
def is_choice(at: Evidence, move: str) -> bool:
    return _option(at, move) is at.choice


@form("(?:A bid of )?LIST is just as good(?: as MOVE)?", "(A look) is just as good as MOVE")
def does_as_well(at: Evidence, listed: str, best: str | None) -> bool:
    return all(map(_is_as_good, _options(at, listed))) and is_choice(at, best or at.best)


@form("(Nil|Blind nil) is just as good(?: as MOVE)?")
def nil_does_as_well(at: Evidence, _: str, best: str | None) -> bool:
    return does_as_well(at, "nil", best)


@form("It hardly matters")
def all_alike(at: Evidence) -> bool:
    return all(map(_is_as_good, at.options.values()))


@form("CARD is only slightly better than any other card")
def is_slightly_better(at: Evidence, card: str) -> bool:
    return is_choice(at, card) and all(o.is_worse and _costs_little(o) for o in _rivals(at))


@form("What matters is to keep CARD (?:for|to cover WHOSE nil) later")
def must_be_kept(at: Evidence, card: str, whose: str | None) -> bool:
    is_cover = not whose or (at.place(whose) == 2 and at.has_nil(whose))
    return card in at.legal and at.options[card].is_worse and is_cover


@form("It is close between LIST", "LIST may be as good")
def are_close(at: Evidence, listed: str) -> bool:
    return not any(option.is_worse for option in _options(at, listed))


@form("WHOSE nil fares about the same whichever card is played")
def nil_is_unmoved(at: Evidence, whose: str) -> bool:
    place = at.place(whose)
    return all(abs(o.nils_made[place] - at.choice.nils_made[place]) < 0.1 for o in _rivals(at))


@form("As for WHOSE nil, it survives OFTEN", "As for WHOSE nil, it OFTEN survives")
def nil_then_survives(at: Evidence, whose: str, often: str) -> bool:
    return means(often, at.choice.nils_made[at.place(whose)])


# Bids


@form("a (nil|blind nil) here survives (?:only )?OFTEN", "a (nil|blind nil) here OFTEN survives")
def nil_survives(at: Evidence, nil: str, often: str) -> bool:
    is_blind = at.view.hand is None
    return is_blind == (nil == "blind nil") and means(often, at.options["nil"].our_nil_made)


@form(
    "a (nil|blind nil) here and WHOSE nil survive together (?:only )?OFTEN",
    "a (nil|blind nil) here and WHOSE nil OFTEN survive together",
)
def both_nils_survive(at: Evidence, nil: str, whose: str, often: str) -> bool:
    return at.place(whose) == 2 and at.has_nil(whose) and nil_survives(at, nil, often)


@form("a bid of FIGURE is set OFTEN", "a bid of FIGURE is OFTEN set")
def is_set(at: Evidence, bid: str, often: str) -> bool:
    return means(often, 1 - at.options[bid].contract_made)


@form("A bid of FIGURE is too high: WHOSE side is (?:set OFTEN|OFTEN set)")
def is_too_high(at: Evidence, bid: str, whose: str, count: str | None, adverb: str | None) -> bool:
    is_worse = at.options[bid].is_worse and int(bid) > int(at.best)
    return is_worse and at.is_us(whose) and is_set(at, bid, count or adverb or "")


@form("A bid of FIGURE is too low: the hand can take more")
def is_too_low(at: Evidence, bid: str) -> bool:
    return at.options[bid].is_worse and int(bid) < int(at.best)


@form("(?:Looking|A bid of FIGURE) scores too little for (?:these cards|this score)")
def should_be_nil(at: Evidence, bid: str | None) -> bool:
    return at.best == "nil" and at.options[bid or "look"].is_worse


@form("a bid of FIGURE (leaves more bags|scores less when it is made)")
def underbids(at: Evidence, bid: str, loss: str) -> bool:
    has_bags = at.options[bid].bags > at.choice.bags
    return int(bid) < int(at.best) and (has_bags or "bags" not in loss)


@form("a (?:bid of )?MOVE (?:OFTEN )?wins the match this hand(?: OFTEN)?")
def ends_match(at: Evidence, bid: str, adverb: str | None, count: str | None) -> bool:
    return bid == at.best and means(adverb or count or "", at.choice.goes_out)


@form("It is a gamble: WHOSE side (?:OFTEN )?makes its contract(?: OFTEN)?")
def gambles(at: Evidence, whose: str, adverb: str | None, count: str | None) -> bool:
    return at.is_us(whose) and means(adverb or count or "", at.choice.contract_made)


# The plan


def _own_tricks(at: Evidence) -> float:
    return sum(chance for _, chance in at.choice.cards_win)


@form("the hand takes about FIGURE tricks?")
def takes_about(at: Evidence, tricks: str) -> bool:
    return abs(_own_tricks(at) - float(tricks)) <= 0.5


@form("the hand should take at least FIGURE tricks?")
def takes_at_least(at: Evidence, tricks: str) -> bool:
    return _own_tricks(at) >= int(tricks)


@form("(count on|Count on|hope for|Hope for) LIST")
def will_win(at: Evidence, verb: str, listed: str) -> bool:
    def holds(card: str) -> bool:
        if verb.endswith("on"):
            is_master = not at.over(card) and _chance_to_win(at, at.choice, card) >= 0.55
            spades = at.of_suit(at.hand, "S")[::-1]
            sure = max((n - len(at.over(own)) for n, own in enumerate(spades, 1)), default=0)
            return (
                is_master
                or card in spades[: max(sure, 0)]
                or (card == at.best and at.choice.takes_trick == 1)
            )
        suit = at.of_suit(at.hand, at.suit(card))
        chances = (_chance_to_win(at, at.choice, own) for own in suit[: suit.index(card) + 1])
        return len(at.over(card)) <= 2 and max(chances) >= 0.25

    return all(card in at.hand and holds(card) for card in cards_in(listed))


@form("CARD should win a later trick anyway")
def will_win_later(at: Evidence, card: str) -> bool:
    return _chance_to_win(at, at.choice, card) >= 0.5


@form("CARD should take a trick whenever it is played")
def wins_in_any_case(at: Evidence, card: str) -> bool:
    return all(_chance_to_win(at, option, card) >= 0.8 for option in at.options.values())


@form("lead CARD while it can still be (?:beaten|ruffed)", "lose the lead with CARD")
def leads_to_lose(at: Evidence, card: str) -> bool:
    return not at.trick and at.is_subject(card) and at.options[card].takes_trick < 0.4


@form("CARD is unlikely to win a trick")
def will_lose(at: Evidence, card: str) -> bool:
    return _chance_to_win(at, at.choice, card) < 0.3


@form("no card is likely to win")
def has_no_winner(at: Evidence) -> bool:
    return all(chance < 0.5 for _, chance in at.choice.cards_win)


@form("expect about (?:FIGURE from WHOSE (other |)spades)?(?: and )?(?:FIGURE from WHO)?")
def expects(
    at: Evidence, spades: str | None, whose: str, _: str, partners: str | None, who: str
) -> bool:
    unnamed = [card for card in at.of_suit(at.hand, "S") if card not in cards_in(at.sentence)]
    own = sum(_chance_to_win(at, at.choice, card) for card in unnamed)
    rest = at.choice.tricks - sum(at.view.tricks[at.side :: 2]) - _own_tricks(at)
    if spades and (at.place(whose) != 0 or abs(own - int(spades)) > 0.501):
        return False
    return not partners or (at.place(who) == 2 and abs(rest - int(partners)) <= 0.501)


@form("Take no trick")
def is_on_nil(at: Evidence) -> bool:
    return at.best == "nil" or at.view.bids[at.view.seat] == 0 == at.view.tricks[at.view.seat]


@form("Look, and then count the tricks")
def looks(at: Evidence) -> bool:
    return at.best == "look"


@form("attack WHOSE nil")
def can_attack(at: Evidence, whose: str) -> bool:
    return not at.is_us(whose) and at.has_nil(whose) and at.choice.nils_made[at.place(whose)] <= 0.9


@form("try to set them")
def can_set(at: Evidence) -> bool:
    return at.choice.opponents_set >= 0.15


@form("play to set them", "There is still a small chance to set PAIR")
def may_set(at: Evidence, pair: str | None = None) -> bool:
    return at.choice.opponents_set > 0 and (not pair or at.are_them(pair))


@form("WHOSE side must score all that it can", "a small bid gains too little")
def needs_points(at: Evidence, whose: str = "") -> bool:
    return _is_borne_out(at) and (ends_soon(at) and at.is_us(whose) if whose else at.best == "nil")


@form("try to stop them going out")
def they_may_go_out(at: Evidence) -> bool:
    return at.choice.they_go_out >= 0.5


@form("keep the bags down")
def bags_cost(at: Evidence) -> bool:
    return at.view.rules.bag_penalty


@form("the main danger is (?:CARD|in SUITs)")
def endangers_nil(at: Evidence, card: str | None, suit: str | None) -> bool:
    nil = at.options.get("nil", at.choice)
    risks = {
        letter: sum(_chance_to_win(at, nil, own) for own in at.of_suit(at.hand, letter))
        for letter in "CDHS"
    }
    is_top = not card or at.of_suit(at.hand, at.suit(card))[-1:] == [card]
    return is_top and risks[at.suit(card) if card else SUITS[suit or ""]] == max(risks.values()) > 0


def _dangers(at: Evidence) -> Iterator[tuple[str, float]]:
    choice = at.choice
    if choice.nils_made[2] is not None and choice.nils_made[2] > 0.02:
        yield "nil", 1 - choice.nils_made[2]
    if choice.contract_made:
        yield from ((words, 1 - choice.contract_made) for words in ("being set", "is ruffed"))
    yield "the bag penalty", choice.bag_penalty % 1
    yield "losing", choice.they_go_out


@form(r"the main danger is (to \S+ nil|being set|that .. is ruffed|the bag penalty|losing the .*)")
def is_main_danger(at: Evidence, danger: str) -> bool:
    chances = dict(_dangers(at))
    chance = next((chance for words, chance in chances.items() if words in danger), 1)
    if not all(card in at.hand and at.suit(card) != "S" for card in cards_in(danger)):
        return False
    return chance >= max(0.1, *chances.values())


@form("(?:the|WHOSE) contract should be safe")
def should_make(at: Evidence, whose: str | None) -> bool:
    return (not whose or at.is_us(whose)) and at.choice.contract_made >= 0.85


@form("the contract is all but lost")
def should_fail(at: Evidence) -> bool:
    return at.choice.contract_made < 0.1


@form("WHOSE side should get the one trick that it needs later")
def should_get(at: Evidence, whose: str) -> bool:
    return should_make(at, whose) and at.short(at.side) == 1


@form("WHOSE nil is all but safe with any card")
def nil_is_safe(at: Evidence, whose: str) -> bool:
    return all(option.nils_made[at.place(whose)] >= 0.95 for option in at.options.values())


@form("The score decides")
def ends_soon(at: Evidence) -> bool:
    return max(option.goes_out + option.they_go_out for option in at.options.values()) >= 0.3


@form("the main danger is bags", "there is little danger")
def is_safe(at: Evidence) -> bool:
    if is_on_nil(at) and (at.choice.nils_made[0] or 0) > 0.02:
        return at.choice.nils_made[0] > 0.6
    return all(chance < 0.1 for _, chance in _dangers(at))


# Inferences


def _void_chance(at: Evidence, who: str, suit: str) -> float:
    letter = SUITS.get(suit, suit)
    if at.is_void(seat_of(who), letter) or not at.of_suit(at.out, letter):
        return 1
    return at.holdings.voids["CDHS".index(letter)][at.place(who)]


@form("WHO (?:is|are) out of SUITs")
def is_void(at: Evidence, who: str, suit: str) -> bool:
    return _void_chance(at, who, suit) == 1 if at.place(who) else not at.of_suit(at.hand, suit)


@form("WHO (?:is|are) probably out of SUITs")
def is_probably_void(at: Evidence, who: str, suit: str) -> bool:
    return _void_chance(at, who, suit) >= _PROBABLY


@form("WHO probably ha(?:s|ve) CARD")
def probably_holds(at: Evidence, who: str, card: str) -> bool:
    return card in at.out and dict(at.holdings.cards)[card][at.place(who)] >= _PROBABLY


@form("WHO ha(?:s|ve) CARD, since nobody else has SUITs")
def must_hold(at: Evidence, who: str, card: str, suit: str) -> bool:
    others = {0, 1, 2, 3} - {at.view.seat, seat_of(who)}
    return card in at.of_suit(at.out, suit) and all(at.is_void(s, SUITS[suit]) for s in others)


@form("that WHO may (?:throw a danger on it|win it with a spade)")
def may_show_out(at: Evidence, who: str) -> bool:
    return is_probably_void(at, who, at.suit(at.card))


@form("WHO could throw a danger on a SUIT")
def would_free_nil(at: Evidence, who: str, suit: str) -> bool:
    return bool(at.of_suit(at.legal, suit)) and at.has_nil(who) and is_probably_void(at, who, suit)


@form("that an opponent must spend a spade or let the trick go")
def forces_a_ruff(at: Evidence) -> bool:
    return may_be_ruffed(at, at.card)


@form("WHO may overruff")
def may_overruff(at: Evidence, who: str) -> bool:
    return at.is_to_come(who) and is_probably_void(at, who, at.suit(at.trick[0][1]))


@form("keep away from SUITs, which may be ruffed", "CARD may be ruffed")
def may_be_ruffed(at: Evidence, suit_or_card: str) -> bool:
    suit = suit_or_card if suit_or_card in SUITS else at.suit(suit_or_card)
    opponents = [name for name in ("You", "West", "North", "East") if not at.is_us(name)]
    return any(is_probably_void(at, name, suit) for name in opponents)


@form("(WHO [^,]+), (since|having|going by) TEXT")
def has_evidence(at: Evidence, claim: str, who: str, link: str, clue: str) -> bool:
    """Each clue is a fact that the mover has seen."""
    seat, suit = seat_of(who), claim.split()[-1][:-1]
    if found := re.fullmatch(r"bid (\d+)(?: and taken only (\d+))?", clue):
        is_fact = (at.view.bids[seat], at.view.tricks[seat]) == (int(found[1]), int(found[2] or 0))
    elif found := re.fullmatch(r"only (\d+) (?:is|are) still out", clue):
        is_fact = len(at.of_suit(at.out, suit)) == int(found[1])
    elif found := re.fullmatch(r"dropped (\w\w) under (\w\w)", clue):
        is_fact = (seat, found[1]) in at.view.plays and did_not_beat(at, who, found[2])
    elif clue.startswith("failed to ruff"):
        is_fact = did_not_beat(at, who, cards_in(clue)[0])
    else:
        is_fact = clue == "the bids and the play" or all(
            is_true(at, part) for part in clue.split(" and ")
        )
    return is_fact and is_true(at, claim)


@form("WHO bid nil")
def bid_nil(at: Evidence, who: str) -> bool:
    return at.view.bids[seat_of(who)] == 0


@form("WHO did not beat CARD")
def did_not_beat(at: Evidence, who: str, card: str) -> bool:
    plays = at.view.plays
    place = [played for _, played in plays].index(card)
    later = dict(plays[place + 1 : place - place % 4 + 4])
    return seat_of(who) in later and not at.beats(later[seat_of(who)], card)
