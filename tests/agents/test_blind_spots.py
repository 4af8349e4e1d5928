"""A small sample of the blind spots: the search finds them, and the newer bots find more."""

import pytest

from spades_env.agents import load_agent
from spades_env.benchmarks.blind_spots import count_solved, problems


@pytest.mark.slow
def test_the_newest_agents_see_what_the_score_a_nil_or_a_set_changes():
    kinds = [posed for posed in problems(seed=2, each=2).values() if posed]
    total = sum(map(len, kinds))

    def share(name):
        agent = load_agent(name)
        return sum(count_solved(agent, posed) for posed in kinds) / total

    assert len(kinds) >= 30
    assert share("champion-search") >= 0.97
    assert share("expert") >= 0.9
    assert share("standard") >= 0.8 > share("standard-v1")
