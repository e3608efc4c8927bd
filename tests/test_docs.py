"""docs/options.md is made from the catalog. To write it again: python -m tests.test_docs"""

import re
from pathlib import Path

from engine import catalog
from engine.catalog.entry import TASKS
from engine.catalog.values import as_text

ROOT = Path(__file__).parent.parent

INTRODUCTION = """# Options

Every key works after `--set KEY=VALUE`, in a recipe file, as a keyword in Python, and on the screen (Enter on a row
shows its parameters; **More…** holds the keys without a row). Lists take commas, and `auto` follows the table.

```toml
version = 1
impute = "median"
ensemble = "stack"
models = ["lightgbm", { model = "catboost", encode = "native", depth = 7 }]
lightgbm.num_leaves = 40
formulas.luxury = "RoomService + Spa + VRDeck"
columns.CryoSleep.fill = "luxury == 0"
```

A member in braces may set its model's parameters, and overrule `drop`, `keep`, formulas, per-column settings and any
key from `impute` to `target_transform`.
"""


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def setting_row(setting):
    values = f" One of {', '.join(map(as_text, setting.choices))}." if setting.choices and not setting.stops else ""
    return row(f"`{setting.key.replace('*', 'COL')}`", as_text(setting.default), setting.help + values)


def options_page():
    lines = [INTRODUCTION]
    for option in (option for option in catalog.OPTIONS if option.entries):
        lines += [
            f"## {option.key}\n\n{option.help} Default: {as_text(option.default)}.\n\n| Value | Meaning |\n|---|---|"
        ]
        lines += [
            row(f"`{entry.name}`", entry.help + ("" if entry.tasks == TASKS else f" ({', '.join(entry.tasks)})"))
            for entry in option.entries
        ]
        if parameters := [parameter for entry in option.entries for parameter in entry.parameters]:
            lines += ["\n| Parameter | Default | Meaning |\n|---|---|---|", *map(setting_row, parameters)]
        lines.append("")
    others = [option for option in (*catalog.OPTIONS, *catalog.PER_COLUMN) if not option.entries]
    return "\n".join(
        [*lines, "## Other keys\n\n| Key | Default | Meaning |\n|---|---|---|", *map(setting_row, others), ""]
    )


def test_the_options_page_follows_the_catalog():
    assert (ROOT / "docs" / "options.md").read_text() == options_page()


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for link in links if not link.exists()] == []


if __name__ == "__main__":
    (ROOT / "docs" / "options.md").write_text(options_page())
