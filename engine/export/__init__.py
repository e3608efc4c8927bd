"""Saved models: writing them, opening them, and applying them to new files."""
