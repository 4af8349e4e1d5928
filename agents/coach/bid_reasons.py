"""The reason for the coach's bid."""

from collections.abc import Sequence

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bearing_out import shows_in_forecasts
from spades_env.agents.coach.bid_ideas import bid_ideas, nil_chance, set_risk
from spades_env.agents.coach.contrasts import name_of
from spades_env.agents.coach.count import Count
from spades_env.agents.coach.plan import nil_danger, sources
from spades_env.agents.coach.situation import Idea, Reason, Situation
from spades_env.cards import NIL
from spades_env.wording import (
    ME,
    happens,
    joined,
    listed,
    named_sentence,
    often,
    points_words,
    sentence,
)

_TEMPTING_NIL = 0.45  # A nil that succeeds this often is worth explaining away.
_RISKIER = 0.05  # a gap in the chance of the contract that is worth a word
_NEAREST_BIDS = 3


def best_bid_idea(at: Situation, rivals: Sequence[Option]) -> Idea | None:
    """The most particular idea that is borne out against any of `rivals`."""
    found = [
        idea for rival in rivals for idea in bid_ideas(at, rival) if shows_in_forecasts(idea, rival)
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


def for_bid(at: Situation) -> Reason:
    rivals = _tempting_bids(at)
    if (idea := best_bid_idea(at, rivals)) is None:
        names = listed([name_of(at, option.actions[0]) for option in (at.choice, *rivals)])
        is_nil = at.analysis.action == NIL
        ideas = bid_ideas(at, rivals[0])
        idea = ideas[0 if ideas[0].technique == "bid-to-go-out" else -1]
        detail = nil_chance(at) if is_nil else idea.detail
        return Reason(f"It is close between {names}: {detail}.")
    return Reason(joined(idea.sentence, _bid_afterword(at, idea, rivals)), idea.technique)


def _bid_afterword(at: Situation, idea: Idea, rivals: list[Option]) -> str:
    if not at.hand:
        return ""
    if at.bid == 0:
        return sentence(danger) if (danger := nil_danger(at, at.choice)) else ""
    if (made := at.choice.contract_made or 0) < 0.5:
        return f"It is a gamble: {happens(at.we, 'makes its contract', often(made))}."
    short = at.rules.target - at.view.scores[1]
    if at.choice.they_go_out >= 0.5 and short > 0 and idea.technique != "bid-to-stay-in":
        return named_sentence(
            f"{at.they} need {points_words(short)}, so try to stop them going out"
        )
    higher = next((rival for rival in rivals if rival.actions[0] == at.analysis.action + 1), None)
    if higher and higher.is_as_good:
        return f"A bid of {at.bid + 1} is just as good."
    if idea.technique != "count-tricks":
        return sentence(found) if (found := sources(at)) else ""
    as_good = [name_of(at, rival.actions[0]) for rival in rivals if rival.is_as_good]
    if as_good:
        return f"A bid of {listed(as_good, 'or')} is just as good."
    if higher and made - (higher.contract_made or 0) >= _RISKIER:
        return sentence(set_risk(f"a bid of {at.bid + 1}", higher))
    return ""
