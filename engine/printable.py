"""Users' text, made safe for a terminal, and figures, made short."""

import re

# Control characters, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """One line in which escape sequences show as text instead of acting."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))


def figure(value: float | None, signed: bool = False) -> str:
    """About four digits, whatever the unit."""
    if value is None:
        return "n/a"
    size = abs(value)
    style = (
        ".3g"
        if size >= 1e12 or (0 < size < 1e-3 and not signed)
        else ",.0f"
        if size >= 1000
        else ".2f"
        if size >= 10
        else ".4f"
    )
    return format(value, "+" * signed + style)
