"""Questions answered with a model: how good it is, which J^PC fits, which levels are missing."""
