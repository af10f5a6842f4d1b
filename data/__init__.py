"""The catalog by PDG edition, and published numbers."""
