"""Where training runs: kernels on tensors, CUDA, and ranks."""
