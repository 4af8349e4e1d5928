"""What is said at the table. `names` are by seat, with "You" for whoever is being told."""
