"""Where pickles of release 0.1 look for the searching player."""

from spades_env.agents.search.searcher import Searcher

__all__ = ["Searcher"]
