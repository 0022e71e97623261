"""The training loop, and the folder that it leaves."""
