"""What a player can ask to see, as lines of text. One that starts with a space is a table row."""

from collections.abc import Sequence

from spades_env.cards import PROMOTED, REMOVED
from spades_env.game import Game
from spades_env.rules import Rules
from spades_env.scorecard import HandResult
from spades_env.table import guide
from spades_env.table.match import Match
from spades_env.table.narration import bid_words, mode_title, plural
from spades_env.table.seats import LEVELS, SEATS, SIDES, YOU, short_name
from spades_env.table.storage.career import LIVES, OTHER, Career
from spades_env.table.storage.saves import Save

_BIDDING = {
    "free": "Each player bids once: nil, or 1 to 13 tricks.",
    "whiz": "Whiz: each player bids the number of spades held, or nil.",
    "mirror": "Mirror: each player bids the number of spades held; none is nil.",
    "suicide": "Suicide: one partner bids nil and the other 4 or more; the first to bid chooses.",
}
_DAYS_SHOWN = 7


def _row(label: str, *cells: object, width: int = 17) -> str:
    return f" {label:<14}" + "".join(f"{cell!s:>{width}}" for cell in cells)


def side_words(result: HandResult, side: int, names: Sequence[str] = SEATS) -> str:
    """A side's hand, itemised in one sentence."""
    score, parts = result.sides[side], []
    if score.contract:
        outcome = "set" if score.was_set else "made"
        parts.append(f"bid {score.contract}, took {score.tricks}, {outcome}")
        parts[-1] += f" {score.contract_points:+}"
    for seat in (side, side + 2):
        if result.bids[seat] == 0:
            whose = "your" if names[seat] == SEATS[YOU] else f"{names[seat]}'s"
            parts.append(f"{whose} {bid_words(result, seat)} {_nil_outcome(result, seat)}")
    if score.nil_points:
        parts[-1] += f" {score.nil_points:+}"
    if score.new_bags and result.rules.bag_penalty:
        parts.append(plural(score.new_bags, "bag"))
    if score.bag_points:
        parts.append(f"bag penalty {score.bag_points:+}")
    return f"{names[side]} and {names[side + 2]} {score.points:+}: {'; '.join(parts)}."


def _nil_outcome(result: HandResult, seat: int) -> str:
    return "failed" if result.tricks[seat] else "made"


def hand_table(result: HandResult) -> list[str]:
    """One hand, itemised in columns."""
    sides = result.sides

    def both(label: str, item: str) -> list[str]:
        values = [getattr(side, item) for side in sides]
        return [_row(label, *(f"{value:+}" if value else "-" for value in values))]

    def by_seat(cells: Sequence[object]) -> list[str]:
        return [f"{cells[side]} + {cells[side + 2]}" for side in range(2)]

    bids = [bid_words(result, seat).replace("blind nil", "blind") for seat in range(4)]
    outcomes = ("set" if s.was_set else "made" if s.contract else "none" for s in sides)
    points = [f"{word} {s.contract_points:+}" for word, s in zip(outcomes, sides, strict=True)]
    rows = [_row("", *SIDES), _row("Bid", *by_seat(bids)), _row("Took", *by_seat(result.tricks))]
    rows.append(_row("Contract", *points))
    rows += both("Nil", "nil_points") if 0 in result.bids else []
    rows += both("Bag penalty", "bag_points") if any(s.bag_points for s in sides) else []
    rows += [_row("This hand", *(f"{side.points:+}" for side in sides))]
    rows += [_row("Score", *result.scores)]
    return [*rows, _row("Bags", *result.bags)] if result.rules.bag_penalty else rows


def scorecard(game: Game) -> list[str]:
    """Every finished hand, in columns."""
    if not game.history:
        return ["No hand has been scored yet."]
    heads = f"{'bid':>8}{'won':>4}{'pts':>5}{'nil':>5}{'bags':>6}{'score':>7}"
    lines = [f" {'':>3}{SIDES[0]:>35}{SIDES[1]:>35}", f" {'#':>3}{heads}{heads}"]
    for result in game.history:
        line = f" {result.hand_number + 1:>3}"
        for side, score in enumerate(result.sides):
            bids = [bid_words(result, seat).replace("blind nil", "BN") for seat in (side, side + 2)]
            won = result.tricks[side] + result.tricks[side + 2]
            nil = f"{score.nil_points:+}" if 0 in result.bids[side::2] else ""
            line += f"{'+'.join(bids):>8}{won:>4}{score.contract_points:>+5}{nil:>5}"
            line += f"{result.bags[side]:>6}{result.scores[side]:>7}"
        lines.append(line)
        penalties = [f"after {s.bag_points} for bags" if s.bag_points else "" for s in result.sides]
        if any(penalties):
            lines.append(f"    {penalties[0]:>35}{penalties[1]:>35}")
    return [*lines, "", "pts: for the contract. bags: those carried on. BN: blind nil."]


def score_words(scores: Sequence[int], bags: Sequence[int]) -> str:
    sides = (f"{SIDES[s]} {scores[s]} ({plural(bags[s], 'bag')})" for s in range(2))
    return f"Score: {', '.join(sides)}."


def aftermath(match: Match) -> list[str]:
    """What follows a hand's scores: the lesson, the career, the end of the match."""
    game, mode, career = match.game, match.ticket.mode, match.career
    if mode == "guided":
        return [guide.scoring_lesson(game.history[-1])]
    lines = []
    if game.winner is not None:
        ours, theirs = game.scores
        verb = "win" if game.winner == YOU else "lose"
        lines.append(f"{SIDES[YOU]} {verb} the match, {ours} to {theirs}.")
    elif game.over:
        lines.append(f"The match stops at {plural(len(game.history), 'hand')}, with no winner.")
    if mode == "career" and career:
        # Only the end of a run leaves all three lives after a lost match.
        if game.winner == 1 - YOU and career.lives == LIVES:
            lines.append(f"That was your last life. The run ends on {career.last_run} points.")
        lines.append(career_words(career))
    if mode == "daily" and career and game.over:
        first = career.daily.get(match.ticket.day, game.scores)
        if first != game.scores:
            lines.append(f"Your first try stands for the day: {first[0]} to {first[1]}.")
    if game.over and match.is_saved:
        lines.append(f"The record, for spades review: {match.path}")
    return lines


def save_words(save: Save) -> str:
    game = save.game
    stage = "finished" if game.over else f"hand {game.hand_number + 1}"
    against = short_name(save.players[1], 15)
    return f"{mode_title(save.ticket)}, {stage}, {game.scores[0]} to {game.scores[1]}, {against}"


def career_words(career: Career) -> str:
    best = "" if career.best_run is None else f" Best run: {career.best_run}."
    return f"Career: {career.points} points, {career.lives} of {LIVES} lives.{best}"


def statistics(career: Career) -> list[str]:
    def share(label: str, part: str, whole: str) -> str:
        some, out_of = career.totals.get(part, 0), career.totals.get(whole, 0)
        rate = f"{some / out_of:.0%}" if out_of else "-"
        return f" {label:<30}{f'{some} of {out_of}':>13}{rate:>6}"

    hands, bags = career.totals.get("hands", 0), career.totals.get("bags", 0)
    if not hands:
        return [career_words(career), "", "Finish a hand, and your statistics start here."]
    lines = [
        career_words(career),
        "",
        share("You took just what you bid", "bids_exact", "bids"),
        share("You took more", "bids_under", "bids"),
        share("You took fewer", "bids_over", "bids"),
        share("Your side was set", "sets", "contracts"),
        share("You set the opponents", "their_sets", "their_contracts"),
        share("Nils made", "nils_made", "nils"),
        share("Blind nils made", "blind_nils_made", "blind_nils"),
        share("Partner's nils covered", "partner_nils_made", "partner_nils"),
        f" {'Bags a hand':<30}{f'{bags} in {hands}':>13}{bags / hands:>6.1f}",
        f" {'Bag penalties':<30}{career.totals.get('bag_penalties', 0):>13}",
    ]
    for level in (*LEVELS, OTHER):
        won, lost = career.levels.get(level, (0, 0))
        if played := won + lost:
            lines.append(f" {'Wins against ' + level:<30}{f'{won} of {played}':>13}")
            lines[-1] += f"{won / played:>6.0%}"
    for day, (ours, theirs) in sorted(career.daily.items())[-_DAYS_SHOWN:]:
        lines.append(f" {'Daily deal ' + day:<30}{f'{ours} to {theirs}':>13}")
    return lines


def rules_page(rules: Rules) -> list[str]:
    """The game as it is played at this table."""
    deal = ["You and North play West and East, with 13 cards each. Spades are trumps."]
    if promoted := PROMOTED[rules.deck]:
        deal.append(f"Above the ace, and spades in every way: {' '.join(reversed(promoted))}.")
        deal.append(f"Out of the deck: {' '.join(REMOVED[rules.deck])}.")
    bids = [_BIDDING[rules.bidding], "Partners' bids add up to their contract."]
    if rules.min_team_bid:
        bids.append(f"It must come to at least {rules.min_team_bid}.")
    blind = rules.blind_nil and rules.bidding == "free"
    if blind:
        bids.append("A side 100 or more behind may bid blind nil, before looking.")
    for kind, cards in (
        ("nil", rules.nil_exchange),
        ("blind nil", rules.blind_nil_exchange * blind),
    ):
        if cards:
            bids.append(f"A {kind} bidder swaps {plural(cards, 'card')} with the partner.")
    play = ["Follow suit if you can. The highest spade wins, or else the highest of the suit led."]
    if not rules.trump_first_trick:
        play.append("The first trick may be trumped only from a hand of nothing but spades.")
    if rules.lead_spades_anytime:
        play.append("Spades may be led at any time.")
    else:
        play.append("Until one has been played on another suit, spades may be led only from a")
        play.append(
            "hand of nothing else" + (", which breaks them." * rules.forced_lead_breaks or ".")
        )
    score = ["A made contract scores 10 a trick and 1 for each extra; a set one loses 10 a trick."]
    if rules.ten_for_200:
        score.append("A made contract of ten or more scores 200.")
    score.append(f"Nil wins or loses 100{', blind nil 200' * blind}.")
    score.append(
        f"A failed nil's tricks {'' if rules.nil_tricks_help else 'do not '}help the contract."
    )
    if rules.bag_penalty:
        score.append("Every trick beyond the contract is a bag, and ten bags cost 100.")
    floor = "" if rules.losing_score is None else f" or sinks to {rules.losing_score}"
    end = [f"The match ends when a side reaches {rules.target}{floor}. The higher score wins."]
    paragraphs = (deal, bids, play, score, end)
    return [f"Rules: {rules}", *(line for p in paragraphs for line in ("", " ".join(p)))]
