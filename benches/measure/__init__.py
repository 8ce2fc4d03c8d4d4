"""The parts of the benchmark script."""
