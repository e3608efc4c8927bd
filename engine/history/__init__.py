"""What the lab remembers between starts."""
