"""Seeded play through public names alone, so that any release can run it and be compared."""

import hashlib

import numpy as np

from spades_env import Batch, Game, action_name

RULES = (
    "classic,max_hands=3",
    "jjdd,nil_exchange=2,blind_nil_exchange=3,ten_for_200=true,max_hands=2",
    "whiz,nil_tricks_help=true,max_hands=2",
    "suicide,max_hands=2",
)
STARTS = ({}, {"scores": [250, 440], "bags": [8, 6]})


def match(agent, rules, start):
    """Every move of a seeded match with `agent` in all four seats."""
    game = Game(rules, 7, **start)
    while not game.over:
        game.step(agent.choose(game.view(), game.luck))
    return " ".join(map(action_name, game.actions))


def matches(agent):
    return [match(agent, rules, start) for rules in RULES for start in STARTS]


def positions():
    """Games in progress, from the first bid to the last tricks."""
    for seed, rules in enumerate(RULES):
        game = Game(rules, seed, **STARTS[seed % 2])
        for move in range(48):
            if move % 5 == 0 or move < 3:
                yield game.copy()
            game.step(game.legal_actions[move % min(len(game.legal_actions), 5)])


def digest(values):
    return hashlib.sha256(b"".join(np.asarray(v).tobytes() for v in values)).hexdigest()[:16]


def _game_steps(game):
    for _ in range(150):
        if not game.over:
            yield [*game.legal_actions, *game.scores, *game.bags, game.luck]
            game.step(game.legal_actions[min(2, len(game.legal_actions) - 1)])
    yield [points for result in game.history for points in result.points]


def _batch_steps(batch):
    for _ in range(150):
        yield from batch.step(batch.random_actions())


def _aec_steps(env):
    for _ in env.agent_iter(150):
        seen, reward, terminated, truncated, _ = env.last()
        yield from (seen["observation"], reward)
        env.step(None if terminated or truncated else seen["action_mask"].argmax())


def _gym_steps(env):
    for _ in range(30):
        seen, reward, *_ = env.step(env.unwrapped.action_masks().argmax(axis=-1))
        yield from (seen["observation"], reward)


def play_on(name, thing):
    """A digest of how the pickled object called `name` goes on."""
    kind = name.partition("-")[0]
    if kind == "snapshot":
        kind, snapshot, thing = "batch", thing, Batch(4, RULES[1])
        thing.restore(snapshot)
    steps = {"game": _game_steps, "batch": _batch_steps, "aec": _aec_steps}.get(kind, _gym_steps)
    return digest(steps(thing))
