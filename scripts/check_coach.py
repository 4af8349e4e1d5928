"""The coach's checks: python -m scripts.check_coach {facts,forecasts,skill,speed} --help"""

import random
from collections.abc import Iterator
from itertools import count, islice
from time import process_time

import numpy as np
import tyro

import scripts.coach_quotes  # noqa: F401 (for its forms)
from scripts.coach_facts import NAMES, Position, untruths
from spades_env import Game, View, action_name
from spades_env.agents import Agent, load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import review_hand
from spades_env.agents.coach.skill import skill_of
from spades_env.agents.search.analysis import PLAYOUTS
from spades_env.rules import PRESETS
from spades_env.view import Views

HOUSES = (
    *PRESETS,
    "nil_exchange=2,blind_nil_exchange=4,nil_tricks_help=true",
    "nil=false,bag_limit=5,bag_points=50,set_penalty=short,boston=true",
    "first_hand_bids_itself=true,nil_points=50,overtrick_points=-10,bag_penalty=false,target=250",
)
FORECASTS = ("win_chance", "contract_made", "opponents_set", "our_nil_made", "their_nil_made")
Row = tuple[str, float, float, int]  # a forecast's name, its chance, what happened, and the match

_AT_ONCE = 25  # matches


def played(games: list[Game], agent: Agent) -> list[list[View]]:
    """Play `games` to their ends, all at once. Returns the view before each move of each."""
    seen: list[list[View]] = [[] for _ in games]
    while going := [
        (game, views) for game, views in zip(games, seen, strict=True) if not game.over
    ]:
        for game, views in going:
            views.append(game.view())
        luck = np.array([game.luck for game, _ in going])
        actions = agent.act(Views.of([views[-1] for _, views in going]), luck)
        for (game, _), action in zip(going, actions, strict=True):
            game.step(action)
    return seen


def positions(seed: int, player: str) -> Iterator[View]:
    """A few from each match, under each of HOUSES in turn. Most hold a choice."""
    rng, agent = random.Random(seed), load_agent(player)
    for first in count(seed, len(HOUSES)):
        games = [Game(house, first + place) for place, house in enumerate(HOUSES)]
        views = [view for match in played(games, agent) for view in match]
        views = [view for view in views if len(view.legal_actions) > 1 or rng.random() < 0.1]
        yield from rng.sample(views, 10 * len(HOUSES))


def faults(judge: Judge, view: View) -> tuple[int, list[str]]:
    """How many reasons the coach has in a position, for any move, and the sentences that fail."""
    analysis = judge.analyse(view)
    options = {action_name(action): analysis.option(action) for action in view.legal_actions}
    reasons = {judge.hint(view, NAMES).reason}
    for action in view.legal_actions:
        reasons |= {judge.why(view, action, NAMES), judge.verdict(view, action, NAMES).reason}
    if view.phase == "bidding":
        reasons.add(judge.bid_advice(view, NAMES).difference or "")
    reasons.discard("")
    at = Position(view, options, action_name(analysis.action))
    return len(reasons), [f"{view}: {wrong}" for each in reasons for wrong in untruths(at, each)]


def facts(
    size: int = 3000, coach: str = "champion", playouts: int = PLAYOUTS, seed: int = 3026
) -> None:
    """Every statement in every reason, in `size` positions from matches between `noisy` players."""
    judge = Judge(load_agent(coach), playouts)
    _report([faults(judge, view) for view in islice(positions(seed, "noisy"), size)])


def _report(checked: list[tuple[int, list[str]]]) -> None:
    failed = [sentence for _, wrong in checked for sentence in wrong]
    reasons = sum(reasons for reasons, _ in checked)
    print(f"{len(checked)} positions, {reasons} reasons, {len(failed)} failed", *failed, sep="\n")
    if failed:
        raise SystemExit(1)


def _sampled_moves(views: list[View], size: int, rng: random.Random) -> set[int]:
    """Half of them with a nil still unbroken, as nils are too rare to check otherwise."""
    nils = [n for n, v in enumerate(views) if (0, 0) in zip(v.bids, v.tricks, strict=True)]
    some = rng.sample(nils, min(size // 2, len(nils)))
    return {*some, *rng.sample(range(len(views)), size - len(some))}


def _happened(game: Game, view: View) -> dict[str, float]:
    result, side = game.history[view.hand_number], view.seat % 2
    ours, theirs = result.sides[side], result.sides[1 - side]
    kept = [bid != 0 or not won for bid, won in zip(result.bids, result.tricks, strict=True)]
    return {
        "win_chance": game.winner == side,
        "contract_made": not ours.was_set if ours.contract else np.nan,
        "opponents_set": theirs.was_set if theirs.contract else np.nan,
        "our_nil_made": all(kept[side::2]),
        "their_nil_made": all(kept[1 - side :: 2]),
    }


def tried(judge: Judge, seeds: range, each: int) -> tuple[list[Row], list[tuple[int, list[str]]]]:
    """Undecided forecasts from a match for each seed, and the `faults` of their positions."""
    games = [Game(list(PRESETS)[seed % len(PRESETS)], seed) for seed in seeds]
    rows, checked = [], []
    for game, views in zip(games, played(games, judge.agent), strict=True):
        for move in _sampled_moves(views, each, random.Random(game.seed)):
            checked.append(faults(judge, views[move]))
            option = judge.analyse(views[move]).option(game.actions[move])
            for name, outcome in _happened(game, views[move]).items():
                if getattr(option, name) not in (None, 0, 1) and not np.isnan(outcome):
                    rows.append((name, getattr(option, name), outcome, game.seed))
    return rows, checked


def print_quarters(rows: list[Row]) -> None:
    print("By quarter: forecast / happened ± 95% interval, in 100")
    for name in FORECASTS:
        found = sorted((row[1:] for row in rows if row[0] == name), key=lambda row: row[0])
        quarters = np.array_split(np.array(found), 4)
        print(f"{name:15}{len(found):6}", *map(_quarter, quarters), sep="  ")


def forecasts(
    matches: int = 500, each: int = 4, playouts: int = PLAYOUTS, seed: int = 3026
) -> None:
    """Forecasts by quarters against what then happened, with `champion` in every seat.

    Each match, under each preset in turn, gives `each` positions. Their reasons are checked too.
    """
    judge, seeds = Judge(load_agent("champion"), playouts), range(seed, seed + matches)
    parts = [tried(judge, seeds[n : n + _AT_ONCE], each) for n in range(0, matches, _AT_ONCE)]
    print_quarters([row for rows, _ in parts for row in rows])
    _report([one for _, checked in parts for one in checked])


def _quarter(rows: np.ndarray) -> str:
    forecast, outcome, match = rows.T
    misses = outcome - forecast
    by_match = np.bincount(match.astype(int), misses - misses.mean())  # one match's are related
    noise = 196 * np.sqrt((by_match**2).sum()) / len(rows)
    return f"{100 * forecast.mean():5.1f} /{100 * outcome.mean():5.1f} ±{noise:4.1f}"


def skill(
    hands: int = 40,
    players: tuple[str, ...] = ("easy", "standard", "expert", "champion"),
    playouts: int = PLAYOUTS,
    seed: int = 3026,
) -> None:
    """The chance that each player loses per decision, in South's seat among `champion`s."""
    champion = load_agent("champion")
    judge = Judge(champion, playouts)
    print("Lost per bid, per card and per hand, in 100, with 95% intervals; mistakes; CPU seconds")
    for name in players:
        agent, rows, started = load_agent(name), [], process_time()
        for number in range(hands):
            game = Game("classic", seed + number, episode="hand")
            while not game.over:
                game.step((champion if game.turn else agent).choose(game.view(), game.luck))
            decisions = list(review_hand(judge, game, 0, [0]))
            found, marked = skill_of(decisions), sum(d.verdict.is_mistake for d in decisions)
            rows.append((found.bids, found.bid_loss, found.cards, found.card_loss, marked))
        bids, bid_loss, cards, card_loss, marks = np.array(rows).T
        losses = (bid_loss / bids.mean(), card_loss / cards.mean(), bid_loss + card_loss)
        shown = (f"{100 * x.mean():5.2f} ±{196 * x.std(ddof=1) / hands**0.5:5.2f}" for x in losses)
        seconds = (process_time() - started) / hands
        print(
            f"{name:10}",
            *shown,
            f"{marks.mean():.2f} and {seconds:.1f} a hand",
            sep="   ",
            flush=True,
        )


def speed(hands: int = 5, seed: int = 3026) -> None:
    """CPU seconds for a hint, and for the review of one seat's hand."""
    champion = load_agent("champion")
    games = [Game("classic", seed + number, episode="hand") for number in range(hands)]
    Judge(champion).hint(played(games, champion)[0][9])  # loads the kernels
    hints, reviews = [], []
    for game in games:
        started = last = process_time()
        for decision in review_hand(Judge(champion), game, 0, [0]):
            if decision.verdict.grade != "forced":
                hints.append(process_time() - last)
            last = process_time()
        reviews.append(last - started)
    for name, times in (("hint", hints), ("review", reviews)):
        print(f"{name}: median {np.median(times):.2f}, longest {max(times):.2f}, of {len(times)}")


if __name__ == "__main__":
    checks = (facts, forecasts, skill, speed)
    tyro.extras.subcommand_cli_from_dict({check.__name__: check for check in checks})
