"""The trained player, in NumPy: features, network, model files and search."""
