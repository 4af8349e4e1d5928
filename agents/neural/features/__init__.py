"""The built-in network's inputs. A change to what one means needs a new feature version.

`inputs` names every input. The other modules hold the kernels that fill them in, each of which
writes into rows that start as zeros.
"""
