"""Who probably holds what. The chances come from sampled deals, and the evidence from the play."""

from collections.abc import Iterable, Iterator

from spades_env._core.bits import SPADES
from spades_env.agents.coach.situation import Inference, Situation
from spades_env.cards import CARD_NAMES, NIL, SUIT_NAMES
from spades_env.position import Play
from spades_env.wording import LEFT, PARTNER, RIGHT, named_sentence

OTHERS = (LEFT, PARTNER, RIGHT)

_PROBABLY = 0.7
_FEW_CARDS = 3  # so few of a suit that their number alone suggests a void
_MOST_LISTED = 3
_NO_ONE_CLUE = "going by the bids and the play"


def void_in(at: Situation, suit: int, seats: Iterable[int]) -> Inference | None:
    """That one of `seats` is out of the suit, for certain or probably."""
    found = filter(None, (_void(at, seat, suit) for seat in seats))
    return max(found, key=lambda inference: inference.probability, default=None)


def may_ruff(at: Situation, seats: Iterable[int]) -> list[int]:
    """Those of `seats` that may well hold a spade, and that have no nil to lose by ruffing."""
    return [seat for seat in seats if not (_void(at, seat, SPADES) or at.has_nil(seat))]


def holder_of(at: Situation, card: str, seats: Iterable[int] = OTHERS) -> Inference | None:
    """That one of `seats` holds an unseen card, for certain or probably."""
    chances = at.analysis.holdings.of_card(card)
    seat = max(seats, key=chances.__getitem__, default=None)
    if seat is None or chances[seat] < _PROBABLY:
        return None
    suit, others = at.suit(card), [other for other in OTHERS if other != seat]
    if all(at.is_void(other, suit) for other in others):
        words = f"{at.says(seat, 'have', 'has')} {card}, since nobody else has {SUIT_NAMES[suit]}"
        return Inference(named_sentence(words), 1.0)
    has = f"{at.seats.name(seat)} probably {at.seats.verb(seat, 'have', 'has')} {card}"
    evidence = next(_clues_to_card(at, card, seat, others), _NO_ONE_CLUE)
    return Inference(named_sentence(f"{has}, {evidence}"), chances[seat])


def worth_knowing(at: Situation, first: Inference | None) -> tuple[Inference, ...]:
    """`first`, and then what can be inferred about the suit in play and about spades."""
    if not at.hand:
        return ()
    action, found = at.analysis.action, [first]
    in_play = SPADES if action >= NIL else at.suit(CARD_NAMES[action])
    for suit in dict.fromkeys((in_play if at.led is None else at.led, SPADES)):
        if out := at.still_out(suit):
            matters = at.held(suit) and at.beats(out[-1], at.held(suit)[0])
            holder = holder_of(at, out[-1]) if matters else None
            is_whole_suit = holder and len(out) == 1  # so the voids would say the same again
            found += [_void(at, seat, suit) for seat in OTHERS if not is_whole_suit]
            found.append(holder)
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_LISTED]


def _void(at: Situation, seat: int, suit: int) -> Inference | None:
    if at.is_void(seat, suit):
        return Inference(named_sentence(at.out_words(seat, suit)), 1.0)
    chance, left = at.analysis.holdings.of_void(seat, suit), len(at.still_out(suit))
    if not left:
        return Inference(f"Nobody else has a {SUIT_NAMES[suit][:-1]}.", 1.0)
    if chance < _PROBABLY:
        return None
    is_out = f"{at.says(seat, 'are', 'is')} probably out of {SUIT_NAMES[suit]}"
    evidence = next(_clues_to_void(at, seat, suit), _NO_ONE_CLUE)
    return Inference(named_sentence(f"{is_out}, {evidence}"), chance)


def _earlier_plays(at: Situation, seat: int, since: int = 0) -> Iterator[tuple[str, list[Play]]]:
    """Each card that the seat played to a trick that it did not lead, and the trick before it."""
    plays = at.view.plays
    for place, (player, card) in reversed(list(enumerate(plays))):
        if player == seat and place % 4 and place >= since:
            yield card, plays[place - place % 4 : place]


def _clues_to_card(at: Situation, card: str, holder: int, others: list[int]) -> Iterator[str]:
    view, suit = at.view, at.suit(card)
    against = [next(_clues_against(at, card, other), None) for other in others]
    owed = {seat: (view.bids[seat] or 0) - view.tricks[seat] for seat in OTHERS}
    if all(against):
        yield f"since {against[0]} and {against[1]}"
    rivals = [other for other in others if not at.is_void(other, suit)]
    is_biddable = suit == SPADES or card[0] in "AK"
    if is_biddable and owed[holder] > max([0, *(owed[other] for other in rivals)]):
        taken = view.tricks[holder]
        yield f"having bid {view.bids[holder]}" + (f" and taken only {taken}" if taken else "")


def _clues_against(at: Situation, card: str, seat: int) -> Iterator[str]:
    """What suggests that the seat does not hold the card."""
    if at.is_void(seat, at.suit(card)):
        yield at.out_words(seat, at.suit(card))
    if at.view.bids[seat] == 0:
        yield f"{at.seats.name(seat)} bid nil"
    for played, before in _earlier_plays(at, seat):
        winner, top = at.best_play(before)
        could_win = at.suit(before[0][1]) == at.suit(card) and at.beats(card, top)
        wants_it = winner != seat ^ 2 and at.view.bids[winner] != 0
        if could_win and wants_it and not at.beats(played, top):
            yield f"{at.seats.name(seat)} did not beat {top}"


def _clues_to_void(at: Situation, seat: int, suit: int) -> Iterator[str]:
    """Only what the seat has done since it last showed a card of the suit is a clue."""
    shown = [card for player, card in at.view.plays if player == seat and at.suit(card) == suit]
    since = [card for _, card in at.view.plays].index(shown[-1]) if shown else 0
    for played, before in _earlier_plays(at, seat, since):
        led, (winner, top) = at.suit(before[0][1]), at.best_play(before)
        did_not_ruff = at.suit(played) not in (led, SPADES) and at.suit(top) != SPADES
        if suit == SPADES and did_not_ruff and winner != seat ^ 2 and at.view.bids[seat]:
            yield f"having failed to ruff {top}"
        is_high = all(at.beats(played, other) for other in at.still_out(suit))
        if at.suit(played) == suit and is_high and at.beats(top, played) and at.view.bids[seat]:
            yield f"having dropped {played} under {top}"
    left = len(at.still_out(suit))
    if left <= _FEW_CARDS and 4 * left <= len(at.unseen):
        yield f"since only {left} {'is' if left == 1 else 'are'} still out"
