"""One module per approach: a model and its training settings."""
