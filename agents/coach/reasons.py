"""The coach's reasons: the idea behind a move, named only where the forecasts bear it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bag_ideas import BAG_AIMS, BAG_TESTS, SET_IN_REACH, their_need_words
from spades_env.agents.coach.bid_ideas import bid_ideas, nil_chance, set_risk
from spades_env.agents.coach.contrasts import contrast_words, main_difference, name_of
from spades_env.agents.coach.count import Count
from spades_env.agents.coach.faults import fault
from spades_env.agents.coach.nil_ideas import nil_tests
from spades_env.agents.coach.outcomes import CardWins, NilMade
from spades_env.agents.coach.plan import nil_danger, sources
from spades_env.agents.coach.situation import CardTest, Idea, Inference, Situation
from spades_env.agents.coach.trick_ideas import TRICK_AIMS, TRICK_TESTS
from spades_env.cards import CARD_NAMES, NIL
from spades_env.wording import (
    LEFT,
    ME,
    PARTNER,
    RIGHT,
    happens,
    listed,
    named_sentence,
    often,
    sentence,
)

_MOST_NAMED = 3  # options in one sentence
_SAME_POINTS, _SAME_CHANCE = 3.0, 0.005  # A player would not care about smaller costs.
_TEMPTING_NIL = 0.45  # A nil that succeeds this often is worth explaining away.
_SAME_NIL = 0.1  # Two chances of a nil that are nearer than this are alike.
_LEAST_NIL_GAIN = 0.05
_SAFE_NIL = 0.95
_RISKIER = 0.05  # a gap in the chance of the contract that is worth a word
_NEAREST_BIDS = 3
# These are plans, and not habits that a player would follow without a gain in sight.
_NOT_HABITS = (
    "make-contract",
    "go-for-set",
    "draw-trumps",
    "safe-lead",
    "give-ruff",
    "set-up-winner",
)


@dataclass(frozen=True)
class Reason:
    text: str  # one or two sentences
    technique: str | None = None  # a key of `TECHNIQUES`
    inference: Inference | None = None  # the one that the text relies on


def for_choice(at: Situation) -> Reason:
    """Why the coach chooses its move."""
    rivals = at.analysis.options[1:]
    if not rivals:
        return Reason(_no_choice(at))
    if at.view.phase == "bidding":
        return _for_bid(at)
    if idea := _card_idea(at, rivals):
        if not isinstance(idea.aims[0], NilMade) and (for_nil := _play_for_our_nil(at)):
            return Reason(f"{for_nil} {idea.sentence}", idea.technique)
        afterword = idea.inference.statement if idea.inference else _nil_afterword(at, idea)
        afterword = afterword or _set_afterword(at, idea) or _equals_afterword(at, idea)
        return Reason(_joined(idea.sentence, afterword), idea.technique, idea.inference)
    return Reason(_without_technique(at, rivals))


def against(at: Situation, action: int) -> Reason:
    """Why the choice is better than `action`, which is another option."""
    rival = at.analysis.option(action)
    if not rival.is_worse:
        best, other = name_of(at, at.analysis.action), name_of(at, action)
        if _is_as_good(rival):
            return Reason(sentence(f"{other} is just as good as {best}"))
        return Reason(f"The coach leans to {best}, but {other} may be as good.")
    is_bid = at.view.phase == "bidding"
    idea = _bid_idea(at, [rival]) if is_bid else _card_idea(at, [rival])
    wrong = fault(at, action) or ""
    if idea is None:
        return Reason(_joined(wrong, _unexplained(at, [rival], action)))
    # These say what is wrong with the other bid themselves.
    is_whole = idea.technique in ("avoid-nil", "blind-nil", "bid-safely")
    return Reason(_joined("" if is_whole else wrong, idea.sentence), idea.technique)


def for_move(at: Situation, action: int) -> str:
    """What can be said for any legal move, and how it compares with the choice."""
    if action in at.choice.actions:
        text, best = for_choice(at).text, at.analysis.action
        if action == best or len(at.analysis.options) == 1:
            return text
        return f"{CARD_NAMES[action]} is just as good as {CARD_NAMES[best]}. {text}"
    comparison = against(at, action).text
    if at.analysis.option(action).is_worse:
        return f"The coach prefers {name_of(at, at.analysis.action)}. {comparison}"
    if action < NIL and (idea := next(_ideas_in(at, CARD_NAMES[action]), None)):
        return _joined(f"The idea: {idea[1].detail}.", comparison)
    return _joined(sentence(nil_chance(at)) if action == NIL else "", comparison)


# Whether the forecasts bear an idea out


def _gain(idea: Idea, rival: Option) -> float:
    """The points that the choice gains over `rival` in what the idea aims at."""
    return sum(
        difference.points
        for difference in rival.differences
        if difference.figure in idea.aims
        or (isinstance(difference.figure, CardWins) and "tricks" in idea.aims)
    )


def _helps_with_nil(at: Situation, idea: Idea, rival: Option) -> bool:
    """A nil outweighs all else in a player's mind, so it need not be the largest part of a gain."""
    nil = idea.aims[0]
    if not isinstance(nil, NilMade) or _is_as_good(rival):
        return False
    lead = (at.choice.nils_made[nil.seat] or 0) - (rival.nils_made[nil.seat] or 0)
    is_ahead = (-lead if nil.seat % 2 else lead) >= _LEAST_NIL_GAIN
    largest = max((difference.points for difference in rival.differences), default=0)
    return 0 < _gain(idea, rival) >= largest / 3 or is_ahead


def _shows_in_forecasts(idea: Idea, rival: Option) -> bool:
    """Whether the choice does better than `rival`, and largely in the way that the idea says."""
    if _is_as_good(rival):
        return False
    if not idea.aims:
        return rival.is_worse or main_difference(rival) is not None
    largest = max((difference.points for difference in rival.differences), default=0)
    return _gain(idea, rival) > 0 and 2 * _gain(idea, rival) >= largest


def _is_only_explanation(idea: Idea, rival: Option) -> bool:
    """Whether `rival` is clearly worse, and the forecasts point to no other cause.

    The critic sees gains that a few dozen deals are too few to trace to any one forecast.
    """
    is_about_cards = "tricks" in idea.aims or isinstance(idea.aims[0], NilMade)
    other_cause = any(each.is_clear and each.points > 0 for each in rival.differences)
    return is_about_cards and rival.is_worse and _gain(idea, rival) >= 0 and not other_cause


def _is_as_good(option: Option) -> bool:
    small = option.points_cost < _SAME_POINTS and option.cost < _SAME_CHANCE
    return small and not option.is_worse


# Cards


def _needs_tricks(at: Situation) -> bool:
    return None in at.view.bids or (at.is_fighting(ME) and at.tricks_count(ME))


def _ideas_in(at: Situation, card: str) -> Iterator[tuple[CardTest, Idea]]:
    tests = [*nil_tests(at)]
    if at.view.phase == "playing" and not at.has_nil(ME):
        # A player who needs no tricks should not hear how to win them, unless for a set.
        tests += [*BAG_TESTS, *(TRICK_TESTS if _needs_tricks(at) or at.is_fighting(LEFT) else ())]
    return ((test, idea) for test in tests if (idea := test(at, card)))


def _card_idea(at: Situation, rivals: Sequence[Option]) -> Idea | None:
    """The first idea in the choice that is borne out against a rival that lacks it."""
    found = [
        (idea, [rival for rival in rivals if not test(at, CARD_NAMES[rival.actions[0]])])
        for test, idea in _ideas_in(at, CARD_NAMES[at.analysis.action])
    ]
    for is_borne_out in (partial(_helps_with_nil, at), _shows_in_forecasts, _is_only_explanation):
        for idea, lacking in found:
            if any(is_borne_out(idea, rival) for rival in lacking):
                return idea
    return None


def _without_technique(at: Situation, rivals: Sequence[Option]) -> str:
    worse = [rival for rival in rivals if rival.is_worse]
    if len(worse) == len(rivals) or any(map(main_difference, worse)):
        text = _unexplained(at, worse)
        return text if " nil" in text else _joined(text, _nil_afterword(at, None))
    close = [name_of(at, rival.actions[0]) for rival in rivals if not rival.is_worse]
    if all(map(_is_as_good, rivals)):
        verdict = "It hardly matters"
    else:
        names = listed([name_of(at, at.analysis.action), *close[:_MOST_NAMED]])
        verdict = f"It is close between {names}"
    natural, seat = _natural_play(at), _first_nil(at)
    if seat in (ME, PARTNER) and _is_nil_safe(at, seat):
        return f"{verdict}: {at.nil_words(seat)} is all but safe with any card."
    if seat is not None:
        is_news = _is_nil_unmoved(at, seat) and " nil" not in natural
        verdict += f", even for {at.nil_words(seat)}" * is_news
    if natural and (seat is None or " nil" in verdict + natural):
        return f"{verdict}. {natural}"
    verdict += f": {fact}." if (fact := _plain_fact(at)) else "."
    return verdict if " nil" in verdict else _joined(verdict, _nil_afterword(at, None))


def _is_a_habit(at: Situation, idea: Idea) -> bool:
    if idea.aims == TRICK_AIMS and not _needs_tricks(at):
        return idea.technique == "keep-high-cards"
    if idea.aims == BAG_AIMS:
        return not at.is_fighting(ME) and (at.choice.opponents_set or 0) < SET_IN_REACH
    return idea.technique not in _NOT_HABITS


def _natural_play(at: Situation) -> str:
    """The habit that the coach's card follows, with no claim that it gains by that."""
    found = _ideas_in(at, CARD_NAMES[at.analysis.action])
    ideas = (idea for _, idea in found if _is_a_habit(at, idea))
    if (idea := next(ideas, None)) is None:
        return ""
    nil = idea.aims[0]
    if not isinstance(nil, NilMade) or " nil" in idea.detail:
        return f"The natural play: {idea.detail}."
    purpose = f"{'against' if nil.seat % 2 else 'for'} {at.nil_words(nil.seat)}"
    return f"The natural play {purpose}: {idea.detail}."


def _play_for_our_nil(at: Situation) -> str:
    """The side's own nil comes first, if the card serves it, even where it gains something else."""
    seat, natural = _first_nil(at), _natural_play(at)
    is_at_risk = seat in (ME, PARTNER) and not _is_nil_safe(at, seat)
    return natural if is_at_risk and " nil" in natural else ""


def _plain_fact(at: Situation) -> str | None:
    """Why there is little to choose between the cards, if that is plain to see."""
    if at.trick and at.winner == PARTNER and not at.wins(CARD_NAMES[at.analysis.action]):
        return f"{at.top_words} is winning the trick"
    if at.trick and not at.can_win:
        return f"{at.seats.name(ME)} cannot beat {at.top_words}"
    if None not in at.view.bids and not (at.is_fighting(ME) or at.is_fighting(LEFT)):
        return "neither contract is in doubt"
    return None


def _unexplained(at: Situation, worse: Sequence[Option], action: int | None = None) -> str:
    """For a real gain over `worse` that no technique accounts for."""
    rival = max(worse, key=lambda each: (main_difference(each) is not None, each.policy_prob))
    difference, named = main_difference(rival), rival.actions[0] if action is None else action
    gain = (difference and contrast_words(at, named, difference)) or (
        f"{name_of(at, at.analysis.action)} does better when the hand is played out"
    )
    if at.view.phase != "playing":
        return f"No rule of thumb explains it, but {gain}."
    trade = _trade_words(at, CARD_NAMES[at.analysis.action], CARD_NAMES[named])
    return f"No one rule fits, but it pays to {trade}: {gain}."


def _trade_words(at: Situation, best: str, other: str) -> str:
    """What playing one card does, that playing the other does not."""
    if at.trick and at.wins(best) and not at.wins(other):
        return at.play_words(best)
    if at.suit(best) == at.suit(other) and at.beats(best, other):
        return f"spend {best} now and keep {other} for later"
    return f"{at.play_words(best)} and keep {other} for later"


def _first_nil(at: Situation) -> int | None:
    """The nil that is most on the mover's mind."""
    return next(filter(at.has_nil, (ME, PARTNER, LEFT, RIGHT)), None)


def _is_nil_unmoved(at: Situation, seat: int) -> bool:
    chance = at.choice.nils_made[seat] or 0
    return all(abs(chance - (o.nils_made[seat] or 0)) < _SAME_NIL for o in at.analysis.options)


def _is_nil_safe(at: Situation, seat: int) -> bool:
    return all((option.nils_made[seat] or 0) >= _SAFE_NIL for option in at.analysis.options)


def _nil_afterword(at: Situation, idea: Idea | None) -> str:
    """A player with a nil on their mind must hear of it, even where it does not decide."""
    seat = _first_nil(at)
    if seat is None or (idea and isinstance(idea.aims[0], NilMade)):
        return ""
    if _is_nil_unmoved(at, seat):
        return named_sentence(f"{at.nil_words(seat)} fares about the same whichever card is played")
    survives = happens("it", "survives", often(at.choice.nils_made[seat] or 0))
    return f"As for {at.nil_words(seat)}, {survives}."


def _set_afterword(at: Situation, idea: Idea) -> str:
    """Why a side whose own contract does not call for this trick should want it."""
    if idea.aims != TRICK_AIMS or _needs_tricks(at) or not at.choice.opponents_set:
        return ""
    return named_sentence(f"{their_need_words(at)}, so play to set them")


def _equals_afterword(at: Situation, idea: Idea) -> str:
    """A player who is told to shed a card wonders why it is not the higher one beside it."""
    highest, best = at.choice.actions[-1], at.analysis.action
    if highest == best or idea.technique not in ("duck-bag", "get-under", "unload", "cover-nil"):
        return ""
    return f"{CARD_NAMES[highest]} is just as good."


def _no_choice(at: Situation) -> str:
    actions = at.choice.actions
    if len(actions) == 1:
        return "The rules allow nothing else."
    cards = listed([CARD_NAMES[action] for action in reversed(actions)])
    return f"{cards} are equals here: no card that matters ranks between them."


# Bids


def _bid_idea(at: Situation, rivals: Sequence[Option]) -> Idea | None:
    """The most particular idea that is borne out against any of `rivals`, or else the first's."""
    found = [
        idea
        for rival in rivals
        for idea in bid_ideas(at, rival)
        if _shows_in_forecasts(idea, rival)
    ]
    return min(found, key=lambda idea: idea.technique == "count-tricks", default=None)


def _tempting_bids(at: Situation) -> list[Option]:
    """The other bids that a player would think of."""
    others = at.analysis.options[1:]
    if not at.hand or at.bid == 0 or len(others) == 1:
        return list(others[:_NEAREST_BIDS])
    bids = [at.bid + 1, max(at.bid - 1, 1), Count.of(at.view).bid]
    if (
        NIL in at.view.legal_actions
        and (at.analysis.option(NIL).nils_made[ME] or 0) >= _TEMPTING_NIL
    ):
        bids.insert(0, 0)
    by_bid = {option.actions[0] - NIL: option for option in others}
    return [by_bid[bid] for bid in dict.fromkeys(bids) if bid in by_bid] or [others[0]]


def _for_bid(at: Situation) -> Reason:
    rivals = _tempting_bids(at)
    if (idea := _bid_idea(at, rivals)) is None:
        names = listed([name_of(at, option.actions[0]) for option in (at.choice, *rivals)])
        is_nil = at.analysis.action == NIL
        detail = nil_chance(at) if is_nil else bid_ideas(at, rivals[0])[-1].detail
        return Reason(f"It is close between {names}: {detail}.")
    return Reason(_joined(idea.sentence, _bid_afterword(at, idea, rivals)), idea.technique)


def _bid_afterword(at: Situation, idea: Idea, rivals: list[Option]) -> str:
    if not at.hand:
        return ""
    if at.bid == 0:
        return sentence(danger) if (danger := nil_danger(at, at.choice)) else ""
    if (made := at.choice.contract_made or 0) < 0.5:
        return f"It is a gamble: {happens(at.we, 'makes its contract', often(made))}."
    if idea.technique != "count-tricks":
        return sentence(found) if (found := sources(at)) else ""
    as_good = [name_of(at, rival.actions[0]) for rival in rivals if _is_as_good(rival)]
    if as_good:
        return sentence(f"{listed(as_good, 'or')} is just as good")
    higher = next((rival for rival in rivals if rival.actions[0] == at.analysis.action + 1), None)
    if higher and made - (higher.contract_made or 0) >= _RISKIER:
        return sentence(set_risk(f"a bid of {at.bid + 1}", higher))
    return ""


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
