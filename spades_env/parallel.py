from spades_env.pettingzoo_envs import ParallelSpadesEnv as ParallelSpadesEnv  # FORWARD  # noqa
