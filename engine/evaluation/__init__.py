"""The holdout, signs of leaks, curves and the corrected score: plain functions over arrays."""
