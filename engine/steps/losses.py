"""The metrics that are better when lower. This imports nothing, so that the interface's process can read it too."""

LOSSES = ("log_loss", "cost", "rmse", "mae", "rmsle")
