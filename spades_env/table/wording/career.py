"""What lasts from match to match, in words: the career, the statistics and the saved matches."""

from spades_env.table.page import Grid, Page
from spades_env.table.seats import LEVELS, short_name
from spades_env.table.storage.career import LIVES, OTHER, Career
from spades_env.table.storage.saves import Save

_DAYS_SHOWN = 7


def standing_words(career: Career) -> str:
    return f"{career.points} points, {career.lives} of {LIVES} lives"


def career_words(career: Career) -> str:
    best = "" if career.best_run is None else f" Best run: {career.best_run}."
    return f"Career: {standing_words(career)}.{best}"


def save_words(save: Save, title: str) -> str:
    game, side = save.game, save.seat % 2
    stage = "finished" if game.over else f"hand {game.hand_number + 1}"
    against = short_name(save.opponent, 15)
    return f"{title}, {stage}, {game.scores[side]} to {game.scores[1 - side]}, {against}"


def aftermath(save: Save, career: Career) -> list[str]:
    """What the hand just counted did to the career, or to the day's result."""
    game, side, lines = save.game, save.seat % 2, []
    if save.ticket.mode == "career":
        # Only the end of a run leaves all three lives after a lost match.
        if game.winner == 1 - side and career.lives == LIVES:
            lines.append(f"That was your last life. The run ends on {career.last_run} points.")
        lines.append(career_words(career))
    if save.ticket.mode == "daily" and game.over:
        first = career.daily.get(save.ticket.day, save.scores)
        if first != save.scores:
            lines.append(f"Your first try stands for the day: {first[0]} to {first[1]}.")
    return lines


def statistics(career: Career) -> Page:
    def share(label: str, some: int, out_of: int) -> list[str]:
        return [label, f"{some} of {out_of}", f"{some / out_of:.0%}" if out_of else "-"]

    def total(label: str, part: str, whole: str) -> list[str]:
        return share(label, career.totals.get(part, 0), career.totals.get(whole, 0))

    hands, bags = career.totals.get("hands", 0), career.totals.get("bags", 0)
    if not hands:
        start = "Finish a hand, and your statistics start here."
        return Page.of("Statistics", career_words(career), start)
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
            rows.append(share(f"Wins against {level}", won, won + lost))
    for day, (ours, theirs) in sorted(career.daily.items())[-_DAYS_SHOWN:]:
        rows.append([f"Daily deal {day}", f"{ours} to {theirs}", ""])
    return Page.of("Statistics", career_words(career), Grid([], rows))
