"""A reader for each format. Each returns episodes, and leaves it to its caller to name the file in an error."""
