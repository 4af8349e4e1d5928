"""A small sample of the blind spots: the search finds them, and the newer bots find more."""

from spades_env.agents import load_agent
from tests.agents.blind_spots.problems import problems, solved


def test_the_newest_agents_see_what_the_score_a_nil_or_a_set_changes():
    kinds = [posed for posed in problems(seed=2, each=2).values() if posed]
    total = sum(map(len, kinds))

    def share(name):
        return sum(solved(agent, posed) for agent in [load_agent(name)] for posed in kinds) / total

    assert len(kinds) >= 30
    assert share("champion-search") >= 0.97
    assert share("expert") >= 0.9
    assert share("standard") >= 0.8 > share("standard-v1")
