"""A hand played unseen, as briefly as will still call every kernel that a table can."""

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

_AGENTS = ("easy", "standard", "expert:1", "champion", "champion-search:1")
_COACHES = ("champion", "standard")
_PLAYOUTS = 1
_CARDS_PLAYED = (1, 45)  # early on a search samples deals; in the last tricks it tries them all
_BIDS = (LOOK, NIL, NIL + 3, LOOK, NIL + 4, NIL + 3)


def rehearse() -> None:
    agents = [load_agent(name) for name in _AGENTS]
    judges = [Judge(load_agent(name), _PLAYOUTS) for name in _COACHES]
    stage = Stage(0, "", "", COMPASS, [Player(HUMAN)] * 4)
    game = Game("nil_exchange=1", 0, episode="hand", dealer=3, scores=(0, 100))
    while not game.over:
        view, move = game.view(), len(game.actions)
        why_no_claim(view)
        if move in (0, len(_BIDS) - 1, len(_BIDS)) or len(view.plays) in _CARDS_PLAYED:
            stage.asking_scene(view, None)
            for agent in agents:
                choice_of(agent, view, game.luck)
            for judge in judges:
                judge.win_chance(view)
                judge.verdict(view, view.legal_actions[0])
                (judge.bid_advice if view.phase == "bidding" else judge.hint)(view)
        game.step(_BIDS[move] if move < len(_BIDS) else view.legal_actions[0])
    hand_words(game.history[0], COMPASS)
    for judge in judges:
        review.chances(judge, game)
        luck(judge, game, 0, 0)
