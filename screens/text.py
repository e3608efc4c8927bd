"""Users' text as Rich text: never markup, never an escape sequence."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.text import Text

from engine.printable import printable


def plain(value: object, style: str = "", most: int | None = None) -> Text:
    text = Text(printable(value), style=style)
    if most is not None:
        text.truncate(max(1, most), overflow="ellipsis")
    return text


def flowed(parts: Iterable[str], width: int) -> list[str]:
    """Lines that break between the parts, never between a name and its figure."""
    lines: list[str] = []
    for part in parts:
        if lines and cell_len(f"{lines[-1]}  {part}") <= width:
            lines[-1] += f"  {part}"
        else:
            lines.append(part)
    return lines
