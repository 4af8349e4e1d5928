"""What is wrong with a move, in words that name no better one."""

from spades_env._core.bits import SPADES
from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bag_ideas import BAG_AIMS
from spades_env.agents.coach.bid_ideas import nil_risk, set_risk
from spades_env.agents.coach.contrasts import main_difference
from spades_env.agents.coach.inferences import void_in
from spades_env.agents.coach.outcomes import Figure, NilMade
from spades_env.agents.coach.situation import Situation
from spades_env.cards import CARD_NAMES, LOOK, NIL
from spades_env.wording import ME, PARTNER

_WASTED = 0.25  # how much likelier a card is to win if it is kept, for it to be called wasted


def fault(at: Situation, action: int) -> str | None:
    """A sentence on an action that is clearly worse than the choice, if its harm is known."""
    option = at.analysis.option(action)
    difference = main_difference(option)
    figure = difference.figure if difference else None
    if action >= NIL:
        return _bid_fault(at, option, figure)
    card, harm = CARD_NAMES[action], _harm(at, option, figure)
    fact = _card_fact(at, card, figure) if at.view.phase == "playing" else None
    if fact:
        return f"{fact}, and that {harm}." if harm else f"{fact}."
    return f"{card} {harm}." if harm else None


def _harm(at: Situation, option: Option, figure: Figure | None) -> str | None:
    if isinstance(figure, NilMade):
        nil = at.nil_words(figure.seat)
        if figure.seat % 2:
            return f"makes life easier for {nil}"
        return f"breaks {nil}" if option.nils_made[figure.seat] == 0 else f"puts {nil} at risk"
    harms: dict[Figure | None, str] = {
        "contract_made": f"puts {at.my} contract at risk",
        "opponents_set": "gives up a chance of a set",
        "tricks": "tends to cost a trick",
        "bag_penalty": "risks the bag penalty",
        "their_bag_penalty": f"helps {at.they} to escape the bag penalty",
        "goes_out": "gives up a chance to go out",
        "they_go_out": f"helps {at.they} to go out",
    }
    if at.rules.bag_penalty:
        harms |= {"bags": "tends to collect a bag", "their_bags": f"spares {at.they} a bag"}
    return harms.get(figure)


def _card_fact(at: Situation, card: str, figure: Figure | None) -> str | None:
    """What the card does at the table, where that is how it differs from the choice."""
    best = CARD_NAMES[at.analysis.action]
    is_nil = isinstance(figure, NilMade)
    if at.trick and at.wins(best) and not at.wins(card) and figure not in BAG_AIMS:
        return f"{card} leaves {at.top_words} winning the trick"
    if at.trick and at.wins(card) and not at.wins(best):
        if at.winner == PARTNER and not is_nil:
            return f"{card} goes over {at.top_words}, which is already winning"
        if is_nil or figure in BAG_AIMS:
            return f"{card} goes over {at.top_words}"
    is_lower = best in at.higher(card)
    if isinstance(figure, NilMade) and figure.seat in at.to_come and at.wins(card):
        name = at.seats.name(figure.seat)
        if figure.seat == PARTNER:
            return f"{card} leaves {name} too little room to get under" if is_lower else None
        return f"{card} leaves {name} room to get under" if best in at.lower(card) else None
    if figure in (*BAG_AIMS, NilMade(ME)):
        return f"{card} leaves a higher {at.suit_word(card)} in {at.my} hand" if is_lower else None
    if at.chance_to_win(card) - (at.option(card).takes_trick or 0) < _WASTED:
        return None
    if not at.wins(card):
        return f"{card} is wasted under {at.top_words}"
    behind = [seat for seat in at.to_come if seat != PARTNER]
    if at.suit(card) != SPADES and void_in(at, at.suit(card), behind):
        return f"{card} may be ruffed"
    return f"{card} is played too soon"


def _bid_fault(at: Situation, option: Option, figure: Figure | None) -> str | None:
    action, best = option.actions[0], at.analysis.action
    if action == NIL:
        return f"Nil is too risky: {nil_risk(at)}."
    name = "Looking" if action == LOOK else f"A bid of {action - NIL}"
    if figure in ("goes_out", "they_go_out"):
        return f"{name} {_harm(at, option, figure)}."
    if best == NIL:
        return f"{name} scores too little for {'these cards' if at.hand else 'this score'}."
    if action < best:
        return f"{name} is too low: the hand can take more."
    if (option.contract_made or 0) < (at.choice.contract_made or 0):
        return f"{name} is too high: {set_risk(at.we, option)}."
    return None
