"""Keys that several widgets share."""

from textual.binding import Binding, BindingType

UP_AND_DOWN: list[BindingType] = [
    Binding("j", "cursor_down", "down", show=False),
    Binding("k", "cursor_up", "up", show=False),
]
