"""Reading text as people save it, and writing files whole or not at all."""
