"""A player's progress: the career, the statistics, and skill as the coach measures it."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice

from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import PlayedMove, Review, Skill
from spades_env.agents.levels import LADDER
from spades_env.table.match import COUNTED_MODES, LEVELS, Match, agent_title
from spades_env.table.own_puzzles import add_puzzle, worth_a_puzzle
from spades_env.table.profile import Profile
from spades_env.table.rating import Rating
from spades_env.table.scene import Block, Grid, Page, Progress, Text
from spades_env.table.store.career import LIVES, OTHER, Career, CareerStore, counts_as_won
from spades_env.table.store.logbook import HandTotals, Logbook, TechniqueUse
from spades_env.wording import percent, plural

HANDS_AT_ONCE = 12  # about a match

_MATCHES_SEARCHED = 30
_PROVISIONAL = 200  # the standard error of a rating
_DAILY_DEALS_SHOWN = 7
_SKILL_DAYS_SHOWN = 8
# What each level loses per bid and per card, as these coaches judge. docs/coach.md has the method.
_MEASURING_COACHES = ("champion", "champion-search")
_LEVEL_LOSSES = {
    "easy": (0.0186, 0.0083),
    "beginner": (0.0162, 0.0068),
    "novice": (0.0162, 0.0072),
    "improver": (0.0126, 0.0060),
    "standard": (0.0092, 0.0056),
    "advanced": (0.0053, 0.0055),
    "expert": (0.0053, 0.0047),
    "master": (0.0092, 0.0016),
    "champion": (0.0011, 0.0016),
    "champion-search": (0.0009, 0.0008),
}


def standing_words(career: Career) -> str:
    return f"{career.points} points, {career.lives} of {LIVES} lives"


def _career_words(career: Career) -> str:
    best = "" if career.best_run is None else f" Best run: {career.best_run}."
    return f"Career: {standing_words(career)}.{best}"


def rating_words(careers: CareerStore) -> str:
    matches = careers.rated_matches()
    if not matches:
        return "Finish a match against a level, with no hint, tutor or undo, to get a rating."
    rating = Rating.after(matches)
    change = round(rating.value) - round(Rating.after(matches[:-1]).value)
    doubt = ", still provisional" if rating.deviation > _PROVISIONAL else ""
    played, level = (
        f"{len(matches)} {'match' if len(matches) == 1 else 'matches'}",
        rating.next_level,
    )
    return (
        f"Your rating is {rating.value:.0f} ({change:+}) after {played}{doubt}. "
        f"For an even match, play {level.title}, which is rated {level.rating}."
    )


def career_news(careers: CareerStore, match: Match) -> list[str]:
    """What the hand that has just been counted did to the career, the day or the rating."""
    game, lines = match.game, []
    if match.info.mode == "career":
        career = careers.read()
        won = counts_as_won(match) if game.over else None
        if won:
            lines.append(f"A win earns a bonus, and a life back if you have fewer than {LIVES}.")
        elif won is False and career.lives == LIVES:  # only a new run has them all after a loss
            lines.append(f"That was your last life. The run ends on {career.last_run} points.")
        elif won is False:
            cause = "You are behind, so you" if game.winner is None else "You"
            lines.append(f"{cause} lose a life. The run ends with your last one.")
        lines.append(_career_words(career))
    if match.info.mode == "daily" and game.over:
        first = careers.daily_result(match.info.day)
        if first and first != match.scores:
            lines.append(f"Your first try stands for the day: {first[0]} to {first[1]}.")
        else:
            lines.append("That is your result for the day. Another try will not change it.")
    if game.over and careers.is_rated(match):
        lines.append(rating_words(careers))
    return lines


def statistics_page(careers: CareerStore) -> Page:
    career = careers.read()

    def share(label: str, some: int, out_of: int) -> list[str]:
        return [label, f"{some} of {out_of}", percent(some / out_of if out_of else None)]

    def total(label: str, part: str, whole: str) -> list[str]:
        return share(label, career.totals.get(part, 0), career.totals.get(whole, 0))

    hands, bags = career.totals.get("hands", 0), career.totals.get("bags", 0)
    if not hands:
        start = "Finish a hand, and your statistics start here."
        return Page.of("Statistics", rating_words(careers), _career_words(career), start)
    rows = [
        total("You took just what you bid", "bids_exact", "bids"),
        total("You took more", "bids_under", "bids"),
        total("You took fewer", "bids_over", "bids"),
        total("Your side was set", "sets", "contracts"),
        total("You set the opponents", "their_sets", "their_contracts"),
        total("Nils made", "nils_made", "nils"),
        total("Blind nils made", "blind_nils_made", "blind_nils"),
        total("Partner's nils covered", "partner_nils_made", "partner_nils"),
        ["Bags a hand", f"{bags} in {hands}", f"{bags / hands:.1f}"],
        ["Bag penalties", str(career.totals.get("bag_penalties", 0)), ""],
    ]
    for level in (*LEVELS, OTHER):
        won, lost = career.levels.get(level, (0, 0))
        if won + lost:
            rows.append(share(f"Wins against {agent_title(level)}", won, won + lost))
    for day, (ours, theirs) in careers.daily_results(_DAILY_DEALS_SHOWN).items():
        rows.append([f"Daily deal {day}", f"{ours} to {theirs}", ""])
    return Page.of("Statistics", rating_words(careers), _career_words(career), Grid([], rows))


def judge_past_hands(profile: Profile, coach: Judge, hands: int) -> Iterator[Progress]:
    """Judge the player's newest hands that this coach has not seen, one move at each step.

    Each hand goes into the logbook as soon as it is done, and its costliest moves become puzzles.
    """
    due = []
    for match, hand in islice(_unjudged_hands(profile, coach.name), hands):
        review = Review(coach, match.game)
        due.append((match, review, review.moves(hand, match.people)))
    done, total = 0, sum(len(moves) for *_, moves in due)
    for match, review, moves in due:
        for move in moves:
            yield Progress(done, total)
            review.verdict(move)
            done += 1
        _log_hand(profile, match, review, moves)
    if due:
        yield Progress(total, total)


def _log_hand(profile: Profile, match: Match, review: Review, moves: list[PlayedMove]) -> None:
    """Moves that were made with help are no measure of the player, but may still be puzzles."""
    hand, info, coach = moves[0].hand, match.info, review.judge.name
    helped = profile.matches.assistance(match)
    unaided = [move for move in moves if not any(h.covers(move.index, hand) for h in helped)]
    skill, luck = review.skill(unaided), review.luck(hand, match.seat % 2)
    totals = HandTotals(1, skill.bids, skill.bid_loss, skill.cards, skill.card_loss, luck)
    mistakes = worth_a_puzzle(review, moves)
    with profile.database.transaction():
        profile.logbook.add_hand(coach, info.origin, hand, info.day, totals)
        for move in unaided:
            verdict = review.verdict(move)
            if verdict.technique:
                is_missed = verdict.grade != "best"
                use = TechniqueUse(info.day, verdict.technique, is_missed, max(verdict.cost, 0))
                profile.logbook.add_technique_use(coach, info.origin, move.index, use)
        for move in mistakes:
            add_puzzle(profile, match, review, move)


def _unjudged_hands(profile: Profile, coach: str) -> Iterator[tuple[Match, int]]:
    seen: dict[str, set[int]] = {}  # by origin, since a replay shares its first playing's hands
    for match in islice(profile.matches.newest_first(), _MATCHES_SEARCHED):
        origin, hands = match.info.origin, set(range(len(match.game.history)))
        if match.info.mode in COUNTED_MODES:
            judged = seen.get(origin) or profile.logbook.judged_hands(coach, origin)
            yield from ((match, hand) for hand in sorted(hands - judged, reverse=True))
            seen[origin] = judged | hands


def skill_page(logbook: Logbook, coach: str) -> Page:
    days = logbook.totals_by_day(coach)
    if not days:
        return Page.of("Skill", "Finish a hand, and the coach starts to measure your play here.")
    overall = HandTotals(*map(sum, zip(*map(astuple, days.values()), strict=True)))
    shown = [*list(days.items())[-_SKILL_DAYS_SHOWN:], ("All", overall)]
    return Page.of(
        "Skill",
        f"The chance of winning the match that your choices gave up, as {agent_title(coach)} "
        f"judges them, over {plural(overall.hands, 'hand')}. Lower is better, and 0 is the coach.",
        Grid(
            ["Day", "Hands", "Cost per bid", "Cost per card", "Luck"],
            [_skill_row(label, totals) for label, totals in shown],
        ),
        Text(
            "Luck is what a deal itself gave your side, before any choice. Forced moves, and "
            "those made with help, are left out. A few hands can be far from your usual play.",
            "note",
        ),
        *(_what_levels_lose() if coach in _MEASURING_COACHES else ()),
    )


def _what_levels_lose() -> list[Block]:
    rows = [
        [level.title, *(percent(loss, 2) for loss in _LEVEL_LOSSES[level.name])] for level in LADDER
    ]
    return [
        Text("What each level gives up", "heading"),
        Grid(["Level", "Cost per bid", "Cost per card"], rows),
    ]


def _skill_row(label: str, totals: HandTotals) -> list[str]:
    skill = Skill(totals.bids, totals.bid_loss, totals.cards, totals.card_loss)
    losses = percent(skill.per_bid, 2), percent(skill.per_card, 2)
    return [label, str(totals.hands), *losses, f"{totals.luck / totals.hands:+z.1%}"]
