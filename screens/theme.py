"""Colours. Text takes the terminal's sixteen by name, and each theme says what those are.

Our own are ones that the 256-colour palette holds exactly, since SSH seldom passes on more.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.app import App
from textual.color import Color
from textual.theme import Theme

_UNFOCUSED = "block-cursor-blurred-background"

DARK = Theme(
    name="dark",
    primary="#005faf",
    accent="#ffaf5f",
    error="#ff5f5f",
    foreground="#e4e4e4",
    background="#121212",
    surface="#1c1c1c",
    panel="#303030",
    variables={"rule": "#585858", "scrollbar": "#585858", "scrollbar-background": "#1c1c1c", _UNFOCUSED: "#3a3a3a"},
)

LIGHT = Theme(
    name="light",
    dark=False,
    primary="#005faf",
    accent="#af5f00",
    error="#d70000",
    foreground="#262626",
    background="#ffffff",
    surface="#eeeeee",
    panel="#dadada",
    variables={"rule": "#a8a8a8", "scrollbar": "#a8a8a8", "scrollbar-background": "#eeeeee", _UNFOCUSED: "#dadada"},
)

# For sixteen colours or none: it paints no background, so it reads on any.
TERMINAL = Theme(
    name="terminal",
    ansi=True,
    **dict.fromkeys(("primary", "secondary", "accent"), "ansi_cyan"),  # type: ignore[arg-type]
    **dict.fromkeys(("foreground", "background", "surface", "panel", "boost"), "ansi_default"),  # type: ignore[arg-type]
    error="ansi_red",
    variables={
        **dict.fromkeys(("rule", "scrollbar", "ansi-background", "ansi-foreground"), "ansi_default"),
        **dict.fromkeys(("block-cursor-background", "input-cursor-background"), "ansi_default"),
        **dict.fromkeys(("scrollbar-background", "input-cursor-foreground"), "ansi_default"),
        **dict.fromkeys(("block-cursor-text-style", "input-cursor-text-style"), "reverse"),
        "block-cursor-blurred-text-style": "underline",
        "footer-key-foreground": "ansi_cyan",
    },
)

THEMES = {theme.name: theme for theme in (DARK, LIGHT, TERMINAL)}

# Black, red, green, yellow, blue, magenta, cyan and white; bright black is a grey.
_SIXTEEN = {
    "dark": "#121212 #ff875f #5fd787 #ffaf5f #5fafff #ff87ff #5fd7d7 #e4e4e4",
    "light": "#262626 #d70000 #008700 #af5f00 #005fd7 #af00af #008787 #a8a8a8",
}
# Blue and orange, which most eyes tell apart; the stronger, the further from the background.
_RAMPS = {
    "dark": ((236, 17, 18, 24, 25, 26), (236, 238, 94, 130, 166, 202)),
    "light": ((255, 195, 153, 117, 75, 33), (255, 230, 223, 216, 215, 208)),
}
_HATCHES = "  ░░▒▒▓"

# For telling series apart, each by its shape too.
MARKERS = tuple(zip("●×▲○■+◆*□△", (4, 3, 2, 5, 6, 1, 4, 3, 2, 5), strict=True))


class Shade(NamedTuple):
    style: Style
    fill: str  # what stands around the figure

    def around(self, words: str, width: int) -> str:
        return (f" {words} " if words and len(words) + 2 <= width else words).center(width, self.fill)


UNSHADED = Shade(Style(dim=True), " ")


def shade(app: App[Any], strength: float, warm: bool) -> Shade:
    """For a cell of a heat map, from 0 to 1."""
    if app.theme not in _RAMPS:
        return Shade(Style(color="yellow" if warm else "cyan"), _step(_HATCHES, strength))
    color = _step(_RAMPS[app.theme][warm], strength)
    return Shade(Style(color="color(231)" if app.current_theme.dark else "color(16)", bgcolor=f"color({color})"), " ")


def sixteen_colors(theme: Theme) -> TerminalTheme:
    colors = [Color.parse(name).rgb for name in _SIXTEEN.get(theme.name, _SIXTEEN["dark"]).split()]
    background, foreground = colors[::7] if theme.dark else ((255, 255, 255), colors[0])
    return TerminalTheme(background, foreground, colors, [(128, 128, 128), *colors[1:]])


def _step(steps: Sequence[Any], strength: float) -> Any:
    return steps[min(int(strength * len(steps)), len(steps) - 1)]
