"""What `amgail inspect` shows: the numbers, the episodes that stand apart, and both as text and as a picture."""
