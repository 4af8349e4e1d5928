"""The rule-based bots."""
