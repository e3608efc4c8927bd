"""What the numbered screens share: a session, a heading, and the keys that lead from one to another."""

from rich.text import Text
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget

from screens.bridge import Bridge
from screens.session import Session
from screens.text import plain

# By name, so that a screen is imported when it is first opened.
TABS = {
    "Data": "screens.data:DataScreen",
    "Lab": "screens.lab:LabScreen",
    "Compare": "screens.compare:CompareScreen",
    "Explain": "screens.explain:ExplainScreen",
    "Export": "screens.export:ExportScreen",
}


class Heading(Widget):
    def __init__(self, session: Session, tab: str) -> None:
        super().__init__(id="heading")
        self.session, self.tab = session, tab

    def render(self) -> Text:
        session, table, narrow = self.session, self.session.table, self.size.width < 100
        tabs = Text(" " if narrow else "  ").join(
            Text(f"[{number} {tab}]", "bold")
            if tab == self.tab
            else Text(f"{number}{'' if narrow else ' '}{tab}", "dim")
            for number, tab in enumerate(TABS, 1)
        )
        room = self.size.width - tabs.cell_len - 1
        name, target = plain(session.source.name, "bold", max(16, room // 3)), plain(f" → {session.target}")
        sample = f" SAMPLE {table.rows:,}/{table.sampled_from:,}" if table and table.sampled_from else ""
        shape = f"  {table.rows:,} × {table.width:,}" if table and not sample else ""
        task = f" ({session.facts.task})" if session.facts else ""
        lines = [Text.assemble(name, sample, *parts) for parts in ((shape, target, task), (shape, target), (target,))]
        line = next((line for line in lines if line.cell_len <= room), lines[-1])
        line.truncate(max(1, room), overflow="ellipsis", pad=True)
        return Text.assemble(line, " ", tabs)


class SessionScreen(Screen[None]):
    """Subclasses yield `heading` first, and change the recipe with `session.edit`."""

    TAB = ""
    BINDINGS = [
        *(
            Binding(
                str(number),
                f"app.show('{tab}')",
                f"the {tab} screen",
                tooltip="the screens: " + ", ".join(TABS),
                show=False,
            )
            for number, tab in enumerate(TABS, 1)
        ),
        Binding("t", "app.choose_target", "another target or table", show=False),
        Binding("escape", "app.show('Lab')", "back"),
    ]

    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__()
        self.bridge, self.session = bridge, session
        self.heading = Heading(session, self.TAB)
