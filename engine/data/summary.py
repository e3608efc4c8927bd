"""What `lab inspect` and the picker say about a table."""

from engine.data.table import Table
from engine.data.target import likely_task
from engine.protocol import ColumnSummary, TableSummary


def summarize(table: Table) -> TableSummary:
    columns = [
        ColumnSummary(name, c.kind, c.missing, c.distinct, c.reason, likely_task(c, table.values[name]), c.examples)
        for name, c in table.columns.items()
    ]
    width = len(columns)
    if (matrix := table.matrix) is not None:
        width += matrix.shape[1]
        density = matrix.nnz / max(1, table.rows * matrix.shape[1])
        reason = f"{matrix.shape[1]:,} sparse columns; {density:.2%} of cells are not 0"
        columns.append(
            ColumnSummary(f"c1…c{matrix.shape[1]}", "number", 0, len(set(matrix.data.tolist()) | {0}), reason)
        )
    return TableSummary(table.rows, columns, table.read, table.findings, width, table.sampled_from)
