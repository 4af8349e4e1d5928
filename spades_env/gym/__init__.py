"""Gymnasium environments: the learner in one seat, named agents in the other three."""
