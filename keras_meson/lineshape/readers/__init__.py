"""Spectrum files: HEPData CSV and YAML, plain columns, and ROOT histograms."""
