"""Flavour, quantum numbers, tables of states, the catalog and the encodings."""
