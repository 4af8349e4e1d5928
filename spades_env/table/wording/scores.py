"""Finished hands: one itemised, and the scorecard of them all."""

from collections.abc import Callable, Sequence

from spades_env.game import Game
from spades_env.scorecard import HandResult
from spades_env.table.page import Grid, Page, Text
from spades_env.table.seats import Names
from spades_env.table.wording.words import (
    bid_words,
    is_unbid,
    partners,
    plural,
    side_name,
    sides_in_order,
    whose,
)
from spades_env.view import Position


def side_words(result: HandResult, side: int, names: Names) -> str:
    """A side's hand, itemised in one sentence."""
    score, points, parts = result.sides[side], _items(result, side), []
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
    return [side_words(result, side, names) for side in sides_in_order(names)]


def score_words(position: Position, names: Names) -> str:
    def standing(side: int) -> str:
        bags = f" ({plural(position.bags[side], 'bag')})" if position.rules.bag_penalty else ""
        return f"{side_name(names, side)} {position.scores[side]}{bags}"

    return f"Score: {', '.join(map(standing, sides_in_order(names)))}."


def end_words(game: Game, names: Names) -> str:
    """How a finished match ended, for the first of `sides_in_order`."""
    if game.winner is None:
        return f"The match stops at {plural(len(game.history), 'hand')}, with no winner."
    ours, theirs = sides_in_order(names)
    words = f"{side_name(names, ours)} {'win' if game.winner == ours else 'lose'} the match, "
    words += f"{game.scores[ours]} to {game.scores[theirs]}."
    if game.history[-1].sides[game.winner].boston:
        return f"A Boston: {side_name(names, game.winner)} took all 13 tricks. {words}"
    return words


def hand_grid(result: HandResult, names: Names) -> Grid:
    """One hand, itemised in a column for each side."""
    order, sides = sides_in_order(names), result.sides
    items = [_items(result, side) for side in range(2)]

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
    for label in list(items[0])[1:]:
        points = [side[label] for side in items]
        if any(points) or (label == "Nil" and 0 in result.bids):
            rows.append([label, *(f"{points[s]:+}" if points[s] else "-" for s in order)])
    rows.append(row("This hand", lambda side: f"{sides[side].points:+}"))
    rows.append(row("Score", result.scores.__getitem__))
    if result.rules.bag_penalty:
        rows.append(row("Bags", result.bags.__getitem__))
    return Grid(["", *(side_name(names, side) for side in order)], rows)


def scorecard(game: Game, names: Names) -> Page:
    """Every finished hand in a row. A column that is empty throughout is left out."""
    if not game.history:
        return Page.of("Scorecard", "No hand has been scored yet.")
    order = sides_in_order(names)
    hands = [[_entries(result, side, names) for side in order] for result in game.history]
    heads = [h for h in hands[0][0] if any(side[h] for hand in hands for side in hand)]
    rows = [
        [str(number), *(side[head] for side in hand for head in heads)]
        for number, hand in enumerate(hands, 1)
    ]
    grid = Grid(["#", *heads, *heads], rows, [side_name(names, side) for side in order])
    key = " ".join(f"{head}: {_MEANINGS[head]}." for head in heads if head in _MEANINGS)
    return Page.of("Scorecard", grid, Text(f"{key} BN: blind nil.", "note"))


def scorecard_in_words(game: Game, names: Names) -> Page:
    """For a reader who cannot scan columns."""
    ours, theirs = sides_in_order(names)
    lines = [
        f"Hand {result.hand_number + 1}. {' '.join(hand_words(result, names))} "
        f"Then {result.scores[ours]} to {result.scores[theirs]}."
        for result in game.history
    ]
    return Page.of("Scorecard", *lines, score_words(game, names))


_MEANINGS = {
    "pts": "for the contract",
    "pen": "the bag penalty",
    "bags": "those carried on",
}


def _entries(result: HandResult, side: int, names: Names) -> dict[str, str]:
    score = result.sides[side]
    bids = (bid_words(result, seat).replace("blind nil", "BN") for seat in partners(names, side))
    return {
        "bid": "-" if is_unbid(result) else "+".join(bids),
        "won": str(_taken(result, side)),
        "pts": f"{score.contract_points:+}",
        "nil": f"{score.nil_points:+}" if 0 in result.bids[side::2] else "",
        "pen": f"{score.bag_points:+}" if score.bag_points else "",
        "bags": str(result.bags[side]) if result.rules.bag_penalty else "",
        "score": str(result.scores[side]),
    }


def _items(result: HandResult, side: int) -> dict[str, int]:
    """They add up to the hand's points. At a point each, overtricks go with the contract."""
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
