"""Timings, as ratios to the bare simulator where there is one."""
