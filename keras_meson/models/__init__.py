"""Keras models, layers and losses."""
