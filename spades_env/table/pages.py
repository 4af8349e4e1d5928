"""The pages about a match: a finished hand's score, the scorecard, and the rules in force."""

from collections.abc import Callable, Iterator, Sequence

from spades_env.cards import PROMOTED
from spades_env.game import Game
from spades_env.position import HandResult, Position
from spades_env.rules import Rules, cards_left_out
from spades_env.table.house_rules import rules_words
from spades_env.table.scene import Grid, Highlight, Page, Text
from spades_env.wording import (
    YOU,
    Names,
    bid_words,
    is_unbid,
    named_sentence,
    partners,
    plural,
    side_name,
    sides_in_order,
    whose,
)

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


def _side_words(result: HandResult, side: int, names: Names) -> str:
    """A side's hand, itemised in one sentence."""
    score, points, parts = result.sides[side], _points_by_item(result, side), []
    if is_unbid(result):
        parts.append(f"no bids, took {_taken(result, side)}")
    elif score.contract:
        outcome = "set" if score.was_set else "made"
        parts.append(f"bid {score.contract}, took {score.tricks}, {outcome}")
        parts[-1] += f" {points['Contract']:+}"
    if points["Overtricks"]:
        parts.append(f"overtricks {points['Overtricks']:+}")
    for seat in partners(names, side):
        if result.bids[seat] == 0:
            outcome = "failed" if result.tricks[seat] else "made"
            parts.append(f"{whose(names[seat])} {bid_words(result, seat)} {outcome}")
    if points["Nil"]:
        parts[-1] += f" {points['Nil']:+}"
    if score.nil_trick_points:
        parts.append(f"nil's tricks {score.nil_trick_points:+}")
    if score.new_bags and result.rules.bag_penalty:
        parts.append(plural(score.new_bags, "bag"))
    if score.bag_points:
        parts.append(f"bag penalty {score.bag_points:+}")
    return f"{side_name(names, side)} {score.points:+}: {'; '.join(parts)}."


def hand_words(result: HandResult, names: Names) -> list[str]:
    return [_side_words(result, side, names) for side in sides_in_order(names)]


def score_words(position: Position, names: Names) -> str:
    def standing(side: int) -> str:
        bags = f" ({plural(position.bags[side], 'bag')})" if position.rules.bag_penalty else ""
        return f"{side_name(names, side)} {position.scores[side]}{bags}"

    return f"Score: {', '.join(map(standing, sides_in_order(names)))}."


def end_words(game: Game, names: Names) -> str:
    """How a finished match ended, from the viewer's side."""
    if game.winner is None:
        return f"The match stops at {plural(len(game.history), 'hand')}, with no winner."
    ours, theirs = sides_in_order(names) if YOU in names else (game.winner, 1 - game.winner)
    words = f"{side_name(names, ours)} {'win' if game.winner == ours else 'lose'} the match, "
    words += f"{game.scores[ours]} to {game.scores[theirs]}."
    if game.history[-1].sides[game.winner].boston:
        return f"A Boston: {side_name(names, game.winner)} took all 13 tricks. {words}"
    return words


def hand_grid(result: HandResult, names: Names) -> Grid:
    """One hand, itemised in a column for each side."""
    order, sides = sides_in_order(names), result.sides
    items = [_points_by_item(result, side) for side in range(2)]

    def row(label: str, cell: Callable[[int], object]) -> list[str]:
        return [label, *(str(cell(side)) for side in order)]

    def by_seat(label: str, cells: Sequence[object]) -> list[str]:
        return row(label, lambda side: " + ".join(str(cells[s]) for s in partners(names, side)))

    def outcome(side: int) -> str:
        word = "set" if sides[side].was_set else "made" if sides[side].contract else "none"
        return f"{word} {items[side]['Contract']:+}"

    rows = [by_seat("Took", result.tricks)]
    if is_unbid(result):
        rows.append(row("Tricks", lambda side: f"{sides[side].contract_points:+}"))
    else:
        bids = [bid_words(result, seat).replace("blind nil", "blind") for seat in range(4)]
        rows = [by_seat("Bid", bids), *rows, row("Contract", outcome)]
    rows += _further_items(result, order)
    rows.append(row("This hand", lambda side: f"{sides[side].points:+}"))
    totals = [len(rows)]
    rows.append(row(f"Score, to {result.rules.target}", result.scores.__getitem__))
    if result.rules.bag_penalty:
        rows.append(row("Bags", result.bags.__getitem__))
    return Grid(["", *(side_name(names, side) for side in order)], rows, totals)


def highlights(game: Game, seat: int, names: Names) -> list[Highlight]:
    """What stands out for `seat` in the last finished hand, the greatest first."""
    result, us = game.history[-1], seat % 2
    good: list[Highlight] = []
    bad: list[Highlight] = []
    for bidder in (each for each in range(4) if result.bids[each] == 0):
        nil = f"{whose(names[bidder])} {bid_words(result, bidder)}"
        is_ours, has_failed = bidder % 2 == us, result.tricks[bidder] > 0
        if is_ours and has_failed:
            bad.append(Highlight("setback", named_sentence(f"{nil} failed")))
        elif is_ours:
            good.insert(0, Highlight("nil", named_sentence(f"{nil} is made", end="!")))
        elif has_failed:
            good.append(Highlight("set", f"You broke {nil}!"))
    if result.sides[1 - us].was_set:
        good.append(Highlight("set", "You set them!"))
    if result.sides[us].was_set:
        bad.append(Highlight("setback", "Your side is set."))
    if result.sides[us].bag_points:
        bad.append(Highlight("setback", "Too many bags."))
    found = [*good, *bad] if result.points[us] > 0 else [*bad, *good]
    if game.winner is not None:
        score = f"{game.scores[us]} to {game.scores[1 - us]}"
        return [Highlight("won" if game.winner == us else "lost", score), *found]
    if not found and result.sides[us].contract:
        return [Highlight("made", "Contract made.")]
    return found


def scorecard(results: Sequence[HandResult], rules: Rules, names: Names) -> Page:
    """Each hand's items, and then the score after it, in a column for each side."""
    target = Text(f"The match is to {rules.target}.", "note")
    if not results:
        return Page.of("Scorecard", "No hand has been scored yet.", target)
    order, rows, totals = sides_in_order(names), [], []
    for result in results:
        contracts = (_contract_cell(result, side) for side in order)
        rows += [[f"Hand {result.hand_number + 1}", *contracts], *_further_items(result, order)]
        totals.append(len(rows))
        rows.append(["Score", *(_score_cell(result, side) for side in order)])
    head = ["", *(side_name(names, side) for side in order)]
    return Page.of("Scorecard", Grid(head, rows, totals), target)


def scorecard_in_words(game: Game, names: Names) -> Page:
    """The scorecard for a screen reader, which cannot scan columns."""
    ours, theirs = sides_in_order(names)
    lines = [
        f"Hand {result.hand_number + 1}. {' '.join(hand_words(result, names))} "
        f"Then {result.scores[ours]} to {result.scores[theirs]}."
        for result in game.history
    ]
    return Page.of("Scorecard", *lines, score_words(game, names))


def _contract_cell(result: HandResult, side: int) -> str:
    score = result.sides[side]
    taken = (
        f"{score.tricks} of {score.contract}" if score.contract else f"took {_taken(result, side)}"
    )
    return f"{taken}: {_points_by_item(result, side)['Contract']:+}"


def _score_cell(result: HandResult, side: int) -> str:
    bags = f" ({plural(result.bags[side], 'bag')})" if result.bags[side] else ""
    return f"{result.scores[side]}{bags}"


def _further_items(result: HandResult, order: Sequence[int]) -> Iterator[list[str]]:
    """A row for each item of this hand's points, apart from the contract."""
    items = [_points_by_item(result, side) for side in order]
    for label in list(items[0])[1:]:
        points = [side[label] for side in items]
        if any(points) or (label == "Nil" and 0 in result.bids):
            yield [label, *(f"{each:+}" if each else "-" for each in points)]


def _points_by_item(result: HandResult, side: int) -> dict[str, int]:
    """The items add up to the hand's points. At a point each, overtricks go with the contract."""
    score = result.sides[side]
    overtricks = 0 if result.rules.overtrick_points == 1 else score.overtrick_points
    return {
        "Contract": score.contract_points - overtricks,
        "Overtricks": overtricks,
        "Nil": score.nil_points - score.nil_trick_points,
        "Nil's tricks": score.nil_trick_points,
        "Bag penalty": score.bag_points,
    }


def _taken(result: HandResult, side: int) -> int:
    return sum(result.tricks[side::2])


def rules_page(rules: Rules, names: Names) -> Page:
    parts = (
        _deal_rules(rules, names),
        _bidding_rules(rules),
        _play_rules(rules),
        _scoring_rules(rules),
        _ending_rules(rules),
    )
    return Page.of(
        "Rules", Text(rules_words(rules), "heading"), *(" ".join(part) for part in parts)
    )


def _has_blind_nil(rules: Rules) -> bool:
    return rules.nil and rules.blind_nil and rules.bidding == "free"


def _deal_rules(rules: Rules, names: Names) -> Iterator[str]:
    ours, theirs = (side_name(names, side) for side in sides_in_order(names))
    yield f"{ours} play {theirs}, with 13 cards each. Spades are trumps."
    if promoted := PROMOTED[rules.deck]:
        yield f"Above the ace, and spades in every way: {' '.join(reversed(promoted))}."
        yield f"Out of the deck: {' '.join(cards_left_out(rules))}."


def _bidding_rules(rules: Rules) -> Iterator[str]:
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


def _play_rules(rules: Rules) -> Iterator[str]:
    yield "Follow suit if you can. The highest spade wins, or else the highest of the suit led."
    if not rules.trump_first_trick:
        yield "The first trick may be trumped only from a hand of nothing but spades."
    if rules.lead_spades_anytime:
        yield "Spades may be led at any time."
    else:
        yield "Until one has been played on another suit, spades may be led only from a hand of"
        yield "nothing else, which breaks them." if rules.forced_lead_breaks else "nothing else."


def _scoring_rules(rules: Rules) -> Iterator[str]:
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


def _ending_rules(rules: Rules) -> Iterator[str]:
    floor = "" if rules.losing_score is None else f" or sinks to {rules.losing_score}"
    yield f"The match ends when a side reaches {rules.target}{floor}. The higher score wins."
    yield f"With no winner after {plural(rules.max_hands, 'hand')}, it stops."
    if rules.boston:
        yield "A side that takes all 13 tricks, a Boston, wins the match whatever the scores."
