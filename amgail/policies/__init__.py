"""The saved policy, and evaluating, recording, filming and exporting it."""
