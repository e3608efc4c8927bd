"""The screen's signs as ASCII, for terminals whose font lacks them. Each keeps its one cell."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_SIGNS = {
    "-": "─╌▔−–—",
    "=": "━═▄▅",
    "|": "│┃▌▍▎▏▕▐",
    "+": "▒△",
    "#": "▓█▉▊▋▆▇■",
    "_": "▁▂▃",
    ".": "·░",
    "*": "●•★",
    "o": "○□",
    "@": "◆",
    "^": "▲↑",
    "v": "▼↓",
    "<": "‹←≤",
    ">": "›→▸▶≥",
    "~": "≈…±",
    "!": "≠",
    "x": "×",
    "d": "Δ",
    " ": "\u00a0\u2800",
}
_TABLE = dict.fromkeys(range(0x2500, 0x2580), "+") | dict.fromkeys(range(0x2580, 0x25A0), "#")  # corners, blocks
_TABLE |= {0x2800 + dots: "." if dots.bit_count() < 2 else ":" if dots.bit_count() < 5 else "#" for dots in range(256)}
_TABLE |= {ord(sign): plain for plain, signs in _SIGNS.items() for sign in signs}


class Ascii(LineFilter):
    """Users' own letters stay, where the terminal's encoding has them."""

    def __init__(self, encoding: str) -> None:
        super().__init__()
        self.encoding = encoding

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(self._plain(text.translate(_TABLE)), style) for text, style, _ in segments]

    def _plain(self, text: str) -> str:
        if text.isascii():
            return text
        return "".join(own if own.encode(self.encoding, "ignore") else "?" * cell_len(own) for own in text)
