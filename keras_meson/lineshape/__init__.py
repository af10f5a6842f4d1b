"""Near-threshold lineshapes: molecule or elementary state."""
