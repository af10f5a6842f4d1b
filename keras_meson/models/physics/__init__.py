"""The default model: a quark model and a decay model, with trainable physical constants."""
