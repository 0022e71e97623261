"""Timing each feature through the interface that users call."""

# Task, steps of demonstrations, and seeds in the report's 21 cells.
SIZES = {"small": ("InvertedPendulum-v5", 1000, 1), "large": ("Ant-v5", 1_000_000, 20)}

# The function that times each part. These have inputs of their own, and the others run on each size of input.
ON_TASKS = {
    "startup": "commands:startup",
    "tiers": "commands:tiers",
    "cycles": "training:cycles",
    "acting": "policies:acting",
    "wide": "cloning:wide",
    "long": "cloning:long",
}
ON_INPUTS = {
    "readers": "readers:readers",
    "cloning": "cloning:without_environment",
    "iterations": "training:iterations",
    "promotion": "training:promotion",
    "checkpoints": "commands:checkpoints",
    "policies": "policies:policies",
    "exports": "exports:exports",
    "report": "reports:report",
}
