"""Measurements of speed and strength. `spades bench NAME` runs one."""

MOST = 1_000_000  # of anything that a flag counts, such as hands or positions
