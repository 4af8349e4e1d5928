"""The plan for the hand, in a sentence: the tricks needed, their source, and the main danger."""

from spades_env._core.bits import SPADES
from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.bag_ideas import SET_IN_REACH, their_need_words
from spades_env.agents.coach.inferences import may_ruff, void_in
from spades_env.agents.coach.situation import HONOURS, Situation
from spades_env.cards import LOOK, NIL, SUIT_NAMES
from spades_env.notation import parse_card
from spades_env.wording import LEFT, ME, PARTNER, RIGHT, listed, named_sentence, plural

_COUNT_ON, _HOPE_FOR = 0.55, 0.25  # a card's chance of taking a trick
_WORTH_NAMING = 0.1  # the chance of a danger
_NIL_DANGER = 0.04  # the chance that one suit breaks a nil
_LONG_SUIT = 5
_A_TRICK = 0.75  # on average, for a source to be worth naming


def plan(at: Situation) -> str:
    """It rests on the forecasts for the coach's own move."""
    if not at.hand:
        return (
            "Look, and then count the tricks." if at.analysis.action == LOOK else "Take no trick."
        )
    if at.analysis.action == NIL or at.has_nil(ME):
        if at.has_nil(PARTNER):
            return f"Take no trick; {at.nil_words(PARTNER)} has no cover either."
        return f"Take no trick; {nil_danger(at, at.choice) or 'there is little danger'}."
    return named_sentence(f"{_goal(at)}; {_danger(at)}")


def own_tricks(at: Situation) -> float:
    """How many more tricks the mover's cards take, on average."""
    return sum(chance for _, chance in at.choice.cards_win)


def nil_danger(at: Situation, option: Option) -> str | None:
    """Like `the main danger is KC`, or `in clubs` if no card stands out, after that option."""
    chances = at.card_chances(option)
    by_suit = [sum(chances[card] for card in at.held(suit)) for suit in range(4)]
    suit = by_suit.index(max(by_suit))
    if by_suit[suit] < _NIL_DANGER:
        return None
    worst = max(reversed(at.held(suit)), key=chances.__getitem__)
    is_top = worst == at.held(suit)[-1] and parse_card(worst) not in option.actions
    return f"the main danger is {worst if is_top else f'in {SUIT_NAMES[suit]}'}"


def sources(at: Situation, *, with_partner: bool = False) -> str | None:
    """Where the tricks will come from, or None if no source stands out."""
    sure, hoped = _winners(at) if at.tricks_count(ME) else ([], [])
    further = {}
    if at.tricks_count(ME):
        spades = [card for card in at.held(SPADES) if card not in (*sure, *hoped)]
        other = "" if spades == at.held(SPADES) else "other "
        further[f"{at.my} {other}spades"] = sum(map(at.chance_to_win, spades))
    if with_partner and at.view.bids[PARTNER] != 0:
        taken = at.view.tricks[ME] + at.view.tricks[PARTNER]
        further[at.seats.name(PARTNER)] = at.choice.tricks - taken - own_tricks(at)
    expected = [f"{round(n)} from {source}" for source, n in further.items() if n >= _A_TRICK]
    parts = [f"count on {listed(sure)}"] if sure else []
    parts += [f"hope for {listed(hoped)}"] if hoped else []
    parts += [f"expect about {listed(expected)}"] if expected else []
    return ", and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:]))) or None


def _winners(at: Situation) -> tuple[list[str], list[str]]:
    """The cards to count on and to hope for, from spades down.

    The rollouts also win tricks with middling cards, and duck with aces, so their chances alone
    would name the wrong cards. A card must be a top one of its suit too.
    """
    sure, hoped = [], []
    for suit in reversed(range(4)):
        held = at.held(suit)[::-1]
        is_ruffed = suit != SPADES and void_in(at, suit, may_ruff(at, (LEFT, RIGHT)))
        for place, card in enumerate(held):
            above, chance = len(at.out_above(card)), at.chance_to_win(card)
            # A lower card of the suit may take the trick that a master was kept for.
            best = chance if above else max(map(at.chance_to_win, held[place:]))
            wins_now = parse_card(card) == at.analysis.action and at.choice.takes_trick == 1
            is_sure_spade = suit == SPADES and place < at.sure_spades
            if wins_now or is_sure_spade or (above == 0 and chance >= _COUNT_ON and not is_ruffed):
                sure.append(card)
            elif above <= HONOURS - (suit == SPADES) and best >= _HOPE_FOR:
                hoped.append(card)
    return sure, hoped


def _goal(at: Situation) -> str:
    view, is_bidding = at.view, at.view.phase == "bidding"
    if is_bidding and view.bids[PARTNER] is None:
        goal, source = f"{at.says(ME, 'need', 'needs')} {plural(at.bid, 'trick')}", sources(at)
    elif is_bidding:
        goal = f"{at.we} needs {plural(view.contracts[0] + at.bid, 'trick')}"
        source = sources(at, with_partner=True)
    elif None in view.bids:
        goal, source = "Every trick scores", sources(at, with_partner=True)
    elif at.is_fighting(ME) and at.choice.contract_made != 0:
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
    if attack := _attack(at):
        return attack
    if at.is_fighting(LEFT) and (at.choice.opponents_set or 0) >= SET_IN_REACH:
        return f"{their_need_words(at)}, so try to set them"
    return "keep the bags down" if at.rules.bag_penalty and not at.needs(ME) else None


def _attack(at: Situation) -> str | None:
    for seat in filter(at.has_nil, (LEFT, RIGHT)):
        if (at.choice.nils_made[seat] or 0) <= 1 - _WORTH_NAMING:
            return f"attack {at.nil_words(seat)}"
    return None


def _danger(at: Situation) -> str:
    choice, made = at.choice, at.choice.contract_made
    is_in_doubt = made is not None and made > 0
    nil_fails = 1 - (choice.nils_made[PARTNER] or 0) if at.has_nil(PARTNER) else 0
    dangers = {
        f"to {at.nil_words(PARTNER)}": nil_fails,
        _threat_to_contract(at): 1 - (made or 0) if is_in_doubt else 0,
        "the bag penalty": choice.bag_penalty if choice.bag_penalty < 1 else 0,
        "losing the match with this hand": choice.they_go_out,
    }
    worst = max(dangers, key=dangers.__getitem__)
    if is_in_doubt and (made or 0) < _WORTH_NAMING:
        return "the contract is all but lost"
    if dangers[worst] >= _WORTH_NAMING:
        return f"the main danger is {worst}"
    new_bags = at.view.bags[0] + choice.bags - at.bags_now(ME)
    if new_bags >= 0.5 and at.is_near_penalty(ME):
        return "the main danger is bags"
    if not 0 < (made or 0) < 1:
        return "there is little danger"
    is_set_likely = (choice.opponents_set or 0) >= 2 * SET_IN_REACH and at.is_fighting(LEFT)
    further = _attack(at) or ("try to set them" if is_set_likely else None)
    return (
        f"the contract should be safe, so {further}" if further else "the contract should be safe"
    )


def _threat_to_contract(at: Situation) -> str:
    ruffers = may_ruff(at, (LEFT, RIGHT))
    sure, hoped = _winners(at)
    for card in filter(at.is_master, (*sure, *hoped)) if ruffers and at.tricks_count(ME) else ():
        suit = at.suit(card)
        is_exposed = len(at.held(suit)) >= _LONG_SUIT or void_in(at, suit, ruffers)
        if suit != SPADES and is_exposed and parse_card(card) not in at.choice.actions:
            return f"that {card} is ruffed"
    return "being set"
