"""Flagfiles: tasks, reference runs and sweeps."""
