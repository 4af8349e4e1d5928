"""Small judges and set positions."""

from functools import cache

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.typed_position import read_position
from spades_env.agents.coach.typed_text import PositionText
from tests.support import deal, play


@cache
def judge(name="standard", playouts=64):
    return Judge(load_agent(name), playouts)


def view_after(moves, *hands, rules="classic", **options):
    """South bids first and leads. The hands start with the cards given."""
    return play(Game(rules, 0, hands=deal(*hands), dealer=3, **options), moves).view()


def typed_view(hand, **texts):
    return read_position(PositionText(hand, **{"bags": "0,0"} | texts)).views[0]
