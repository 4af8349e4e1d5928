"""The rules page: the game as it is played at this table."""

from collections.abc import Iterator

from spades_env.cards import PROMOTED, REMOVED
from spades_env.rules import Rules
from spades_env.table.page import Page
from spades_env.table.seats import Names
from spades_env.table.wording.words import plural, side_name, sides_in_order

_BIDDING = {
    "whiz": "Whiz: each player bids the number of spades held, or nil.",
    "mirror": "Mirror: each player bids the number of spades held; none is nil.",
    "suicide": "Suicide: one partner bids nil and the other 4 or more; the first to bid chooses.",
}
_SET = {
    "bid": "A set one loses 10 for each trick bid.",
    "short": "A set one loses 10 for each trick short.",
    "none": "A set one scores nothing.",
}


def rules_page(rules: Rules, names: Names) -> Page:
    parts = (_deal(rules, names), _bids(rules), _play(rules), _scoring(rules), _end(rules))
    return Page.of("Rules", f"Rules: {rules}", *(" ".join(part) for part in parts))


def _has_blind_nil(rules: Rules) -> bool:
    return rules.nil and rules.blind_nil and rules.bidding == "free"


def _deal(rules: Rules, names: Names) -> Iterator[str]:
    ours, theirs = (side_name(names, side) for side in sides_in_order(names))
    yield f"{ours} play {theirs}, with 13 cards each. Spades are trumps."
    if promoted := PROMOTED[rules.deck]:
        yield f"Above the ace, and spades in every way: {' '.join(reversed(promoted))}."
        yield f"Out of the deck: {' '.join(REMOVED[rules.deck])}."


def _bids(rules: Rules) -> Iterator[str]:
    if rules.bidding != "free":
        yield _BIDDING[rules.bidding]
    elif rules.nil:
        yield "Each player bids once: nil, or 1 to 13 tricks."
    else:
        yield "Each player bids once: 1 to 13 tricks. There is no nil."
    yield "Partners' bids add up to their contract."
    if rules.min_team_bid:
        yield f"It must come to at least {rules.min_team_bid}."
    if _has_blind_nil(rules):
        yield "A side 100 or more behind may bid blind nil, before looking."
    if rules.nil and rules.nil_exchange:
        yield f"A nil bidder swaps {plural(rules.nil_exchange, 'card')} with the partner."
    if _has_blind_nil(rules) and (cards := rules.blind_nil_exchange):
        yield f"A blind nil bidder swaps {plural(cards, 'card')} with the partner."
    if rules.first_hand_bids_itself:
        yield "The first hand has no bidding: each trick scores 10, and none is a bag."


def _play(rules: Rules) -> Iterator[str]:
    yield "Follow suit if you can. The highest spade wins, or else the highest of the suit led."
    if not rules.trump_first_trick:
        yield "The first trick may be trumped only from a hand of nothing but spades."
    if rules.lead_spades_anytime:
        yield "Spades may be led at any time."
    else:
        yield "Until one has been played on another suit, spades may be led only from a hand of"
        yield "nothing else, which breaks them." if rules.forced_lead_breaks else "nothing else."


def _scoring(rules: Rules) -> Iterator[str]:
    extra = rules.overtrick_points
    each = f"{extra} for each extra" if extra > 0 else f"loses {-extra} for each extra"
    yield f"A made contract scores 10 a trick, and {each if extra else 'nothing for extras'}."
    if rules.ten_for_200:
        yield "One of ten or more scores 200."
    yield _SET[rules.set_penalty]
    if rules.nil:
        blind = f", blind nil {rules.blind_nil_points}" if _has_blind_nil(rules) else ""
        yield f"Nil wins or loses {rules.nil_points}{blind}."
        helps = "help" if rules.nil_tricks_help else "do not help"
        yield f"A failed nil's tricks {helps} the contract."
        if rules.nil_tricks_score:
            yield f"Each that does not count towards it scores {extra}."
    if rules.bag_penalty:
        yield "Every trick beyond the contract is a bag."
        bags = "Each one costs" if rules.bag_limit == 1 else f"Every {rules.bag_limit} bags cost"
        yield f"{bags} {rules.bag_points}."


def _end(rules: Rules) -> Iterator[str]:
    floor = "" if rules.losing_score is None else f" or sinks to {rules.losing_score}"
    yield f"The match ends when a side reaches {rules.target}{floor}. The higher score wins."
    yield f"With no winner after {plural(rules.max_hands, 'hand')}, it stops."
    if rules.boston:
        yield "A side that takes all 13 tricks, a Boston, wins the match whatever the scores."
