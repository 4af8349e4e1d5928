"""Changing the weights: the optimizers, restarting dead units, and growing a network."""
