"""Timing each feature through the interface that users call."""

# Task, steps of demonstrations, and seeds in the report's 21 cells.
SIZES = {"small": ("InvertedPendulum-v5", 1000, 1), "large": ("Ant-v5", 1_000_000, 20)}

# The function that times each part. These run on the paper's tasks, and the others on each size of input.
ON_TASKS = {
    "startup": "commands:startup",
    "tiers": "commands:tiers",
    "cycles": "training:cycles",
    "acting": "policies:acting",
}
ON_INPUTS = {
    "readers": "readers:readers",
    "iterations": "training:iterations",
    "promotion": "training:promotion",
    "checkpoints": "commands:checkpoints",
    "policies": "policies:policies",
    "exports": "exports:exports",
    "report": "reports:report",
}
