"""How figures and settings are put into words, on the screen and on the command line."""

from typing import Any

from engine.printable import figure

SLOW_SECONDS = 2  # a longer wait is announced


def how_read(read: dict[str, Any]) -> str:
    words = [read["format"]]
    if "sheet" in read:
        words.append(f"sheet {read['sheet']!r}")
    if "encoding" in read:
        words.append(read["encoding"])
    if "separator" in read:
        words.append("separator " + ("tab" if read["separator"] == "\t" else repr(read["separator"])))
    if "header" in read:
        words.append("no header" if read["header"] == "none" else f"header on line {read['header']}")
    return ", ".join(words)


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} kB"


def interval(ends: Any) -> str:
    return f"({figure(ends[0], signed=True)}, {figure(ends[1], signed=True)})" if ends else ""


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value < 10 else f"{value:,.0f} s"


def chosen(value: Any) -> str:
    """A size, a threshold or some weights."""
    return "/".join(map(chosen, value)) if isinstance(value, list) else f"{value:.3g}"


def bought(reduction: dict[str, Any]) -> list[str]:
    """What a reducer changed, in the first fold."""
    before, after = reduction["fit_seconds"]
    before = "(not run without it)" if before is None else seconds(before)
    return [
        "columns {:,} → {:,}".format(*reduction["columns"]),
        "memory " + " → ".join(map(file_size, reduction["bytes"])),
        f"fit {before} → {seconds(after)}, after {seconds(reduction['reducer_seconds'])} to reduce",
    ]


def seal(looks: int, seen: bool) -> str:
    return f"look {looks}" + ("; earlier runs have used its rows, so it may flatter" if seen else "")


def proof(check: Any) -> str:
    return f"passed: the same predictions without the lab, on {check.rows:,} rows"


def speed(check: Any) -> str:
    return (
        f"{check.one_row_seconds * 1000:.1f} ms for one row; "
        f"{check.rows_per_second:,.0f} rows a second in a batch of {check.rows:,}"
    )


def prediction_cost(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms for 1,000 rows"


def first_estimate(report: Any) -> str:
    return f"estimate from {report.facts.rows:,} rows: {report.metric} {figure(report.score)}"


def wait(value: float) -> str:
    return f"~{value:.0f} s" if value < 100 else f"~{value / 60:,.0f} min"
