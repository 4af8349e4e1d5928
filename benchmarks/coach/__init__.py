"""`spades bench coach`: checks of the coach's reasons, forecasts, measure of skill, and speed."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, islice
from time import process_time
from typing import Literal, NamedTuple

import numpy as np

from spades_env._core.distinct import distinct_moves
from spades_env.agents import Agent, load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.presentation import as_lines
from spades_env.agents.coach.review import Review
from spades_env.agents.coach.typed_position import read_position
from spades_env.agents.search.params import COACH_PARAMS
from spades_env.benchmarks import MOST
from spades_env.benchmarks.coach import card_facts, forecast_facts  # noqa: F401 (their forms)
from spades_env.benchmarks.coach.fact_checker import NAMES, Evidence, false_sentences, seat_of
from spades_env.benchmarks.forgotten_tricks import typed_text
from spades_env.cards import NIL, SUIT_NAMES, action_name, suit_of
from spades_env.errors import SpadesError, printable, whole_number
from spades_env.game import Game, View
from spades_env.game_start import check_seed
from spades_env.record import rewound
from spades_env.rules import PRESETS
from spades_env.table.match import occupants_of
from spades_env.table.rating import allowing_for, seat_ratings
from spades_env.views import Views
from spades_env.wording import percent

_RULE_SETS = (
    *PRESETS,
    "nil_exchange=2,blind_nil_exchange=4,nil_tricks_help=true",
    "nil=false,bag_limit=5,bag_points=50,set_penalty=short,boston=true",
    "first_hand_bids_itself=true,nil_points=50,overtrick_points=-10,bag_penalty=false,target=250",
)
_FORECASTS = ("win_chance", "contract_made", "opponents_set", "our_nil_made", "their_nil_made")
_SIZES = {"facts": 3000, "forecasts": 500, "levels": 1000, "reasons": 100, "skill": 40, "speed": 5}
_PLAYERS = ("easy", "standard", "expert", "champion")
_QUICK_LEVELS = ("easy", "beginner", "novice", "improver", "standard", "master", "champion")
_MATCHES_AT_ONCE = 25
_POSITIONS_PER_MATCH = 4


def main(
    *,
    check: Literal["facts", "forecasts", "levels", "reasons", "skill", "speed"] = "facts",
    size: int | None = None,
    coach: str = "champion",
    playouts: int = COACH_PARAMS.budget,
    players: tuple[str, ...] | None = None,
    seed: int = 3026,
) -> None:
    """Check the coach. The exit status is 1 if it says anything false.

    Args:
        check: `facts` tests every statement in its reasons. `forecasts` sets them against what
            then happened, and `levels` does so for the chance of winning among mixed levels.
            `reasons` prints hints for somebody to grade. `skill` measures what players lose per
            decision. `speed` times it.
        size: The positions for facts (3,000) and reasons (100), the matches for forecasts (500)
            and levels (1,000), or the hands for skill (40) and speed (5).
        coach: The agent behind the judge. Except for facts, it also plays the matches.
        playouts: The judge's budget for a position.
        players: For skill, who is measured: by default easy, standard, expert and champion.
        seed: Seeds the matches.
    """
    if players is not None and not (players and check == "skill"):
        raise SpadesError("--players takes at least one agent, and goes with --check skill")
    size = _SIZES[check] if size is None else whole_number("--size", size, 1, MOST)
    seeds = range(check_seed(seed), seed + size)
    with load_agent(coach) as agent:
        judge = Judge(agent, whole_number("--playouts", playouts, 1, MOST))
        if check == "facts":
            views = islice(sample_positions(seed), size)
            _report_reasons([check_reasons(judge, view) for view in views])
        elif check == "forecasts":
            _check_forecasts(judge, seeds)
        elif check == "levels":
            _check_levels(judge, seeds)
        elif check == "reasons":
            _print_reasons(judge, seeds)
        elif check == "skill":
            _measure_skill(judge, players or _PLAYERS, seeds)
        else:
            _measure_speed(agent, playouts, seeds)


def _play_all(games: list[Game], agent: Agent) -> list[list[View]]:
    """Play `games` to their ends, all at once. Returns the view before each move of each."""
    seen: list[list[View]] = [[] for _ in games]
    while going := [index for index, game in enumerate(games) if not game.over]:
        views = [games[index].view() for index in going]
        actions = agent.act(Views.of(views), np.array([games[index].luck for index in going]))
        for index, view, action in zip(going, views, actions, strict=True):
            seen[index].append(view)
            games[index].step(action)
    return seen


# Facts


class CheckedReasons(NamedTuple):
    reasons: int  # how many different ones the coach has in a position
    failures: list[str]  # the sentences that are false


def sample_positions(seed: int) -> Iterator[View]:
    """Endless positions from matches of `noisy`, under many rules. Most of them hold a choice."""
    rng, agent = random.Random(seed), load_agent("noisy")
    for first in count(seed, len(_RULE_SETS)):
        games = [Game(rules, first + place) for place, rules in enumerate(_RULE_SETS)]
        views = [view for match in _play_all(games, agent) for view in match]
        views = [view for view in views if len(view.legal_actions) > 1 or rng.random() < 0.1]
        yield from rng.sample(views, 10 * len(_RULE_SETS))


def check_reasons(judge: Judge, view: View) -> CheckedReasons:
    """Check all that the coach can say in a position, about any legal move."""
    analysis = judge.analyse(view)
    options = {action_name(action): analysis.option(action) for action in view.legal_actions}
    evidence = Evidence(view, options, action_name(analysis.action), analysis.holdings)
    hint = judge.hint(view, NAMES)
    said = dict.fromkeys((hint.reason, hint.plan), hint.action)
    said |= {inference.statement: hint.action for inference in hint.inferences}
    for action in view.legal_actions:
        verdict = judge.verdict(view, action, NAMES)
        said |= dict.fromkeys(
            (judge.why(view, action, NAMES), verdict.reason, verdict.fault), action
        )
    if view.phase == "bidding" and (bid := judge.bid_advice(view, NAMES)).count:
        is_legal = NIL + bid.count.bid in view.legal_actions
        said[bid.count_words] = NIL + bid.count.bid if is_legal else hint.action
    said.pop("", None)
    failures = []
    for text, action in said.items():
        evidence.asked = action_name(action)
        failures += [f"{view}: {false}" for false in false_sentences(evidence, text)]
    return CheckedReasons(len(said), failures)


def _report_reasons(checked: list[CheckedReasons]) -> None:
    failed = [sentence for each in checked for sentence in each.failures]
    reasons = sum(each.reasons for each in checked)
    print(f"{len(checked)} positions, {reasons} reasons, {len(failed)} failed", *failed, sep="\n")
    if failed:
        raise SystemExit(1)


def _print_reasons(judge: Judge, seeds: range) -> None:
    """One of South's choices from each match, drawn evenly, with all that South has seen."""
    games = [Game("classic", seed) for seed in seeds]
    for number, (seed, views) in enumerate(zip(seeds, _play_all(games, judge.agent), strict=True)):
        choices = [
            v for v in views if v.seat == 0 and int(distinct_moves(v._table)).bit_count() > 1
        ]
        view = random.Random(seed).choice(choices)
        lines = as_lines(judge, read_position(typed_text(view)))
        print(f"## {number + 1}", *lines, "", sep="\n")


# Forecasts


class _Forecast(NamedTuple):
    chance: float
    happened: float
    match: int


def _check_forecasts(judge: Judge, seeds: range) -> None:
    """Play a match for each seed, under each preset in turn, and check the reasons on the way."""
    forecasts: dict[str, list[_Forecast]] = {name: [] for name in (*_FORECASTS, "inferences")}
    checked, presets = [], list(PRESETS)
    for first in range(0, len(seeds), _MATCHES_AT_ONCE):
        batch = seeds[first : first + _MATCHES_AT_ONCE]
        games = [Game(presets[seed % len(presets)], seed) for seed in batch]
        for seed, game, views in zip(batch, games, _play_all(games, judge.agent), strict=True):
            for move in _sample_moves(views, random.Random(seed)):
                checked.append(check_reasons(judge, views[move]))
                option = judge.analyse(views[move]).option(game.actions[move])
                forecasts["inferences"] += _inferences(judge, rewound(game, move), seed)
                for name, happened in _what_happened(game, views[move]).items():
                    chance = getattr(option, name)
                    if chance not in (None, 0, 1) and not np.isnan(happened):
                        forecasts[name].append(_Forecast(chance, happened, seed))
    print("By quarter: forecast / happened ± 95% interval")
    for name, found in forecasts.items():
        quarters = np.array_split(np.array(sorted(found, key=lambda each: each.chance)), 4)
        print(f"{name:15}{len(found):6}", *map(_describe_quarter, quarters), sep="  ")
    _report_reasons(checked)


def _inferences(judge: Judge, game: Game, match: int) -> Iterator[_Forecast]:
    """What the hint says is probable, against the real hands. What it calls certain must be so."""
    for inference in judge.hint(game.view(), NAMES).inferences:
        if inference.statement.startswith("Nobody"):  # which the view alone shows
            continue
        claim = inference.statement.split(",")[0].rstrip(".").split()
        hand, what = game.hands[seat_of(claim[0])], claim[-1]
        suits = {SUIT_NAMES[suit_of(card, game.rules.deck)] for card in hand}
        is_so = what not in suits if what in SUIT_NAMES else what in hand
        if inference.probability < 1:
            yield _Forecast(inference.probability, is_so, match)
        elif not is_so:
            raise SpadesError(f"{game.view()}: a certain inference is false: {inference.statement}")


def _sample_moves(views: list[View], rng: random.Random) -> set[int]:
    """Half of the moves have a nil still unbroken, as nils are too rare to check otherwise."""
    nils = [n for n, view in enumerate(views) if (0, 0) in zip(view.bids, view.tricks, strict=True)]
    with_nil = rng.sample(nils, min(_POSITIONS_PER_MATCH // 2, len(nils)))
    return {*with_nil, *rng.sample(range(len(views)), _POSITIONS_PER_MATCH - len(with_nil))}


def _what_happened(game: Game, view: View) -> dict[str, float]:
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


def _check_levels(judge: Judge, seeds: range) -> None:
    """The chance that a table shows before one hand of each match, beside the one for equals."""
    agents, found = {name: load_agent(name) for name in _QUICK_LEVELS}, []
    for seed in seeds:
        rng, game = random.Random(seed), Game("classic", seed)
        names = [*rng.choices(_QUICK_LEVELS, k=3)]
        names.append(names[1])  # The opponents are of one level, as at a table.
        starts = [game.copy()]
        while not game.over:
            if game.step(agents[names[game.turn or 0]].choose(game.view(), game.luck)):
                starts.append(game.copy())
        start = rng.choice(starts[:-1])
        [equal] = judge.match_chances(game.rules, start._tables, 0)
        ratings = seat_ratings(occupants_of(names, []), 0)
        found.append((equal, allowing_for(equal, ratings, start, 0), game.winner == 0, seed))
    print("By quarter: forecast / happened ± 95% interval; the Brier score")
    for column, name in enumerate(("equal players", "these levels")):
        rows = np.array(sorted(found, key=lambda row: row[column]))[:, [column, 2, 3]]
        brier = f"{np.mean((rows[:, 0] - rows[:, 1]) ** 2):.3f}"
        print(f"{name:15}", *map(_describe_quarter, np.array_split(rows, 4)), brier, sep="  ")


def _describe_quarter(forecasts: np.ndarray) -> str:
    if not len(forecasts):
        return "-".center(20)
    chance, happened, match = forecasts.T
    misses = happened - chance
    # The misses in one match are correlated, so a match is the unit of the interval.
    by_match = np.bincount(match.astype(int), misses - misses.mean())
    noise = 196 * np.sqrt((by_match**2).sum()) / len(forecasts)
    return f"{percent(chance.mean(), 1):>6} /{percent(happened.mean(), 1):>6} ±{noise:4.1f}"


# Skill and speed


def _measure_skill(judge: Judge, players: Sequence[str], seeds: range) -> None:
    """Each player sits South for the same first hands, with the coach in the other seats."""
    print("Lost per bid, per card and per hand, in 100, with 95% intervals; mistakes; CPU seconds")
    for name in players:
        rows, started = [], process_time()
        with load_agent(name) as player:
            for seed in seeds:
                game = Game("classic", seed, episode="hand")
                while not game.over:
                    game.step((judge.agent if game.turn else player).choose(game.view(), game.luck))
                review = Review(judge, game)
                moves = review.moves(0, [0])
                skill, marked = review.skill(moves), len(review.mistakes(moves))
                rows.append((skill.bids, skill.bid_loss, skill.cards, skill.card_loss, marked))
        seconds = (process_time() - started) / len(seeds)
        bids, bid_loss, cards, card_loss, mistakes = np.array(rows).T
        losses = (bid_loss / bids.mean(), card_loss / cards.mean(), bid_loss + card_loss)
        shown = [
            f"{100 * loss.mean():5.2f} ±{196 * loss.std(ddof=1) / len(seeds) ** 0.5:5.2f}"
            for loss in losses
        ]
        per_hand = f"{mistakes.mean():.2f} and {seconds:.1f} a hand"
        print(f"{printable(name):10}", *shown, per_hand, sep="   ", flush=True)


def _measure_speed(agent: Agent, playouts: int, seeds: range) -> None:
    """Processor seconds for a hint, and for the review of one seat's hand."""
    games = [Game("classic", seed, episode="hand") for seed in seeds]
    Judge(agent, playouts).hint(_play_all(games, agent)[0][9])  # This only loads the kernels.
    hints, reviews = [], []
    for game in games:
        started = last = process_time()
        review = Review(Judge(agent, playouts), game)
        for move in review.moves(0, [0]):
            if review.verdict(move).grade != "forced":
                hints.append(process_time() - last)
            last = process_time()
        reviews.append(last - started)
    for name, times in (("hint", hints), ("review", reviews)):
        print(f"{name}: median {np.median(times):.2f}, longest {max(times):.2f}, of {len(times)}")
