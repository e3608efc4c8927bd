"""Requests to the engine and its answers. They hold plain Python values, so the interface imports no numpy.

The common ones are gathered here; those of a single screen are imported from their own module.
"""

from engine.protocol.base import Cancel, Event, Experiment, Failed, Finding, Finished, Progress, Request, Tell
from engine.protocol.exports import Export, Exported
from engine.protocol.runs import Describe, MemberScore, Predictions, Report, Run
from engine.protocol.tables import ColumnSummary, Inspect, RecentTables, TableSummary

__all__ = [
    "Cancel",
    "ColumnSummary",
    "Describe",
    "Event",
    "Experiment",
    "Export",
    "Exported",
    "Failed",
    "Finding",
    "Finished",
    "Inspect",
    "MemberScore",
    "Predictions",
    "Progress",
    "RecentTables",
    "Report",
    "Request",
    "Run",
    "TableSummary",
    "Tell",
]
