"""Splits and metrics: plain functions from arrays to arrays."""
