"""The panes of the Compare screen, and the charts that it shares with the curves."""
