"""Colours that the 256-colour palette holds exactly, since SSH seldom passes on more."""

from textual.theme import Theme

THEME = Theme(
    name="lab",
    primary="#005faf",
    accent="#ffaf5f",
    error="#ff5f5f",
    success="#5fd787",
    foreground="#e4e4e4",
    background="#121212",
    surface="#1c1c1c",
    panel="#303030",
    variables={
        "scrollbar": "#585858",
        "scrollbar-background": "#1c1c1c",
        "block-cursor-blurred-background": "#3a3a3a",
        "input-selection-background": "#005faf",
    },
)
