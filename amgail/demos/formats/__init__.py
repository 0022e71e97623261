"""A reader for each format. Each returns a table or episodes, and its caller names the file in an error."""
