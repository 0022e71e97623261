"""The table of algorithms, the interface that they share, and each one's code."""
