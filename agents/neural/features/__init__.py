"""The perceptron's inputs. A change to what one means needs a new feature version."""
