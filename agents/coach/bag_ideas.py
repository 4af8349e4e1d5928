"""Tests for the techniques that the state of the contracts calls for: sets, and bags."""

from spades_env.agents.coach.inferences import void_in
from spades_env.agents.coach.outcomes import Figure
from spades_env.agents.coach.situation import CardTest, Idea, Situation
from spades_env.wording import LEFT, ME, PARTNER, RIGHT, plural

BAG_AIMS: tuple[Figure, ...] = ("bags", "bag_penalty", "their_bags", "their_bag_penalty")

SET_IN_REACH = 0.2  # a chance

_LOOKS_SAFE = 0.9  # Below this, the plan calls a set the main danger.
_FEW_TRICKS = 3  # A side that needs more than this is not yet thinking of bags.
_LIKELY_TO_LOSE = 0.35  # the most chance of taking the trick, for a card that is led to lose it
_MORE_LATER = 0.15  # how much likelier it must be to win if it is kept
_SPARE_TRICKS = 2  # With more than this to spare, the opponents' contract is not the first thought.


def their_need_words(at: Situation) -> str:
    need = at.needs(LEFT)
    share = (
        f"{need} of the last {at.tricks_left} tricks" if need < at.tricks_left else "every trick"
    )
    return f"{at.they} need {share}"


def _go_for_set(at: Situation, card: str) -> Idea | None:
    is_close = at.tricks_left - at.needs(LEFT) <= _SPARE_TRICKS
    has_own_need = at.is_fighting(ME) and at.tricks_count(ME)
    if not at.is_fighting(LEFT) or (has_own_need and not is_close) or not at.wins(card):
        return None
    if not (at.winner in (LEFT, RIGHT) or (not at.trick and at.is_master(card))):
        return None
    if (at.choice.opponents_set or 0) < SET_IN_REACH:
        return None
    how = f"so {at.play_words(card)}" if at.trick else f"and {at.tops_words(card)}"
    detail = f"{their_need_words(at)}, {how}"
    return Idea("go-for-set", "Go for the set", detail, ("opponents_set",))


def _after_failed_nil(at: Situation, how: str) -> Idea | None:
    if at.tricks_count(ME) or at.has_nil(ME) or not at.is_fighting(ME):
        return None
    partner = at.says(PARTNER, "need", "needs")
    detail = f"a failed nil's tricks do not count, and {partner} them, so {how}"
    return Idea("make-contract", f"Make {at.my} contract", detail, ("contract_made",))


def _shed_for_partner(at: Situation, card: str) -> Idea | None:
    return _after_failed_nil(at, _shed_words(card)) if _sheds_winner(at, card) else None


def _leave_to_partner(at: Situation, card: str) -> Idea | None:
    if not at.trick:
        loses = not at.is_master(card) and _takes_trick(at, card) <= _LIKELY_TO_LOSE
        return _after_failed_nil(at, f"lose the lead with {card}") if loses else None
    if at.wins(card) or not at.can_win or PARTNER not in (at.winner, *at.to_come):
        return None
    return _after_failed_nil(at, f"let this one go with {card}")


def _takes_trick(at: Situation, card: str) -> float:
    return at.option(card).takes_trick or 0


def _chances_if_kept(at: Situation, card: str) -> list[float]:
    """The card's chance of taking a later trick, after each of the other options."""
    others = (option for option in at.analysis.options if option is not at.option(card))
    return [at.card_chances(option)[card] for option in others]


def _bags_cost(at: Situation) -> bool:
    """As a rule they do, but not under every house rule, nor in the last hand of a match."""
    goes_on = at.choice.goes_out + at.choice.they_go_out < _LOOKS_SAFE
    is_counted = at.rules.bag_penalty and (goes_on or any(map(at.is_near_penalty, (ME, LEFT))))
    return is_counted or at.rules.overtrick_points < 0


def _enough_words(at: Situation) -> str | None:
    """Why the mover's side can afford to lose this trick, if it can."""
    if None in at.view.bids or not _bags_cost(at):
        return None
    if at.is_fighting(ME):
        if (at.choice.contract_made or 0) < _LOOKS_SAFE:
            return None
        if at.is_near_penalty(ME):
            return f"{at.we} is on {plural(at.bags_now(ME), 'bag')} and should make its contract"
        if at.needs(ME) > _FEW_TRICKS or any(map(at.has_nil, range(4))):
            return None
        if at.needs(ME) > 1:
            return f"{at.my} contract should be safe"
        return f"{at.we} should get the one trick that it needs later"
    if at.needs(ME):
        return f"{at.my} contract is lost"
    return f"{at.my} contract is made" if at.view.contracts[0] else f"{at.we} has no contract"


def _losing_words(at: Situation, card: str) -> str | None:
    """How the card sets out to lose this trick, if it does."""
    if not at.trick:
        is_low = at.is_low(card) and not (at.lower(card) or at.is_master(card))
        return f"try to lose the lead with {card}" if is_low else None
    if at.wins(card) or not at.can_win or at.winner == PARTNER:
        return None
    return at.play_words(card) + (" and do not ruff" if at.discards(card) else "")


def _hand_over_bag(at: Situation, card: str) -> Idea | None:
    if None in at.view.bids or at.needs(LEFT) or not _bags_cost(at):
        return None
    if not (losing := _losing_words(at, card)):
        return None
    if not at.is_near_penalty(LEFT):
        return None
    detail = f"{at.they} are on {plural(at.bags_now(LEFT), 'bag')}, so {losing}"
    if at.is_fighting(ME):
        if (at.choice.contract_made or 0) < _LOOKS_SAFE:
            return None
        detail = f"{at.my} contract should be safe, and {detail}"
    return Idea("hand-over-bag", "Hand over a bag", detail, BAG_AIMS)


def _shed_to_hand_over(at: Situation, card: str) -> Idea | None:
    if None in at.view.bids or not (at.is_near_penalty(LEFT) and _sheds_winner(at, card)):
        return None
    shed = f"{_shed_words(card)}, to leave them more tricks"
    detail = f"{at.they} are on {plural(at.bags_now(LEFT), 'bag')}, so {shed}"
    return Idea("hand-over-bag", "Hand over a bag", detail, ("their_bags", "their_bag_penalty"))


def _duck(at: Situation, how: str | None) -> Idea | None:
    if not (how and (enough := _enough_words(at))):
        return None
    return Idea("duck-bag", "Duck a bag", f"{enough}, so {how}", BAG_AIMS)


def _duck_trick(at: Situation, card: str) -> Idea | None:
    return _duck(at, _losing_words(at, card))


def _sheds_winner(at: Situation, card: str) -> bool:
    """Whether the card loses this trick, and might have won a later one."""
    if at.wins(card) or not (at.lower(card) or (at.discards(card) and not at.higher(card))):
        return False
    return at.is_master(card) or at.out_above(card) != at.still_out(at.suit(card))


def _shed_words(card: str) -> str:
    return f"get rid of {card} while it cannot win"


def _shed_high_card(at: Situation, card: str) -> Idea | None:
    return _duck(at, _shed_words(card)) if _sheds_winner(at, card) else None


def _lose_it_now(at: Situation, card: str) -> Idea | None:
    if at.trick or (now := _takes_trick(at, card)) > _LIKELY_TO_LOSE:
        return None
    if max(_chances_if_kept(at, card), default=0) - now < _MORE_LATER:
        return None
    fate = "ruffed" if at.is_master(card) else "beaten"
    return _duck(at, f"lead {card} while it can still be {fate}")


def _win_now(at: Situation, card: str, detail: str) -> Idea | None:
    """For a trick that the side will take in any case, where a late one would bring others."""
    made = at.choice.contract_made or 0
    if at.is_fighting(ME) and (made < _LOOKS_SAFE or at.needs(ME) == at.tricks_left):
        return None
    is_time = at.needs(ME) <= _FEW_TRICKS or at.is_near_penalty(ME)
    if None in at.view.bids or not (is_time and _bags_cost(at)):
        return None
    if _takes_trick(at, card) < _LOOKS_SAFE:
        return None
    return Idea("duck-bag", "Win now, to avoid a bag later", detail, BAG_AIMS)


def _take_sure_trick(at: Situation, card: str) -> Idea | None:
    if min(_chances_if_kept(at, card), default=0) < _LOOKS_SAFE:
        return None
    how = f"{at.play_words(card)} while there is still time to lose the lead"
    return _win_now(at, card, f"{card} should take a trick whenever it is played, so {how}")


def _keep_low_card(at: Situation, card: str) -> Idea | None:
    if not at.wins(card) or not (lower := at.lower(card)):
        return None
    spend = f"spend {card} now and keep {lower[0]} to lose a trick with"
    if not at.is_fighting(ME):
        return None if at.higher(card) else _duck(at, spend)
    return _win_now(at, card, f"{at.we} needs {plural(at.needs(ME), 'more trick')}, so {spend}")


def _share_partners_trick(at: Situation, card: str) -> Idea | None:
    if at.winner != PARTNER or not at.wins(card):
        return None
    if at.to_come and (
        not at.is_master(at.top) or void_in(at, at.suit(at.trick[0][1]), at.to_come)
    ):
        return None
    return _duck(at, f"spend {card} on a trick that {at.we} is winning anyway")


BAG_TESTS: tuple[CardTest, ...] = (
    _go_for_set,
    _shed_for_partner,
    _leave_to_partner,
    _hand_over_bag,
    _shed_to_hand_over,
    _duck_trick,
    _shed_high_card,
    _share_partners_trick,
    _keep_low_card,
    _take_sure_trick,
    _lose_it_now,
)
