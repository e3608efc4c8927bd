"""Users' text as Rich text: never markup, never an escape sequence."""

from rich.text import Text

from engine.printable import printable


def plain(value: object, style: str = "", most: int | None = None) -> Text:
    text = Text(printable(value), style=style)
    if most is not None:
        text.truncate(max(1, most), overflow="ellipsis")
    return text
