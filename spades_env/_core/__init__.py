"""The compiled rules. Nothing here checks its input: every door does that first."""
