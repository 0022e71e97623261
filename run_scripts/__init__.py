"""One thin absl program for each command."""
