from spades_env.agents.model_players import SearchPlayer as Searcher  # FORWARD  # noqa
