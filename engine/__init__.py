"""All computing. Nothing here draws."""
