"""Tests for the techniques of a nil: making one, covering one, and attacking one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from spades_env._core.bits import SPADES
from spades_env.agents.coach.inferences import void_in
from spades_env.agents.coach.outcomes import NilMade
from spades_env.agents.coach.situation import CardTest, Idea, Inference, Situation
from spades_env.cards import SUIT_NAMES
from spades_env.wording import LEFT, ME, PARTNER, RIGHT

_HIGH = 3  # A card is high if at most this many of those still out beat it.


def nil_tests(at: Situation) -> Iterator[CardTest]:
    """The tests that suit the nils at this table, the most telling first."""
    if at.view.phase == "exchange":
        if at.has_nil(ME) or at.has_nil(PARTNER):
            yield _pass_danger if at.has_nil(ME) else _pass_low
        return
    if at.has_nil(ME):
        yield from (
            _shed_under,
            _get_under,
            _throw_danger,
            _throw_and_keep_low,
            _do_not_ruff,
            _stay_low,
            _trust_cover,
        )
    if at.has_nil(PARTNER):
        yield from (
            _overtake,
            _lead_void,
            _play_high,
            _leave_room,
            _void_to_cover,
            _save_cover,
            _take_lead_to_cover,
        )
    for seat in filter(at.has_nil, (LEFT, RIGHT)):
        yield partial(_leave_on_top, seat)
        if not at.has_nil(ME) and not (at.has_nil(PARTNER) and PARTNER in at.to_come):
            for test in (
                _lead_low,
                _keep_trick_low,
                _keep_low_spade,
                _keep_low,
                _take_lead_to_attack,
                _make_nil_follow,
            ):
                yield partial(test, seat)


def _is_safe(at: Situation, seat: int) -> bool:
    """Whether a nil has played to this trick, and been beaten."""
    return bool(at.trick) and seat not in (*at.to_come, at.winner)


def _safe_words(at: Situation, seat: int) -> str:
    return f"{at.says(seat, 'have', 'has')} already got under this trick"


# The mover's own nil


def _under(at: Situation, detail: str) -> Idea:
    return Idea("get-under", f"Get under, for {at.nil_words(ME)}", detail, (NilMade(ME),))


def _unload(at: Situation, detail: str) -> Idea:
    return Idea("unload", f"Unload a danger to {at.nil_words(ME)}", detail, (NilMade(ME),))


def _shed_under(at: Situation, card: str) -> Idea | None:
    if at.wins(card) or at.discards(card) or not all(map(at.wins, at.higher(card))):
        return None
    if not (lower := at.lower(card)):
        return None
    return _under(at, f"{card} still loses to {at.top_words}, and that saves {lower[0]} for later")


def _get_under(at: Situation, card: str) -> Idea | None:
    if at.wins(card) or at.discards(card) or not at.can_win:
        return None
    risky = next(filter(at.wins, at.legal))
    return _under(at, f"{card} loses to {at.top_words}, but {risky} would beat it")


def _throw_danger(at: Situation, card: str) -> Idea | None:
    if at.wins(card) or at.follows(card) or at.higher(card):
        return None
    held = at.held(at.suit(card))
    if at.is_low(card):
        return _shorten_suit(at, card) if len(held) <= 2 else None
    if len(held) == 1:
        why = f"it is {at.my} last {at.suit_word(card)}"
    elif not at.lower(card):
        why = f"{at.my} {SUIT_NAMES[at.suit(card)]} go no lower than {held[0]}"
    elif len(held) == 2:
        why = f"it has only {held[0]} to hide behind"
    else:
        why = "it might win a later one"
    return _unload(at, f"{card} cannot win this trick, and {why}")


def _shorten_suit(at: Situation, card: str) -> Idea:
    """A low card is no danger itself, but a void makes room to throw the ones that are."""
    suit = SUIT_NAMES[at.suit(card)]
    detail = f"get rid of {card} while it cannot win, so that dangers can soon go on {suit}"
    return Idea("unload", f"Make a void, for {at.nil_words(ME)}", detail, (NilMade(ME),))


def _throw_and_keep_low(at: Situation, card: str) -> Idea | None:
    if not (at.discards(card) and (lower := at.lower(card))):
        return None
    return _unload(at, f"throw {card} and keep {lower[0]} to get under with")


def _do_not_ruff(at: Situation, card: str) -> Idea | None:
    if not (at.discards(card) and at.can_win):
        return None
    return _under(at, f"a ruff might win the trick, so throw {card}")


def _stay_low(at: Situation, card: str) -> Idea | None:
    if not (at.wins(card) and at.to_come) or at.lower(card) or at.is_master(card):
        return None
    suit = at.suit(card)
    higher, out = len(at.out_above(card)), len(at.still_out(suit))
    if not at.trick and at.held(suit) == [card]:
        detail = f"{card} is {at.my} last {at.suit_word(card)}, so dangers can go on later ones"
    elif higher == out:
        detail = f"every {at.suit_word(card)} still out beats {card}"
    else:
        detail = f"{card} can be beaten by {higher} of the {out} {SUIT_NAMES[suit]} still out"
    if at.trick and all(map(at.wins, at.legal)):
        detail = f"{at.seats.name(ME)} cannot get under {at.top_words}, but {detail}"
    return Idea("get-under", f"Stay low, for {at.nil_words(ME)}", detail, (NilMade(ME),))


def _trust_cover(at: Situation, card: str) -> Idea | None:
    if not (at.wins(card) and PARTNER in at.to_come and at.lower(card)):
        return None
    cover = f"{at.says(PARTNER, 'have', 'has')} still to play, and may cover {card}"
    return _unload(
        at, f"{cover}, so risk {card} now and keep {at.lower(card)[0]} to get under with"
    )


def _pass_danger(at: Situation, card: str) -> Idea | None:
    if at.higher(card) or at.is_low(card):
        return None
    return _unload(at, f"{card} might win a trick, so pass it to {at.seats.name(PARTNER)}")


# The partner's nil


def _cover(at: Situation, detail: str, inference: Inference | None = None) -> Idea:
    headline = f"Cover {at.nil_words(PARTNER)}"
    return Idea("cover-nil", headline, detail, (NilMade(PARTNER),), inference)


def _overtake(at: Situation, card: str) -> Idea | None:
    if at.winner != PARTNER or not at.wins(card):
        return None
    rescue = at.play_words(card) if at.ruffs(card) else f"go over it with {card}"
    return _cover(at, f"{at.top_words} is winning the trick, so {rescue}")


def _lead_void(at: Situation, card: str) -> Idea | None:
    if at.trick or not (void := void_in(at, at.suit(card), [PARTNER])):
        return None
    return _cover(
        at, f"lead {card}, so that {at.seats.name(PARTNER)} may throw a danger on it", void
    )


def _play_high(at: Situation, card: str) -> Idea | None:
    if PARTNER not in at.to_come or not at.wins(card):
        return None
    room = f"so that {at.seats.name(PARTNER)} can get under it"
    if at.ruffs(card):
        return _cover(at, f"{at.play_words(card)}, {room}")
    if at.higher(card) or at.is_low(card):
        return None
    if len(at.out_above(card)) <= _HIGH:
        return _cover(at, f"{'play' if at.trick else 'lead'} high with {card}, {room}")
    best = f"{card} is as high as {at.my} {SUIT_NAMES[at.suit(card)]} go"
    return _cover(at, f"{best}, and leaves {at.seats.name(PARTNER)} some room to get under")


def _leave_room(at: Situation, card: str) -> Idea | None:
    if PARTNER not in at.to_come or not at.wins(card) or at.is_low(card) or not at.higher(card):
        return None
    room = f"{card} should be high enough for {at.seats.name(PARTNER)} to get under"
    return _cover(at, f"{room}, and that saves {at.higher(card)[-1]} for later")


def _void_to_cover(at: Situation, card: str) -> Idea | None:
    suit = at.suit(card)
    if not at.discards(card) or at.winner == PARTNER or at.held(suit) != [card]:
        return None
    if not at.held(SPADES) or at.is_master(card):
        return None
    return _cover(
        at, f"{card} is {at.my} last {at.suit_word(card)}, so a spade can ruff the next one"
    )


def _save_cover(at: Situation, card: str) -> Idea | None:
    if at.winner == PARTNER or not at.trick or at.lower(card):
        return None
    if at.discards(card):
        others = [other for other in at.hand if other not in at.held(at.suit(card))]
        kept = at.higher(card) or sorted(others, key=lambda own: -len(at.out_above(own)))
    else:
        kept = at.higher(card)
    if not kept or (at.discards(card) and at.is_low(kept[-1])):
        return None
    if at.suit(kept[-1]) != SPADES and void_in(at, at.suit(kept[-1]), [PARTNER]):
        return None  # there is nothing left to cover in that suit
    if _is_safe(at, PARTNER):
        state = _safe_words(at, PARTNER)
    elif not at.can_win:
        state = f"{at.seats.name(ME)} cannot beat {at.top_words}"
    elif not (at.wins(card) or at.is_low(at.top)):
        state = f"{at.top_words} leaves {at.seats.name(PARTNER)} room to get under"
    else:
        return None
    detail = f"{state}, so play {card} and keep {kept[-1]} to cover {at.nil_words(PARTNER)} later"
    return Idea("save-cover", f"Save {at.my} cover", detail, (NilMade(PARTNER),))


def _take_lead_to_cover(at: Situation, card: str) -> Idea | None:
    if not (_is_safe(at, PARTNER) and at.wins(card)):
        return None
    return _cover(at, f"{at.play_words(card)}, so that {at.they} do not get to lead low")


def _pass_low(at: Situation, card: str) -> Idea | None:
    if at.lower(card) or not at.is_low(card):
        return None
    return _cover(
        at, f"{card} is a low card to get under with, so pass it to {at.seats.name(PARTNER)}"
    )


# An opponent's nil


def _attack(at: Situation, seat: int, detail: str) -> Idea:
    return Idea("attack-nil", f"Attack {at.nil_words(seat)}", detail, (NilMade(seat),))


def _prepare_attack(at: Situation, seat: int, detail: str) -> Idea:
    """For a card that is no threat to the nil on this trick."""
    return Idea("attack-nil", f"Prepare to attack {at.nil_words(seat)}", detail, (NilMade(seat),))


def _leave_on_top(seat: int, at: Situation, card: str) -> Idea | None:
    if at.winner != seat or at.wins(card) or not at.can_win:
        return None
    return _attack(at, seat, f"{at.top_words} is winning the trick, so leave it on top with {card}")


def _lead_low(seat: int, at: Situation, card: str) -> Idea | None:
    if at.trick or at.is_master(card) or void_in(at, at.suit(card), [seat]):
        return None
    if not at.is_low(card):
        return None
    squeeze = f"so that {at.seats.name(seat)} may have to go over it"
    if lower := at.lower(card):
        enough = f"{card} may be low enough to make {at.seats.name(seat)} go over it"
        return _attack(at, seat, f"{enough}, and that saves {lower[0]} for a second try")
    return _attack(at, seat, f"lead low with {card}, {squeeze}")


def _keep_trick_low(seat: int, at: Situation, card: str) -> Idea | None:
    if not at.trick or seat not in at.to_come or at.is_void(seat, at.suit(at.top)):
        return None
    if at.is_master(at.top) or not any(at.beats(o, card) and at.wins(o) for o in at.legal):
        return None
    if at.ruffs(card) or (at.wins(card) and at.lower(card)):
        return None
    waits = f"{at.says(seat, 'have', 'has')} still to play"
    how = (
        f"throw {card} and do not ruff" if at.discards(card) else f"keep the trick low with {card}"
    )
    return _attack(at, seat, f"{waits}, so {how}")


def _keep_low_spade(seat: int, at: Situation, card: str) -> Idea | None:
    if not (at.discards(card) and at.can_win) or at.winner == seat or at.is_void(seat, SPADES):
        return None
    shelter = f"a ruff would give {at.seats.name(seat)} a card to get under"
    if seat in at.to_come:
        return _attack(at, seat, f"{shelter}, so throw {card} and do not ruff")
    if not at.is_low(spade := at.held(SPADES)[0]):
        return None
    return _prepare_attack(at, seat, f"throw {card} and keep the low {spade} for a later attack")


def _keep_low(seat: int, at: Situation, card: str) -> Idea | None:
    if not (lower := at.lower(card)) or not at.is_low(lower[0]) or at.is_void(seat, at.suit(card)):
        return None
    how = at.play_words(card) if at.ruffs(card) else f"spend {card} now"
    detail = f"{how} and keep the low {lower[0]} for a later attack"
    if _is_safe(at, seat):
        detail = f"{_safe_words(at, seat)}, so {detail}"
    elif at.trick and at.wins(card):
        if at.winner == seat or at.is_low(at.top) or len(at.out_above(at.top)) > _HIGH:
            return None  # a high card there would shelter the nil
        detail = f"{at.top_words} leaves {at.seats.name(seat)} room to get under, so {detail}"
    return _prepare_attack(at, seat, detail)


def low_card_against(at: Situation, seat: int, played: str) -> str | None:
    """The lowest card, other than `played`, that the seat's nil might have to go over."""
    others = (own for own in at.hand if own != played and at.is_low(own) and at.out_above(own))
    useful = (own for own in others if not void_in(at, at.suit(own), [seat]))
    return max(useful, key=lambda own: len(at.out_above(own)), default=None)


def _take_lead_to_attack(seat: int, at: Situation, card: str) -> Idea | None:
    if not (_is_safe(at, seat) and at.wins(card)):
        return None
    if not (low := low_card_against(at, seat, card)):
        return None
    detail = f"{at.play_words(card)}, to get the lead for a low card such as {low}"
    return _prepare_attack(at, seat, detail)


def _make_nil_follow(seat: int, at: Situation, card: str) -> Idea | None:
    if at.trick or void_in(at, at.suit(card), [seat]):
        return None
    for suit in sorted({at.suit(own) for own in at.legal}):
        if void := void_in(at, suit, [seat]):
            free = f"{at.seats.name(seat)} could throw a danger on a {SUIT_NAMES[suit][:-1]}"
            return replace(_attack(at, seat, f"{free}, so lead {card}"), inference=void)
    return None
