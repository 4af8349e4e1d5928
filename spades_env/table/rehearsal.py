"""A hand played unseen, as briefly as will still call every kernel that a table can."""

from collections.abc import Collection

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent
from spades_env.agents.coach import review
from spades_env.agents.coach.claim import why_no_claim
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.skill import luck
from spades_env.agents.names import load_agent
from spades_env.agents.seating import choice_of
from spades_env.cards import LOOK, NIL
from spades_env.game import Game
from spades_env.table.seats import COMPASS, HUMAN, Player
from spades_env.table.staging import Stage
from spades_env.table.wording.scores import hand_words
from spades_env.view import Views

# Agents, in parts that share few kernels, so that processes can compile them side by side.
PARTS = {
    "network": ("champion", "champion-search:1"),
    "search": (),
    "bots": ("easy", "standard", "expert:1"),
}

_PLAYOUTS = 1
_OPENING = (LOOK, NIL, NIL + 3, LOOK, NIL + 4, NIL + 3)  # face-down cards, then an exchange
_CARDS_PLAYED = (0, 1, 7, 45)  # a lead, a follow, a last card; and late, where every deal is tried


class _Idle(Agent):
    """As a coach it needs the whole search and no network, and adds no kernel of its own."""

    def act(self, views: Views, luck: Ints) -> Ints:
        return np.array([view.legal_actions[0] for view in views])


def rehearse(parts: Collection[str] = PARTS) -> None:
    agents = [load_agent(name) for part in parts for name in PARTS[part]]
    judges = [Judge(load_agent("champion"), _PLAYOUTS)] if "network" in parts else []
    judges += [Judge(_Idle(), _PLAYOUTS)] if "search" in parts else []
    game = Game("nil_exchange=1", 0, episode="hand", dealer=3, scores=(0, 100))
    while not game.over:
        move = len(game.actions)
        why_no_claim(game.view())
        playing = game.phase == "playing" and len(game.plays) in _CARDS_PLAYED
        if playing or move in (0, len(_OPENING) - 1, len(_OPENING)):
            _ask_everyone(game, agents, judges)
        game.step(_OPENING[move] if move < len(_OPENING) else game.legal_actions[0])
    hand_words(game.history[0], COMPASS)
    for judge in judges:
        review.chances(judge, game)
        luck(judge, game, 0, 0)
    _ask_everyone(Game("first_hand_bids_itself=true", 0), agents, judges)


def _ask_everyone(game: Game, agents: list[Agent], judges: list[Judge]) -> None:
    view = game.view()
    Stage(view.seat, "", "", COMPASS, [Player(HUMAN)] * 4).asking_scene(view, None)
    for agent in agents:
        choice_of(agent, view, game.luck)
    for judge in judges:
        judge.win_chance(game.view(view.seat ^ 1))
        (judge.bid_advice if view.phase == "bidding" else judge.hint)(view)
        for action in view.legal_actions:
            judge.verdict(view, action)
            judge.why(view, action)
