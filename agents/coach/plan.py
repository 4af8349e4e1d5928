"""The plan for the hand, in a sentence: the tricks needed, their source, and the main danger."""

from spades_env._core.bits import SPADES
from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bag_ideas import their_need_words
from spades_env.agents.coach.inferences import void_in
from spades_env.agents.coach.situation import Situation
from spades_env.cards import LOOK, NIL, SUIT_NAMES
from spades_env.wording import LEFT, ME, PARTNER, RIGHT, listed, named_sentence, plural

_COUNT_ON, _HOPE_FOR = 0.7, 0.3  # a card's chance of taking a trick
_WORTH_NAMING = 0.1  # the chance of a danger, or of a set
_NIL_DANGER = 0.04  # the chance that one card breaks a nil
_TOP_SPADES = 1  # A spade with more than this many above it, in other hands, is not named.
_LONG_SUIT = 5


def plan(at: Situation) -> str:
    """It rests on the forecasts for the coach's own move."""
    if not at.hand:
        return (
            "Look, and then count the tricks." if at.analysis.action == LOOK else "Take no trick."
        )
    if at.analysis.action == NIL or at.has_nil(ME):
        cards = nil_dangers(at, at.choice)
        danger = f"the main danger is {listed(cards, 'or')}" if cards else "there is little danger"
        return f"Take no trick; {danger}."
    return named_sentence(f"{_goal(at)}; {_danger(at)}")


def own_tricks(at: Situation) -> float:
    """How many more tricks the mover's cards take, on average."""
    return sum(chance for _, chance in at.choice.cards_win)


def nil_dangers(at: Situation, option: Option) -> list[str]:
    """The one or two cards that most often take a trick after that option."""
    chances = at.card_chances(option)
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    least = max(_NIL_DANGER, chances[ranked[0]] / 2)
    return [card for card in ranked[:2] if chances[card] >= least]


def sources(at: Situation, *, with_partner: bool = False) -> str | None:
    """Where the tricks will come from, or None if no source stands out."""
    cards = at.hand if at.tricks_count(ME) else []
    small = [c for c in cards if at.suit(c) == SPADES and len(at.out_above(c)) > _TOP_SPADES]
    named = [card for card in reversed(cards) if card not in small]
    sure = [card for card in named if at.chance_to_win(card) >= _COUNT_ON]
    hoped = [card for card in named if _HOPE_FOR <= at.chance_to_win(card) < _COUNT_ON]
    further = {f"{at.my} small spades": sum(map(at.chance_to_win, small))}
    if with_partner and at.view.bids[PARTNER] != 0:
        taken = at.view.tricks[ME] + at.view.tricks[PARTNER]
        further[at.seats.name(PARTNER)] = at.choice.tricks - taken - own_tricks(at)
    expected = [f"{round(n)} from {source}" for source, n in further.items() if round(n) > 0]
    parts = [f"count on {listed(sure)}"] if sure else []
    parts += [f"hope for {listed(hoped)}"] if hoped else []
    parts += [f"expect about {listed(expected)}"] if expected else []
    return ", and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:]))) or None


def _goal(at: Situation) -> str:
    view, is_bidding = at.view, at.view.phase == "bidding"
    if is_bidding and view.bids[PARTNER] is None:
        goal, source = f"{at.says(ME, 'need', 'needs')} {plural(at.bid, 'trick')}", sources(at)
    elif is_bidding:
        goal = f"{at.we} needs {plural(view.contracts[0] + at.bid, 'trick')}"
        source = sources(at, with_partner=True)
    elif None in view.bids:
        goal, source = "Every trick scores", sources(at, with_partner=True)
    elif at.is_fighting(ME):
        goal = f"{at.we} needs {plural(at.needs(ME), 'more trick')}"
        source = sources(at, with_partner=True)
    else:
        state = "cannot make its contract" if at.needs(ME) else "needs no more tricks"
        goal, source = f"{at.we} {state}", _next_aim(at)
    return f"{goal}: {source}" if source else goal


def _next_aim(at: Situation) -> str | None:
    """What is left to play for, once the side's own contract is settled."""
    if at.has_nil(PARTNER):
        return f"cover {at.nil_words(PARTNER)}"
    for seat in filter(at.has_nil, (LEFT, RIGHT)):
        if (at.choice.nils_made[seat] or 0) <= 1 - _WORTH_NAMING:
            return f"attack {at.nil_words(seat)}"
    if at.is_fighting(LEFT) and (at.choice.opponents_set or 0) >= 2 * _WORTH_NAMING:
        return f"{their_need_words(at)}, so try to set them"
    return "keep the bags down" if at.rules.bag_penalty and not at.needs(ME) else None


def _danger(at: Situation) -> str:
    choice, made = at.choice, at.choice.contract_made
    is_in_doubt = made is not None and made > 0
    dangers = {
        f"to {at.nil_words(PARTNER)}": at.has_nil(PARTNER) * (1 - (choice.nils_made[PARTNER] or 0)),
        _threat_to_contract(at): 1 - (made or 0) if is_in_doubt else 0,
        "the bag penalty": choice.bag_penalty if choice.bag_penalty < 1 else 0,
        f"that {at.they} go out": choice.they_go_out,
    }
    worst = max(dangers, key=dangers.__getitem__)
    if dangers[worst] >= _WORTH_NAMING:
        return f"the main danger is {worst}"
    takes_bags = at.rules.bag_penalty and at.view.bags[0] + choice.bags - at.bags_now(ME) >= 0.5
    return "the main danger is bags" if takes_bags else "there is little danger"


def _threat_to_contract(at: Situation) -> str:
    ruffers = [seat for seat in (LEFT, RIGHT) if not void_in(at, SPADES, [seat])]
    for suit in range(SPADES) if ruffers else ():
        held = at.held(suit)
        is_exposed = len(held) >= _LONG_SUIT or void_in(at, suit, ruffers)
        if held and len(at.out_above(held[-1])) <= 1 and is_exposed:
            return f"a ruff in {SUIT_NAMES[suit]}"
    return "being set"
