"""The shipped demonstrators, and the three tiers of demonstrations recorded from them."""
