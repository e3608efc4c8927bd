"""How the screen is to look in this terminal."""

import os
import sys
from dataclasses import dataclass, field

from rich.console import Console
from textual.filter import LineFilter
from textual.theme import Theme

from screens.ascii import Ascii
from screens.theme import DARK, TERMINAL, THEMES


@dataclass(frozen=True)
class Looks:
    theme: Theme = field(default_factory=lambda: DARK)
    filters: tuple[LineFilter, ...] = ()

    @classmethod
    def chosen(cls, theme: str | None, ascii: bool) -> "Looks":
        """What the terminal can do overrules the choice."""
        encoding, name = sys.stdout.encoding, os.environ.get("TERM", "")
        few_colors = "NO_COLOR" in os.environ or Console().color_system not in ("256", "truecolor")
        few_signs = ascii or not encoding.lower().startswith("utf") or name == "linux" or name.startswith("vt")
        return cls(TERMINAL if few_colors else THEMES[theme or DARK.name], (Ascii(encoding),) * few_signs)
