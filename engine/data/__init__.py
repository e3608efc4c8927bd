"""From a source to a table whose columns have a known kind."""
