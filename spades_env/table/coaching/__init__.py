"""Learning at the table: hints, lessons, puzzles and the measure of skill."""
