"""A list with a cursor, one line for each choice."""

from rich.style import Style
from textual.strip import Strip
from textual.widgets import OptionList

from screens.keys import UP_AND_DOWN


class Choices(OptionList):
    BINDINGS = [*UP_AND_DOWN]

    def render_line(self, y: int) -> Strip:
        """Textual's list ignores `reverse`, which is all that shows the cursor where there is no colour."""
        line, leads = super().render_line(y), self.has_focus or not self.can_focus
        if self.app.current_theme.ansi and leads and self.scroll_offset.y + y == self.highlighted:
            return line.apply_style(Style(reverse=True))
        return line
