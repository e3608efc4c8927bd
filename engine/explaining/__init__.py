"""Which columns a recipe leans on, and on which rows it is worst."""
