"""The rule-based bots. Their kernels read only what the seat to move can see."""
