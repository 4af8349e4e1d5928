"""Measurements of speed and strength. `spades bench NAME` runs one."""
