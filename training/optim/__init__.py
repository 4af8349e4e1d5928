"""Changing the weights: SOAP, restarting dead units, and growing a network."""
