"""Commands for those who work on the code: the benchmark, and the comparison with upstream."""
