"""From a table and a recipe to exactly what will be fitted, and on which rows."""
