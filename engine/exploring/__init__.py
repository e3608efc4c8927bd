"""What the Data screen shows: plain functions from a sheet of rows to plain values."""
