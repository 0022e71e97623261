"""The tuned recipe: our additions to MGAIL and AMGAIL."""
