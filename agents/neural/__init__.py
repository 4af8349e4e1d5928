"""Trained players in NumPy: model files, the `Network` interface and the built-in perceptron."""
