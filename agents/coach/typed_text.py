"""What a player types about a position at a real table, and what the grammar reads in it."""

import re
from dataclasses import dataclass

from spades_env._core.layout import NOBODY, blank_tables
from spades_env._core.scoring import match_winner
from spades_env.broken_rules import BrokenRuleError
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.game_start import GameStart
from spades_env.notation import (
    WrittenBid,
    WrittenCount,
    WrittenPlay,
    hands_by_seat,
    is_small,
    read_bids,
    read_hand,
    read_pair,
    read_plays,
    read_seat,
    read_sides,
    read_tricks,
    read_voids,
)
from spades_env.rules import SCORE_LIMIT, Rules
from spades_env.wording import COMPASS, Seats, addressed_to, plural
from spades_env.written_hand import bags_in_scores

_FACE_DOWN = "unseen"
_BROKEN = re.compile(r"spades (?:are )?(not )?broken\.?", re.IGNORECASE)
_COUNT_OR_CARD = re.compile(r"\b\d+ (spades|hearts|diamonds|clubs)\b", re.IGNORECASE)


@dataclass(frozen=True)
class PositionText:
    """What the player typed. The fields are the flags of `spades advise`."""

    hand: str
    bids: str = ""
    played: str = ""
    score: str = ""
    bags: str = ""
    rules: str = ""
    passed: str = ""
    received: str = ""
    dealer: str = ""
    tricks: str = ""
    gone: str = ""
    voids: str = ""
    broken: bool | None = None
    hands_played: int | None = None


@dataclass(frozen=True)
class Written:
    """A `PositionText` after parsing. Its cards may still be `x`, and its seats unknown.

    Attributes:
        start: The rules, the scores and the bags.
        me: The player's seat: South, unless the hand is labelled with another.
        hand: None if it is still face down.
        assumed: A sentence for each thing that matters, and that was not typed.
    """

    start: GameStart
    hand_number: int
    me: int
    hand: list[str] | None
    bids: list[WrittenBid]
    plays: list[WrittenPlay]
    passed: list[str]
    received: list[str]
    dealer: int | None
    tricks: list[WrittenCount]
    gone: list[str]
    voids: list[tuple[int, int]]
    broken: bool | None
    assumed: list[str]

    @property
    def rules(self) -> Rules:
        return self.start.rules

    @property
    def seats(self) -> Seats:
        return Seats(tuple(addressed_to(COMPASS, self.me)))


def read_text(text: PositionText) -> Written:
    assumed: list[str] = []
    me, hand = _read_hand(text.hand, assumed)
    start = _read_score(text, me, assumed)
    # The table prints this sentence among the bids and tricks, so it may have been pasted there.
    said = _BROKEN.search(f"{text.bids} {text.played} {text.tricks}")
    bids = read_bids(_BROKEN.sub("", text.bids), me=me)
    plays = read_plays(_BROKEN.sub("", text.played), me=me)
    tricks = _read_tricks(_BROKEN.sub("", text.tricks), bids, me)
    is_playing = bool(plays) or any(each.won for each in tricks)
    return Written(
        start=start,
        hand_number=_hand_number(text.hands_played, start, bids, is_playing, assumed),
        me=me,
        hand=hand,
        bids=bids,
        plays=plays,
        passed=_read_exchanged(text.passed, me),
        received=_read_exchanged(text.received, me),
        dealer=read_seat(text.dealer, me=me) if text.dealer.strip() else None,
        tricks=tricks,
        gone=_read_gone(text.gone, me, assumed),
        voids=read_voids(text.voids, me=me),
        broken=not said[1] if said and text.broken is None else text.broken,
        assumed=assumed,
    )


def _read_hand(text: str, assumed: list[str]) -> tuple[int, list[str] | None]:
    hands = hands_by_seat(text)
    me = next(iter(hands)) if len(hands) == 1 else 0
    if me not in hands:
        raise SpadesError("the deal has no hand for South: give only your own hand")
    if len(hands) > 1:
        assumed.append("You are South. The coach does not look at the other hands.")
    return me, None if hands[me].lower() == _FACE_DOWN else read_hand(hands[me])


def _read_score(text: PositionText, me: int, assumed: list[str]) -> GameStart:
    rules, scores = Rules.parse(text.rules), [0, 0]
    if text.score.strip():
        scores = read_pair("the score", text.score, me=me)
    else:
        assumed.append("The score is 0 to 0.")
    bags = bags_in_scores(rules, scores)
    if text.bags.strip():
        given = read_sides("the count of bags", text.bags, me=me)
        for side in {0, 1} - given.keys():
            whose = "Their" if side else "Your"
            assumed.append(f"{whose} side has {plural(bags[side], 'bag')}, going by its score.")
        bags = [given.get(side, bags[side]) for side in range(2)]
    elif any(bags):
        assumed.append(f"The bags are {bags[0]} and {bags[1]}, from the score's last digits.")
    elif rules.bag_penalty:
        assumed.append("Neither side has any bags.")
    by_side = -1 if me % 2 else 1  # The text has the player's side first.
    start = GameStart.checked(rules, 0, scores=scores[::by_side], bags=bags[::by_side])
    _require_match_goes_on(rules, *scores)
    return start


def _require_match_goes_on(rules: Rules, ours: int, theirs: int) -> None:
    if match_winner(blank_tables(1, rules)[0]["rules"], ours, theirs) == NOBODY:
        return
    cause, high = f"at {ours} to {theirs} the match is already over", max(ours, theirs)
    if high < rules.target:
        raise BrokenRuleError.of(cause, rules, losing_score=None)
    raise BrokenRuleError.of(cause, rules, target=min(high // 500 * 500 + 500, SCORE_LIMIT))


def _read_tricks(text: str, bids: list[WrittenBid], me: int) -> list[WrittenCount]:
    if not any(bid.taken is not None for bid in bids):
        return read_tricks(text, me=me)
    if text.strip():
        raise SpadesError("the tricks won are given twice: leave them out of the bids")
    if any(bid.taken is None and bid.bid != 0 for bid in bids):
        raise SpadesError("some bids say how many tricks were taken: say it for all four")
    return [WrittenCount(bid.seat, bid.taken or 0) for bid in bids]


def _hand_number(
    given: int | None,
    start: GameStart,
    bids: list[WrittenBid],
    is_playing: bool,
    assumed: list[str],
) -> int:
    rules, made, number = start.rules, sum(bid.bid is not None for bid in bids), given or 0
    if given is None and rules.first_hand_bids_itself:
        is_first = not made and (is_playing or not any(start.scores))
        assumed.append("This is the first hand." if is_first else "This is not the first hand.")
        number = 0 if is_first else 1
    if is_playing and made < 4 and (number or not rules.first_hand_bids_itself):
        raise SpadesError(f"the play has begun, so all four bids are needed, not {made}")
    return whole_number("the count of hands played", number, 0, rules.max_hands - 1)


def _read_exchanged(text: str, me: int) -> list[str]:
    cards = [play.card for play in read_plays(text, me=me)]
    if small := next(filter(is_small, cards), None):
        raise SpadesError(f"{small} was passed, so it needs its rank")
    return cards


def _read_gone(text: str, me: int, assumed: list[str]) -> list[str]:
    """They may be written like tricks, or by suit like a hand."""
    if found := _COUNT_OR_CARD.search(text):
        raise SpadesError(f"{quote(found[0])} could be a count or a card: name cards like 3H")
    try:
        plays = read_plays(text, me=me)
    except SpadesError:
        return read_hand(text)
    if any(play.seat is not None for play in plays):
        assumed.append("Any player may have played any of the cards gone.")
    return [play.card for play in plays]
