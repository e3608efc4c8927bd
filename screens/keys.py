"""Keys that several widgets share."""

from textual.binding import Binding, BindingType

UP_AND_DOWN: list[BindingType] = [
    Binding("j", "cursor_down", "down", tooltip="down and up", show=False),
    Binding("k", "cursor_up", "up", tooltip="down and up", show=False),
]
