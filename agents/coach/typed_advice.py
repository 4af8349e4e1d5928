"""Advice on a typed position, which allows for all that the player's text leaves open."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean, stdev

from spades_env.agents.coach.analysis import LEAST_COST, Analysis, Option
from spades_env.agents.coach.judge import Hint, Judge
from spades_env.agents.coach.typed_position import TypedPosition
from spades_env.agents.statistics import Z_95
from spades_env.cards import CARD_NAMES, NIL
from spades_env.game import View
from spades_env.notation import parse_card
from spades_env.wording import Names, choice_words, plural

_AVERAGED = (
    *("win_chance", "points", "bags"),
    *("contract_made", "opponents_set", "our_nil_made", "their_nil_made"),
)


@dataclass(frozen=True)
class TypedAdvice:
    """A hint, and sentences on how far it rests on guesses.

    Over several guesses, an option's forecasts and costs are their means.
    """

    hint: Hint
    doubts: list[str]


def advise(judge: Judge, position: TypedPosition) -> TypedAdvice:
    names, doubts = position.facts.seats.names, []
    hint = _hint(judge, position.views, names)
    if position.facts.forgotten:
        doubts.append(_guess_words(judge, position, hint.action))
    if position.raised_views:
        raised_hint = _hint(judge, position.raised_views, names)
        doubts += _rank_words(position, hint, raised_hint)
    return TypedAdvice(hint, doubts)


def _hint(judge: Judge, views: Sequence[View], names: Names) -> Hint:
    """The hint for one view or, for several guesses, the one that costs least on average."""
    hints = [judge.hint(view, names) for view in views]
    if len(hints) == 1:
        return hints[0]
    analyses = [judge.analyse(view) for view in views]

    def mean_cost(action: int) -> tuple[int, float]:
        options = [analysis.option(action) for analysis in analyses]
        chance = fmean(option.cost for option in options)
        return round(chance / LEAST_COST), fmean(option.points_cost for option in options)

    # Spades may be broken in only some guesses, and the advice must be legal in all.
    legal = [a for a in views[0].legal_actions if all(a in view.legal_actions for view in views)]
    choice = min([hint.action for hint in hints if hint.action in legal] or legal, key=mean_cost)
    agreeing = [hint for hint in hints if hint.action == choice]
    options = [_mean_option(analyses, group, choice) for group in _equivalent(analyses, legal)]
    options.sort(key=lambda option: (choice not in option.actions, option.cost, option.points_cost))
    if not agreeing:
        reason = "It does best of the cards that you may play whether or not spades are broken."
        return Hint(choice, reason, None, _commonest([h.plan for h in hints]), (), tuple(options))
    reason = Counter(hint.reason for hint in agreeing).most_common(1)[0][0]
    typical = next(hint for hint in agreeing if hint.reason == reason)
    everywhere = set.intersection(*({each.statement for each in h.inferences} for h in hints))
    return replace(
        typical,
        reason=_commonest([hint.reason for hint in agreeing], len(hints)),
        plan=_commonest([hint.plan for hint in agreeing], len(hints)),
        inferences=tuple(each for each in typical.inferences if each.statement in everywhere),
        options=tuple(options),
    )


def _commonest(texts: list[str], guesses: int = 0) -> str:
    """A text may quote guessed cards, so it says in how many guesses it holds, unless in all."""
    (text, times), guesses = Counter(texts).most_common(1)[0], guesses or len(texts)
    return text if times == guesses else f"{text} (In {times} of the {guesses} guesses.)"


def _equivalent(analyses: Sequence[Analysis], legal: list[int]) -> list[tuple[int, ...]]:
    """The groups of actions that are equivalent in every guess."""

    def options(action: int) -> list[tuple[int, ...]]:
        return [analysis.option(action).actions for analysis in analyses]

    return [tuple(group) for _, group in groupby(sorted(legal, key=options), options)]


def _mean_option(analyses: Sequence[Analysis], actions: tuple[int, ...], choice: int) -> Option:
    """Its costs are against `choice`, and their noise is in how they vary from guess to guess."""
    options = [analysis.option(actions[0]) for analysis in analyses]
    choices = [analysis.option(choice) for analysis in analyses]

    def mean(key: str) -> float | None:
        values = [getattr(option, key) for option in options]
        return None if None in values else fmean(values)

    def cost_and_noise(key: str) -> tuple[float, float]:
        gaps = [getattr(a, key) - getattr(b, key) for a, b in zip(options, choices, strict=True)]
        return max(fmean(gaps), 0), Z_95 * stdev(gaps) / len(gaps) ** 0.5

    cost, cost_noise = cost_and_noise("cost")
    points_cost, points_noise = cost_and_noise("points_cost")
    return replace(
        options[0],
        **{key: mean(key) for key in _AVERAGED},  # type: ignore[arg-type]
        actions=tuple(action for action in options[0].actions if action in actions),
        cost=cost,
        cost_noise=cost_noise,
        points_cost=points_cost,
        points_noise=points_noise,
        is_worse=cost > max(cost_noise, LEAST_COST) or points_cost > max(points_noise, 1),
        deals=sum(option.deals for option in options),
    )


def _guess_words(judge: Judge, position: TypedPosition, choice: int) -> str:
    facts, views = position.facts, position.views
    cards, tricks = 4 * facts.forgotten, plural(facts.forgotten, "earlier trick")
    unknown = cards - len(facts.gone)
    guessed = f"{unknown} of the {cards} cards in the {tricks}, and who played what"
    if not unknown:
        guessed = f"only who played what in the {tricks}"
    good = sum(judge.analyse(view).option(choice).is_as_good for view in views)
    words = (
        f"The coach had to guess {guessed}. It made {len(views)} "
        f"{'guess' if len(views) == 1 else 'guesses'}, and {CARD_NAMES[choice]} was best, or as "
        f"good, in {'all' if good == len(views) > 1 else good} of them."
    )
    if len({tuple(view.legal_actions) for view in views}) > 1:
        words += " Spades may not be broken, so it leaves them out: say if they are."
    return words


def _rank_words(position: TypedPosition, hint: Hint, raised_hint: Hint) -> list[str]:
    """A sentence if the advice would be clearly wrong with higher small cards."""
    raised, action = position.facts.raised, hint.action
    if action < NIL:
        action = parse_card(raised.get(CARD_NAMES[action], CARD_NAMES[action]))
    option = next((each for each in raised_hint.options if action in each.actions), None)
    if option is None or not option.is_worse or option.is_as_good:
        return []
    better = choice_words(position.raised_views[0], raised_hint.action)
    return [
        f"The ranks of the small cards matter here. If they are as high as "
        f"{' '.join(raised.values())}, the coach chooses {better}."
    ]
