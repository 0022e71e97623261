"""The shipped demonstrators, and the three tiers of demonstrations recorded from them."""

# Here, so that a tier is recognised without importing a simulator.
TIERS = ("tier1", "tier2", "tier3")
