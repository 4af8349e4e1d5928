"""Measuring agents: duplicate matches and hands, tournaments, and their statistics."""
