"""Finding a strong recipe within a time budget."""
