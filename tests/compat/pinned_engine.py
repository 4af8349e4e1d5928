"""More seeded play through public names alone, so that release 0.2 can run it and be compared."""

import dataclasses
import json
import random

import gymnasium
import numpy as np

import spades_env
from spades_env import Batch, Game, Rules, observe
from spades_env.agents import Views
from tests.compat import pinned
from tests.support import random_options, random_rules

GAME_MEMBERS = """rules phase turn dealer hand_number legal_actions spades_broken winner
    trick_winner cards_to_pass scores bags contracts counted_tricks bids blind looked tricks
    cards_held plays trick""".split()  # noqa: SIM905
SIDE_MEMBERS = """contract tricks was_set new_bags contract_points nil_points bag_points points
    overtrick_points nil_trick_points bag_penalties boston""".split()  # noqa: SIM905


def first_legal(view, place=0):
    """The Python bot that the pickles name."""
    return view.legal_actions[min(place, len(view.legal_actions) - 1)]


def varied_games(count):
    """New games under many house rules, with some scores near the end of the match."""
    rng = random.Random(2)
    for seed in range(count):
        rules = random_rules(rng)
        options = random_options(rules, rng)
        if seed % 2:
            options["scores"] = [rules.target - rng.randrange(1, 260) for _ in range(2)]
        yield Game(rules, seed, **options)


def bot_digest(agent, tables):
    """A digest of 150 moves by `agent` at each of many tables."""
    batch, moves = Batch(tables, observe=False), []
    batch.load(list(varied_games(tables)))
    for _ in range(150):
        moves.append(batch.ask(agent))
        batch.step(moves[-1])
    return pinned.digest(moves)


def batch_digest(reward, all_rules):
    """A digest of all that a seeded batch returns, with redeals on the way."""
    batch = Batch(48, reward=reward, all_rules=all_rules)
    arrays = [*batch.reset(3), *batch.load(list(varied_games(48)))]
    for move in range(200):
        arrays += batch.step(batch.random_actions())
        if move % 20 == 5:
            views = batch.views()
            arrays += [batch.state(), views.history(), *observe(views).values(), *batch.redeal()]
    return pinned.digest([*arrays, *batch.load(batch.views(), seed=4), batch.state()])


def environment_digests():
    aec = spades_env.env(pinned.RULES[1], reward="points")
    parallel = spades_env.parallel_env(pinned.RULES[2])
    single = gymnasium.make("Spades-v0", rules="losing_score=none", opponents="easy", seat=1)
    vector = gymnasium.make_vec("Spades-v0", 3, episode="hand", opponents="noisy")
    environments = {"aec": aec, "parallel": parallel, "gym": single, "vector": vector}
    for env in environments.values():
        env.reset(seed=8)
    return {kind: behaviour(kind, env) for kind, env in environments.items()}


def members(thing, names):
    values = (getattr(thing, name) for name in names)
    return [str(value) if isinstance(value, Rules) else value for value in values]


def _parallel_steps(env):
    while env.agents and env.game.hand_number < 2:
        actions = dict.fromkeys(env.agents, env.game.legal_actions[0])
        observations, rewards, *_ = env.step(actions)
        yield from (seen["observation"] for seen in observations.values())
        yield list(rewards.values())


def behaviour(name, thing):
    """What the object called `name` holds and how it plays on, as JSON would read it back."""
    return json.loads(json.dumps(_behaviour(name.partition("-")[0], thing)))


def _behaviour(kind, thing):
    match kind:
        case "rules":
            return thing.changes()
        case "game":
            before = members(thing, [*GAME_MEMBERS, "hands", "seed", "actions", "luck"])
            return pinned.digest(json.dumps(before)), pinned.play_on(kind, thing)
        case "view":
            seen = members(thing, [*GAME_MEMBERS, "seat", "hand", "passed", "received"])
            return pinned.digest(json.dumps(seen)), pinned.play_on("game", thing.sample_game(1))
        case "views":
            return pinned.digest([thing.history(), *observe(thing).values()])
        case "result":
            return thing.points, thing.scores, [_behaviour("side", side) for side in thing.sides]
        case "side":
            return members(thing, SIDE_MEMBERS)
        case "record":
            return thing.players, thing.people, thing.table, _behaviour("game", thing.game)
        case "step":
            return {field: pinned.digest([array]) for field, array in thing._asdict().items()}
        case "parallel":
            return pinned.digest(_parallel_steps(thing))
        case "agent":
            return thing.name, pinned.digest(pinned.match(thing, pinned.RULES[1], pinned.STARTS[1]))
        case "program":
            with thing:
                return thing.name, thing.choose(Game(seed=1).view())
        case "teacher":
            views = Views.of([game.view() for game in pinned.positions()])
            return pinned.digest(np.argmax(thing.probs(views), axis=1))
        case "past":
            return dataclasses.asdict(thing)
        case "evaluation":
            added_since = ("version", "agents") if getattr(thing, "version", 0) is None else ()
            return {k: v for k, v in dataclasses.asdict(thing).items() if k not in added_since}
        case "error":
            return [base.__name__ for base in type(thing).__mro__ if _is_public(base)], str(thing)
    return pinned.play_on(kind, thing)


def _is_public(error_type):
    names = ("SpadesError", "IllegalActionError", "AgentError", "IndexError", "AssertionError")
    return error_type.__name__ in names
