"""Tests for the techniques that win more tricks."""

from spades_env._core.bits import SPADES
from spades_env.agents.coach.inferences import holder_of, may_ruff, void_in
from spades_env.agents.coach.outcomes import Figure
from spades_env.agents.coach.situation import HONOURS, CardTest, Idea, Inference, Situation
from spades_env.cards import SUIT_NAMES
from spades_env.wording import LEFT, ME, PARTNER, RIGHT, plural

TRICK_AIMS: tuple[Figure, ...] = ("tricks", "contract_made", "opponents_set", "goes_out")

_OPPONENTS = (LEFT, RIGHT)
_LIKELY, _UNLIKELY = 0.5, 0.2  # for a card to take a trick
_TWO_ROUNDS = 6  # cards of a suit, in the other three hands


def _idea(technique: str, headline: str, detail: str, inference: Inference | None = None) -> Idea:
    return Idea(technique, headline, detail, TRICK_AIMS, inference)


def _opponents_to_come(at: Situation) -> list[int]:
    return [seat for seat in at.to_come if seat in _OPPONENTS]


def _has_small_spade(at: Situation) -> bool:
    """One that gains by ruffing, as a spade that is sure of a trick anyway does not."""
    return len(at.held(SPADES)) > at.sure_spades


def _is_likely_to_hold(at: Situation, card: str) -> bool:
    return (at.option(card).takes_trick or 0) >= _LIKELY


def _best_kept(at: Situation, card: str) -> str | None:
    """The other legal card that is likeliest to take a later trick, if it has a fair chance."""
    rivals = at.higher(card) if at.follows(card) else at.legal
    rivals = [other for other in rivals if not at.are_equal_later(other, card)]
    kept = max(rivals, key=at.chance_to_win, default=None)
    is_worth_it = kept and (
        at.follows(card) or at.is_master(kept) or at.chance_to_win(kept) >= _UNLIKELY
    )
    return kept if is_worth_it else None


# Following to a trick


def _ruff_high(at: Situation, card: str) -> Idea | None:
    if not (at.ruffs(card) and any(map(at.wins, at.lower(card)))) or at.led is None:
        return None
    if not (behind := _opponents_to_come(at)) or at.has_nil(LEFT) or at.winner == PARTNER:
        return None
    detail = f"{card} is harder for {at.seats.name(LEFT)} to overruff than {at.lower(card)[0]}"
    return _idea("ruff", "Ruff high", detail, void_in(at, at.led, behind))


def _ruff(at: Situation, card: str) -> Idea | None:
    if not at.ruffs(card) or at.led is None or any(map(at.wins, at.lower(card))):
        return None
    detail = f"{at.out_words(ME, at.led)}, and {card} is enough to beat {at.top_words}"
    if at.winner != PARTNER:
        if at.to_come and at.higher(card) and (void := void_in(at, at.led, [LEFT])):
            small = f"{at.seats.name(LEFT)} may overruff, so spend only {card}"
            return _idea("ruff", "Ruff low", small, void)
        return _idea("ruff", "Overruff" if at.suit(at.top) == SPADES else "Ruff", detail)
    if not at.to_come or at.is_master(at.top):
        return None
    doubt = f"{at.top_words} may not hold, so {at.play_words(card)}"
    return _idea("ruff", "Ruff", doubt, holder_of(at, at.out_above(at.top)[-1], at.to_come))


def _finesse(at: Situation, card: str) -> Idea | None:
    missing, higher = at.out_above(card), at.higher(card)
    if not (at.follows(card) and at.wins(card) and at.to_come and len(missing) == 1 and higher):
        return None
    if not at.is_master(higher[-1]) or at.out_above(at.top) == missing:
        return None
    if at.is_void(LEFT, at.suit(card)):  # so there is nothing to hope
        return None
    hope = f"play {card}, hoping that {at.says(LEFT, 'do', 'does')} not have {missing[0]}"
    detail = f"{hope}, and that saves {higher[-1]} for later"
    return _idea("finesse", "Finesse", detail, holder_of(at, missing[0], [PARTNER, RIGHT]))


def _win_cheaply(at: Situation, card: str) -> Idea | None:
    if not (at.follows(card) and at.wins(card) and at.higher(card)) or at.winner == PARTNER:
        return None
    if any(map(at.wins, at.lower(card))) or not _is_likely_to_hold(at, card):
        return None
    detail = (
        f"{card} is enough to beat {at.top_words}, and that saves {at.higher(card)[-1]} for later"
    )
    return _idea("win-cheaply", "Win cheaply", detail)


def _spare_from_ruff(at: Situation, card: str) -> Idea | None:
    if not (at.follows(card) and at.wins(card) and at.to_come and at.higher(card)):
        return None
    if at.led == SPADES or any(map(at.wins, at.lower(card))):
        return None
    if not (void := void_in(at, at.suit(card), may_ruff(at, (LEFT,)))):
        return None
    detail = f"{at.higher(card)[-1]} may be ruffed, so spend only {card}"
    return _idea("keep-high-cards", f"Keep {at.my} high cards", detail, void)


def _can_left_beat_partner(at: Situation) -> bool:
    chances = (at.analysis.holdings.of_card(card)[LEFT] for card in at.out_above(at.top))
    return max(chances, default=0) >= _UNLIKELY


def _third_hand_high(at: Situation, card: str) -> Idea | None:
    if len(at.trick) != 2 or not (at.follows(card) and at.wins(card) and at.lower(card)):
        return None
    if at.has_nil(LEFT) or (at.winner == PARTNER and not _can_left_beat_partner(at)):
        return None  # the last player is no threat
    last = at.seats.name(LEFT)
    if at.winner == PARTNER:
        detail = f"{at.top_words} may not hold against {last}, so go over it with {card}"
    elif at.is_master(card):
        detail = f"{at.tops_words(card)}, and {at.says(LEFT, 'have', 'has')} still to play"
    else:
        detail = f"{card} either wins, or makes {last} spend a higher card"
    return _idea("third-hand-high", "Third hand high", detail)


def _second_hand_low(at: Situation, card: str) -> Idea | None:
    if len(at.trick) != 1 or not at.follows(card) or at.lower(card):
        return None
    if not (higher := at.higher(card)) or not at.wins(higher[-1]):
        return None
    if (
        at.led != SPADES
        and at.is_master(higher[-1])
        and (void := void_in(at, at.suit(card), may_ruff(at, (LEFT,))))
    ):
        detail = f"{higher[-1]} may be ruffed, so play {card}"
        return _idea("second-hand-low", "Second hand low", detail, void)
    detail = (
        f"{at.says(PARTNER, 'play', 'plays')} last, so play {card} and keep {higher[-1]} for later"
    )
    above = at.out_above(higher[-1])
    return _idea(
        "second-hand-low", "Second hand low", detail, holder_of(at, above[-1]) if above else None
    )


def _leave_partner(at: Situation, card: str) -> Idea | None:
    if at.winner != PARTNER or at.wins(card) or not at.can_win:
        return None
    kept = [other for other in at.legal if at.wins(other)][-1]
    if at.are_equal_later(card, kept):
        return None
    kept_words = kept if not at.discards(card) else f"{at.my} spades"
    if at.to_come and not at.is_master(at.top) and not at.has_nil(LEFT):
        detail = f"{at.top_words} may not hold, but {kept_words} can do more on a later trick"
        void = void_in(at, at.suit(at.trick[0][1]), [LEFT])
        return _idea("keep-high-cards", f"Keep {at.my} high cards", detail, void)
    detail = f"{at.top_words} is winning the trick, so play {card} and keep {kept_words} for later"
    return _idea("leave-partner", f"Leave the trick to {at.seats.name(PARTNER)}", detail)


def _keep_spades(at: Situation, card: str) -> Idea | None:
    if not (at.discards(card) and at.can_win) or at.winner == PARTNER or at.lower(card):
        return None
    cheapest = next(filter(at.wins, at.legal))
    if at.chance_to_win(cheapest) < _LIKELY:
        return None
    detail = f"{cheapest} should win a later trick anyway, so throw {card} and do not ruff"
    void = void_in(at, at.suit(at.trick[0][1]), _opponents_to_come(at))
    return _idea("keep-high-cards", f"Keep {at.my} spades", detail, void)


def _keep_high_cards(at: Situation, card: str) -> Idea | None:
    if at.wins(card) or at.lower(card) or not (kept := _best_kept(at, card)):
        return None
    if at.discards(card) and len(at.out_above(card)) <= 1 < len(at.still_out(at.suit(card))):
        return None  # it is a high card itself
    keep = f"{'throw' if at.discards(card) else 'play'} {card} and keep {kept} for later"
    inference = None
    if at.winner == PARTNER:
        keep = f"{at.top_words} is winning the trick, so {keep}"
    elif not at.can_win:
        keep = f"{at.seats.name(ME)} cannot beat {at.top_words}, so {keep}"
    elif at.led is not None:
        keep = f"{at.play_words(card)} and keep {kept} for later"
        inference = void_in(at, at.led, at.to_come)
    return _idea("keep-high-cards", f"Keep {at.my} high cards", keep, inference)


# Leading, and cards that may be led or not


def _suit_to_ruff(at: Situation) -> int | None:
    """The side suit that the mover is out of, and of which the others hold most."""
    voids = (suit for suit in range(SPADES) if not at.held(suit) and at.still_out(suit))
    return max(voids, key=lambda suit: len(at.still_out(suit)), default=None)


def _make_void(at: Situation, card: str) -> Idea | None:
    suit, held = at.suit(card), at.held(at.suit(card))
    if suit == SPADES or (at.trick and not at.discards(card)) or not _has_small_spade(at):
        return None
    if (
        len(held) > 2
        or len(at.out_above(held[-1])) < HONOURS
        or len(at.still_out(suit)) < 2 * len(held) + 1
    ):
        return None
    if _suit_to_ruff(at) is not None and len(held) > 1:
        return None  # the spades have work already
    if len(held) == 1:
        detail = f"{card} is {at.my} last {at.suit_word(card)}, so a spade can ruff the next one"
    else:
        detail = f"{card} is one of only two {SUIT_NAMES[suit]}, so a spade can soon ruff them"
    return _idea("make-void", "Make a void", detail)


def _cash_winner(at: Situation, card: str) -> Idea | None:
    suit = at.suit(card)
    if suit == SPADES or not (
        at.wins(card) and at.is_master(card) and _is_likely_to_hold(at, card)
    ):
        return None
    if not at.to_come or at.winner == PARTNER:
        return None
    if not may_ruff(at, _OPPONENTS):
        no_spades = void_in(at, SPADES, _OPPONENTS)
        return _idea("cash-winner", "Cash a winner", at.tops_words(card), no_spades)
    if not at.still_out(suit):
        return None
    return _idea("cash-winner", "Cash a winner before it is ruffed", at.tops_words(card))


def _draw_trumps(at: Situation, card: str) -> Idea | None:
    if at.trick or at.suit(card) != SPADES or not may_ruff(at, _OPPONENTS):
        return None
    if at.is_master(card):
        detail = f"{at.tops_words(card)}, and each round leaves fewer to ruff with"
    elif 2 * len(at.held(SPADES)) <= len(at.still_out(SPADES)):
        return None  # too few to draw the others'
    elif winners := [own for own in at.hand if at.suit(own) != SPADES and at.is_master(own)]:
        detail = f"lead {card}, to pull spades that could ruff {winners[-1]}"
    else:
        out = len(at.still_out(SPADES))
        detail = f"{at.says(ME, 'hold', 'holds')} {plural(len(at.held(SPADES)), 'spade')}"
        detail += f" against {out} in the other three hands, so lead {card}"
    return _idea("draw-trumps", "Draw trumps", detail)


def _force_ruff(at: Situation, card: str) -> Idea | None:
    ruffers = may_ruff(at, _OPPONENTS)
    if at.trick or at.suit(card) == SPADES or not (void := void_in(at, at.suit(card), ruffers)):
        return None
    detail = f"lead {card}, so that an opponent must spend a spade or let the trick go"
    return _idea("force-ruff", "Force a ruff", detail, void)


def _force_out(at: Situation, card: str) -> Idea | None:
    if not (at.wins(card) and at.to_come and at.higher(card)) or at.ruffs(card):
        return None
    missing = len(at.out_above(card))
    is_high = 0 < missing <= HONOURS + 1 if at.trick else missing == 1 and not at.is_low(card)
    if at.winner == PARTNER or not is_high:
        return None
    kept = at.higher(card)[-1]
    detail = f"{card} wins or drives out a higher card, and that saves {kept} for later"
    return _idea("set-up-winner", "Set up a winner", detail)


def _give_ruff(at: Situation, card: str) -> Idea | None:
    suit = at.suit(card)
    if at.trick or suit == SPADES or at.view.bids[PARTNER] == 0:
        return None
    if (at.is_master(card) and _is_likely_to_hold(at, card)) or void_in(at, suit, [RIGHT]):
        return None
    if not (may_ruff(at, (PARTNER,)) and (void := void_in(at, suit, [PARTNER]))):
        return None
    partner = at.seats.name(PARTNER)
    detail = f"lead {card}, so that {partner} may win it with a spade"
    return _idea("give-ruff", f"Give {partner} a ruff", detail, void)


def _set_up_winner(at: Situation, card: str) -> Idea | None:
    if at.trick or len(missing := at.out_above(card)) != 1:
        return None
    if at.suit(card) != SPADES and len(at.still_out(at.suit(card))) < _TWO_ROUNDS:
        return None  # the winner would be ruffed
    heirs = [own for own in at.held(at.suit(card)) if own != card and at.out_above(own) == missing]
    if not heirs:
        return None
    then = f"no other player has a {at.suit_word(card)} to beat {heirs[-1]}"
    detail = f"{card} drives out {missing[0]}, and then {then}"
    return _idea("set-up-winner", "Set up a winner", detail)


def _lead_to_partner(at: Situation, card: str) -> Idea | None:
    if at.trick or at.is_master(card) or at.lower(card) or at.view.bids[PARTNER] == 0:
        return None
    top = at.out_above(card)[-1]
    if not (at.is_low(card) and (inference := holder_of(at, top, [PARTNER]))):
        return None
    detail = f"lead low with {card}, towards {at.seats.name(PARTNER)}"
    return _idea("safe-lead", "Lead safely", detail, inference)


def _avoid_ruff(at: Situation, card: str) -> Idea | None:
    ruffers = may_ruff(at, _OPPONENTS)
    if at.trick or void_in(at, at.suit(card), ruffers):
        return None
    for suit in range(SPADES):
        if at.held(suit) and (void := void_in(at, suit, ruffers)):
            detail = f"lead {card}, and keep away from {SUIT_NAMES[suit]}, which may be ruffed"
            return _idea("safe-lead", "Lead safely", detail, void)
    return None


def _wait_with_honour(at: Situation, card: str) -> Idea | None:
    if at.trick or len(at.out_above(card)) <= 1:
        return None
    waiting = [
        own
        for own in at.legal
        if at.suit(own) not in (at.suit(card), SPADES)
        and 0 < len(at.out_above(own)) <= HONOURS
        and len(at.option(own).actions) == 1  # touching honours may as well be led
    ]
    honour = max(waiting, key=at.chance_to_win, default=None)
    if honour is None or at.chance_to_win(honour) < _UNLIKELY:
        return None
    suit = SUIT_NAMES[at.suit(honour)]
    detail = f"lead {card}, and wait with {honour} for somebody else to lead {suit}"
    return _idea("safe-lead", "Lead safely", detail)


def _lead_loser(at: Situation, card: str) -> Idea | None:
    if at.trick or at.suit(card) == SPADES or at.chance_to_win(card) >= _UNLIKELY:
        return None
    if len(at.out_above(card)) <= HONOURS:
        return None
    kept = max((own for own in at.legal if at.suit(own) != SPADES), key=at.chance_to_win)
    if at.chance_to_win(kept) < _UNLIKELY or at.suit(kept) == at.suit(card):
        return None
    detail = f"{card} is unlikely to win a trick, so lead it and keep {kept} for later"
    return _idea("safe-lead", "Lead safely", detail)


def _keep_trumps(at: Situation, card: str) -> Idea | None:
    if at.trick or at.suit(card) == SPADES or not set(at.held(SPADES)) & set(at.legal):
        return None
    if (suit := _suit_to_ruff(at)) is not None:
        detail = f"lead {card}, and save {at.my} spades to ruff {SUIT_NAMES[suit]} with"
    elif waiting := [own for own in at.held(SPADES) if 0 < len(at.out_above(own)) <= HONOURS]:
        detail = f"lead {card}, and wait with {waiting[-1]} for somebody else to lead spades"
    else:
        return None
    return _idea("safe-lead", "Lead safely", detail)


def _make_contract(at: Situation, card: str) -> Idea | None:
    fights = at.winner in _OPPONENTS if at.trick else at.is_master(card)
    if not (at.is_fighting(ME) and at.tricks_count(ME) and at.wins(card) and fights):
        return None
    is_dear = not at.to_come and any(map(at.wins, at.lower(card)))
    if is_dear or (at.option(card).takes_trick or 0) < _UNLIKELY:
        return None
    how = f"so {at.play_words(card)}" if at.trick else f"and {at.tops_words(card)}"
    detail = f"{at.we} needs {plural(at.needs(ME), 'more trick')}, {how}"
    return _idea("make-contract", f"Make {at.my} contract", detail)


TRICK_TESTS: tuple[CardTest, ...] = (  # the most particular first
    _ruff_high,
    _ruff,
    _finesse,
    _win_cheaply,
    _leave_partner,
    _spare_from_ruff,
    _third_hand_high,
    _give_ruff,
    _force_ruff,
    _cash_winner,
    _set_up_winner,
    _force_out,
    _draw_trumps,
    _second_hand_low,
    _keep_spades,
    _make_void,
    _keep_high_cards,
    _lead_to_partner,
    _avoid_ruff,
    _wait_with_honour,
    _lead_loser,
    _keep_trumps,
    _make_contract,
)
