"""The technique that makes the coach's bid better than another."""

from spades_env._core.bits import SPADES
from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.count import Count, exposed_cards
from spades_env.agents.coach.outcomes import Figure
from spades_env.agents.coach.plan import nil_danger, own_tricks, sources
from spades_env.agents.coach.situation import Idea, Situation
from spades_env.cards import NIL, PROMOTED
from spades_env.wording import (
    ME,
    PARTNER,
    happens,
    is_count,
    listed,
    often,
    plural,
    points_words,
)

_BIG_LEAD = 100
_USUAL_BID = 3
_HIGH_TABLE, _LOW_TABLE = 12, 10  # totals of the four bids
_GOOD_COVER = 4  # a partner's bid
_SOUND_NIL, _EVEN = 0.6, 0.55  # chances
_RISKY = 0.85  # A contract that is made less often is worth a warning.
_IN_REACH = 0.3  # the chance that the match ends with this hand
_MARGIN = 0.9  # A bid this far from the tricks that the hand takes is not a plain count of them.
_ANY_GAIN: tuple[Figure, ...] = ()


def bid_ideas(at: Situation, rival: Option) -> list[Idea]:
    """Those that may explain the choice against `rival`, the most particular first."""
    if not at.hand:
        return [_blind_nil(at)]
    other = rival.actions[0] - NIL
    ideas = [_go_out(at), _stay_in(at, rival)]
    if at.bid == 0:
        ideas.append(_nil(at))
    elif other == 0:
        ideas.append(Idea("avoid-nil", "Do not risk nil", nil_risk(at), _ANY_GAIN))
    else:
        counted, spare = Count.of(at.view).bid, own_tricks(at) - at.bid
        is_risky = (rival.contract_made or 0) < _RISKY
        if other > at.bid and is_risky and (counted > at.bid or spare >= _MARGIN):
            ideas.append(_bid_safely(at, rival))
        elif other < at.bid and (0 < counted < at.bid or -spare >= _MARGIN):
            ideas.append(_bid_up(at, rival))
        ideas.append(_count_tricks(at))
    return [idea for idea in ideas if idea]


def nil_chance(at: Situation, *, too_low: bool = False) -> str:
    """`a nil here survives 6 times in 10`, with an `only` if that is `too_low`."""
    how_often = often(at.analysis.option(NIL).our_nil_made or 0)
    only = " only" if too_low and is_count(how_often) else ""
    nil = f"a {'nil' if at.hand else 'blind nil'} here"
    if at.view.bids[PARTNER] == 0:  # The table of figures gives the chance of both, too.
        return happens(f"{nil} and {at.nil_words(PARTNER)}", f"survive together{only}", how_often)
    return happens(nil, f"survives{only}", how_often)


def nil_risk(at: Situation) -> str:
    """What speaks against a nil, by name."""
    nil = at.analysis.option(NIL)
    if nil.nils_made[ME] == 0 and at.sure_spades:
        spades = at.held(SPADES)
        if at.is_master(spades[-1]):
            return f"{spades[-1]} must take a trick"
        return f"one of {listed(spades[::-1])} must take a trick"
    chance = nil_chance(at, too_low=(nil.nils_made[ME] or 0) < _SOUND_NIL)
    danger = nil_danger(at, nil) if at.hand else None
    return f"{chance}, and {danger}" if danger else chance


def set_risk(subject: str, bid: Option) -> str:
    return happens(f"{subject} is", "set", often(1 - (bid.contract_made or 0)))


def _lead(at: Situation) -> int:
    return at.view.scores[0] - at.view.scores[1]


def _score_words(at: Situation) -> str:
    return f"{at.we} is {abs(_lead(at))} {'ahead' if _lead(at) > 0 else 'behind'}"


def _blind_nil(at: Situation) -> Idea:
    if at.analysis.action == NIL:
        detail = f"{_score_words(at)}, and {nil_chance(at)}"
        return Idea("blind-nil", "Risk a blind nil", detail, _ANY_GAIN)
    loss = f"a failed one loses {at.rules.blind_nil_points}"
    detail = f"{_score_words(at)}, but {nil_chance(at, too_low=True)}, and {loss}"
    return Idea("blind-nil", "Look first", detail, _ANY_GAIN)


def _go_out(at: Situation) -> Idea | None:
    if (short := at.rules.target - at.view.scores[0]) <= 0 or at.choice.goes_out < _IN_REACH:
        return None
    bid = f"a bid of {at.bid}" if at.bid else "a nil"
    wins = happens(bid, "wins the match this hand", often(at.choice.goes_out))
    detail = f"{at.we} needs {points_words(short)}, and {wins}"
    # Where going out is likely, that is the point of the bid, however it beats another.
    aims: tuple[Figure, ...] = _ANY_GAIN if at.choice.goes_out >= _EVEN else ("goes_out",)
    return Idea("bid-to-go-out", "Bid to go out", detail, aims)


def _stay_in(at: Situation, rival: Option) -> Idea | None:
    if (short := at.rules.target - at.view.scores[1]) <= 0 or rival.they_go_out < _IN_REACH:
        return None
    if (at.choice.opponents_set or 0) >= _IN_REACH:
        way = "play to set them"
    else:
        way = f"{at.we} must score all that it can"
    detail = f"{at.they} need {points_words(short)}, so {way}"
    return Idea("bid-to-stay-in", "Bid to stay in the match", detail, ("they_go_out",))


def _nil(at: Situation) -> Idea:
    cover, chance = at.view.bids[PARTNER] or 0, at.choice.nils_made[ME] or 0
    if chance < _EVEN:
        need = f"{_score_words(at)}, and " if _lead(at) < 0 else ""
        detail = f"{nil_chance(at, too_low=True)}, but {need}a small bid gains too little"
        return Idea("bid-nil", "Gamble on nil", detail, _ANY_GAIN)
    if cover >= _GOOD_COVER:
        cause = f"{at.seats.whose(PARTNER)} bid of {cover} promises cover"
    elif all(card[0] not in "QKA" and card not in PROMOTED[at.rules.deck] for card in at.hand):
        cause = "no card is above a jack"
    elif not exposed_cards(at.view):
        cause = "every high card has low ones to hide behind"
    else:
        cause = f"it is worth {at.rules.nil_points}"
    return Idea("bid-nil", "Bid nil", f"{cause}, and {nil_chance(at)}", _ANY_GAIN)


def _table_words(at: Situation, rival: Option) -> str | None:
    """The other bids, if they would make the table's total high with `rival`, or else low."""
    bids, other = [bid for bid in at.view.bids if bid is not None], rival.actions[0] - NIL
    total, is_high = sum(bids) + _USUAL_BID * (3 - len(bids)) + other, other > at.bid
    if len(bids) < 2 or (total < _HIGH_TABLE if is_high else total > _LOW_TABLE):
        return None
    if is_high:
        return f"the others have bid {sum(bids)} already"
    return f"the others have bid only {sum(bids)}" + " so far" * (len(bids) < 3)


def _bid_safely(at: Situation, rival: Option) -> Idea:
    cause = _table_words(at, rival) or (_score_words(at) if _lead(at) >= _BIG_LEAD else None)
    risk = set_risk(f"a bid of {rival.actions[0] - NIL}", rival)
    detail = f"{cause}, and {risk}" if cause else risk
    return Idea("bid-safely", "Bid safely", detail, ("contract_made",))


def _bid_up(at: Situation, rival: Option) -> Idea:
    leaves_bags = at.rules.bag_penalty and rival.bags > at.choice.bags
    if at.view.bids[PARTNER] == 0:
        cause = f"covering {at.nil_words(PARTNER)} brings extra tricks"
    elif leaves_bags and at.is_near_penalty(ME):
        cause = f"{at.we} carries {plural(at.view.bags[0], 'bag')}"
    elif _lead(at) <= -_BIG_LEAD:
        cause, leaves_bags = _score_words(at), False
    else:
        cause = _table_words(at, rival) or _total_words(at)
    loss = "leaves more bags" if leaves_bags else "scores less when it is made"
    detail = f"{cause}, and a bid of {rival.actions[0] - NIL} {loss}"
    return Idea("bid-up", "Bid up", detail, _ANY_GAIN)


def _total_words(at: Situation) -> str:
    if own_tricks(at) >= at.bid:
        return f"the hand should take at least {plural(at.bid, 'trick')}"
    tricks = max(round(2 * own_tricks(at)) / 2, 0.5)
    return f"the hand takes about {tricks:g} {'trick' if tricks <= 1 else 'tricks'}"


def _count_tricks(at: Situation) -> Idea:
    detail = sources(at) or "no card is likely to win"
    return Idea("count-tricks", f"Count {at.my} tricks", detail, _ANY_GAIN)
