"""Behaviour cloning: the `bc` and `filtered_bc` baselines."""
