"""Upstream MGAIL beside this port. Both are read as text, and upstream is never run."""
