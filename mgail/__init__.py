"""Model-based adversarial imitation learning, under the names of itaicaspi/mgail."""
