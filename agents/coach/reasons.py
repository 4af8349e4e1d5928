"""The coach's reasons: the idea behind a move, named only where the forecasts bear it out."""

from collections.abc import Iterator, Sequence
from functools import partial

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bag_ideas import BAG_AIMS, BAG_TESTS, SET_IN_REACH, their_need_words
from spades_env.agents.coach.bearing_out import (
    helps_with_nil,
    is_only_explanation,
    shows_in_forecasts,
)
from spades_env.agents.coach.bid_ideas import nil_chance
from spades_env.agents.coach.bid_reasons import best_bid_idea, for_bid
from spades_env.agents.coach.contrasts import contrast_words, main_difference, name_of
from spades_env.agents.coach.faults import fault
from spades_env.agents.coach.nil_ideas import low_card_against, nil_tests
from spades_env.agents.coach.outcomes import NilMade
from spades_env.agents.coach.situation import HONOURS, CardTest, Idea, Reason, Situation
from spades_env.agents.coach.trick_ideas import TRICK_AIMS, TRICK_TESTS
from spades_env.cards import CARD_NAMES, NIL
from spades_env.wording import (
    LEFT,
    ME,
    PARTNER,
    RIGHT,
    happens,
    joined,
    listed,
    named_sentence,
    often,
    sentence,
)

_MOST_NAMED = 3  # options in one sentence
_SAME_NIL = 0.1  # Two chances of a nil that are nearer than this are alike.
_SAFE_NIL = 0.95
_PLAIN_HABITS = ("keep-high-cards", "leave-partner", "get-under", "unload", "cover-nil")
# These are plans, and not habits that a player would follow without a gain in sight.
_NOT_HABITS = (
    "make-contract",
    "go-for-set",
    "draw-trumps",
    "force-ruff",
    "safe-lead",
    "give-ruff",
    "set-up-winner",
)


def for_choice(at: Situation) -> Reason:
    """Why the coach chooses its move."""
    rivals = at.analysis.options[1:]
    if not rivals:
        return Reason(_no_choice(at))
    if at.view.phase == "bidding":
        return for_bid(at)
    if idea := _card_idea(at, rivals):
        # A nil comes first if the card serves it, even where the gain is in something else.
        habit = _habit(at)
        if idea.nil is None and habit and _is_urgent(at, habit):
            also = f'The rule "{idea.headline}" says the same.'
            return Reason(joined(_natural_play(at, habit), also), idea.technique)
        return Reason(joined(idea.sentence, _afterword(at, idea)), idea.technique, idea.inference)
    return Reason(_without_technique(at, rivals))


def against(at: Situation, action: int) -> Reason:
    """Why the choice is better than `action`, which is another option."""
    rival = at.analysis.option(action)
    if not rival.is_worse:
        best, other = name_of(at, at.analysis.action), name_of(at, action)
        if rival.is_as_good:
            return Reason(sentence(f"{other} is just as good as {best}"))
        return Reason(f"The coach leans to {best}, but {other} may be as good.")
    is_bid = at.view.phase == "bidding"
    idea = best_bid_idea(at, [rival]) if is_bid else _card_idea(at, [rival])
    wrong = fault(at, action) or ""
    if idea is None:
        return Reason(joined(wrong, _unexplained(at, action)))
    # These say what is wrong with the other bid themselves.
    is_whole = idea.technique in ("avoid-nil", "blind-nil", "bid-safely")
    return Reason(joined("" if is_whole else wrong, idea.sentence), idea.technique)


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
        return joined(f"The idea: {idea[1].detail}.", comparison)
    return joined(sentence(nil_chance(at)) if action == NIL else "", comparison)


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
    for is_borne_out in (partial(helps_with_nil, at), shows_in_forecasts, is_only_explanation):
        for idea, lacking in found:
            if any(is_borne_out(idea, rival) for rival in lacking):
                return idea
    return None


def _without_technique(at: Situation, rivals: Sequence[Option]) -> str:
    worse = [rival for rival in rivals if rival.is_worse]
    if len(worse) < len(rivals) and not any(map(main_difference, worse)):
        return _little_in_it(at, rivals)
    rival = max(worse, key=lambda each: (main_difference(each) is not None, each.policy_prob))
    difference, text = main_difference(rival), _unexplained(at, rival.actions[0])
    if (habit := _habit(at, unlike=rival)) and habit.technique in _PLAIN_HABITS:
        gain = _nil_afterword(at) or sentence(_gain_words(at, rival.actions[0]))
        return joined(_natural_play(at, habit), gain if habit.nil is None else "")
    if len(worse) < len(rivals) or all(each.costs_little for each in rivals):
        return _little_in_it(at, rivals)
    is_about_a_nil = difference and isinstance(difference.figure, NilMade)
    return text if is_about_a_nil else joined(text, _nil_afterword(at))


def _little_in_it(at: Situation, rivals: Sequence[Option]) -> str:
    if all(rival.is_as_good for rival in rivals):
        verdict = "It hardly matters"
    elif all(rival.is_worse for rival in rivals):
        verdict = f"{name_of(at, at.analysis.action)} is only slightly better than any other card"
    else:
        close = [rival for rival in rivals if rival.is_as_good] or [
            r for r in rivals if not r.is_worse
        ]
        actions = [at.analysis.action, *(rival.actions[0] for rival in close[:_MOST_NAMED])]
        names = listed([name_of(at, action) for action in actions])
        verdict = f"It is close between {names}"
    habit, seat = _habit(at), _first_nil(at)
    if seat is not None and _is_nil_safe(at):
        return f"{verdict}: {at.nil_words(seat)} is all but safe with any card."
    if habit is None and (point := _common_point(at, rivals)):
        return f"{verdict}. What matters is to {point}."
    if seat is not None and (habit is None or habit.nil is None):
        if not _is_nil_unmoved(at, seat):
            return f"{verdict}. {_nil_afterword(at)}"
        verdict += f", even for {at.nil_words(seat)}"
    if habit:
        return f"{verdict}. {_natural_play(at, habit)}"
    return f"{verdict}: {fact}." if (fact := _plain_fact(at)) else f"{verdict}."


def _common_point(at: Situation, rivals: Sequence[Option]) -> str | None:
    """What the good cards all do, and the most tempting of the clearly worse ones does not."""
    worse = [rival for rival in rivals if rival.is_worse and not rival.costs_little]
    if not worse or at.view.phase != "playing" or at.has_nil(ME):
        return None
    best = CARD_NAMES[at.analysis.action]
    other = CARD_NAMES[max(worse, key=lambda rival: rival.policy_prob).actions[-1]]
    if len(at.out_above(other)) > HONOURS or at.beats(best, other):
        return None
    if at.are_equal_later(best, other):
        return None
    if at.has_nil(PARTNER):
        return f"keep {other} to cover {at.nil_words(PARTNER)} later"
    return f"keep {other} for later"


def _is_a_habit(at: Situation, idea: Idea) -> bool:
    if idea.aims == TRICK_AIMS and not _needs_tricks(at):
        return idea.technique == "keep-high-cards"
    if idea.aims[0] in BAG_AIMS:
        return not at.is_fighting(ME) and (at.choice.opponents_set or 0) < SET_IN_REACH
    return idea.technique not in _NOT_HABITS


def _is_urgent(at: Situation, habit: Idea) -> bool:
    """Whether it is about the side's own nil while that is at risk, or a nil that is winning."""
    if habit.nil in (ME, PARTNER):
        return not _is_nil_safe(at)
    return habit.nil is not None and habit.nil == at.winner


def _habit(at: Situation, unlike: Option | None = None) -> Idea | None:
    """One that the coach's card follows, whether or not it gains by that, and `unlike` does not."""
    for test, idea in _ideas_in(at, CARD_NAMES[at.analysis.action]):
        if _is_a_habit(at, idea) and not (unlike and test(at, CARD_NAMES[unlike.actions[0]])):
            return idea
    return None


def _natural_play(at: Situation, habit: Idea) -> str:
    if habit.nil is None:
        return f"The natural play: {habit.detail}."
    purpose = f"{'against' if habit.nil % 2 else 'for'} {at.nil_words(habit.nil)}"
    return f"The natural play {purpose}: {habit.detail}."


def _plain_fact(at: Situation) -> str | None:
    """Why there is little to choose between the cards, if that is plain to see."""
    if at.trick and not at.can_win:
        return f"{at.seats.name(ME)} cannot beat {at.top_words}"
    if at.winner == PARTNER and not at.wins(CARD_NAMES[at.analysis.action]):
        return f"{at.top_words} is winning the trick"
    if None not in at.view.bids and not (at.is_fighting(ME) or at.is_fighting(LEFT)):
        return "neither contract is in doubt"
    return None


def _gain_words(at: Situation, named: int) -> str:
    """How the choice does better than the legal action `named`."""
    difference = main_difference(at.analysis.option(named))
    words = contrast_words(at, named, difference) if difference else None
    return words or f"{name_of(at, at.analysis.action)} does better when the hand is played out"


def _unexplained(at: Situation, named: int) -> str:
    """For a real gain, over the legal action `named`, that no technique accounts for."""
    gain = _gain_words(at, named)
    if at.view.phase != "playing":
        return f"No rule of thumb explains it, but {gain}."
    trade = _trade_words(at, CARD_NAMES[at.analysis.action], CARD_NAMES[named])
    return f"No one rule fits, but it pays to {trade}: {gain}."


def _trade_words(at: Situation, best: str, other: str) -> str:
    """What playing one card does, that playing the other does not."""
    if at.are_equal_later(best, other) or (at.trick and at.wins(best) and not at.wins(other)):
        return at.play_words(best)
    if not at.can_win and at.beats(other, best):
        return f"play {best} and keep {other} for later"
    if at.suit(best) == at.suit(other) and at.beats(best, other):
        return f"spend {best} now and keep {other} for later"
    return f"{at.play_words(best)} and keep {other} for later"


def _first_nil(at: Situation) -> int | None:
    """The nil that is most on the mover's mind."""
    return next(filter(at.has_nil, (ME, PARTNER, LEFT, RIGHT)), None)


def _is_nil_unmoved(at: Situation, seat: int) -> bool:
    chance = at.choice.nils_made[seat] or 0
    return all(abs(chance - (o.nils_made[seat] or 0)) < _SAME_NIL for o in at.analysis.options)


def _is_nil_safe(at: Situation) -> bool:
    """Whether the first nil is the side's own, and no card puts it at any real risk."""
    seat, options = _first_nil(at), at.analysis.options
    if seat is None or seat % 2:
        return False
    return all((option.nils_made[seat] or 0) >= _SAFE_NIL for option in options)


def _afterword(at: Situation, idea: Idea) -> str:
    """The second sentence: whatever a player would most want to hear after the idea."""
    nil = _nil_afterword(at) if idea.nil is None else ""
    is_own_nil = at.has_nil(ME) or at.has_nil(PARTNER)
    inference = idea.inference.statement if idea.inference else ""
    set_words = _set_afterword(at, idea)
    in_order = (inference, nil, set_words) if is_own_nil else (set_words, inference, nil)
    return next(filter(None, in_order), _equals_afterword(at, idea))


def _nil_afterword(at: Situation) -> str:
    """A player with a nil on their mind must hear of it, even where it does not decide."""
    if (seat := _first_nil(at)) is None:
        return ""
    can_break = seat % 2 and (at.choice.nils_made[seat] or 0) < _SAFE_NIL
    if can_break and (low := low_card_against(at, seat, CARD_NAMES[at.analysis.action])):
        return f"Keep the low {low} to attack {at.nil_words(seat)} with."
    if _is_nil_unmoved(at, seat):
        return named_sentence(f"{at.nil_words(seat)} fares about the same whichever card is played")
    survives = happens("it", "survives", often(at.choice.nils_made[seat] or 0))
    return f"As for {at.nil_words(seat)}, {survives}."


def _set_afterword(at: Situation, idea: Idea) -> str:
    """Why a side whose own contract does not call for this trick should want it."""
    if idea.aims != TRICK_AIMS or _needs_tricks(at) or not at.choice.opponents_set:
        return ""
    if at.choice.opponents_set < SET_IN_REACH:
        return f"There is still a small chance to set {at.they}."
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
