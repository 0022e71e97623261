"""Making an environment from what the user named, and playing episodes in it."""
