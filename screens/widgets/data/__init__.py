"""The views of the Data screen."""
