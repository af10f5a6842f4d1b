"""Fitting, predicting and augmenting."""
