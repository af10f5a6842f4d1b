"""Writing and reading model folders."""
