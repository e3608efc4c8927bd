"""Settings that say how the table is read, and what is predicted from what."""

from engine.catalog.entry import TASKS, Setting, word
from engine.catalog.values import ColumnNames, Encoding, HeaderLine, Number, Separator, Text

KINDS = ("number", "category", "boolean", "date", "text", "id", "constant")
KIND = word("kinds.*", "Overrules the kind found for one column.", "auto", *KINDS)

READING = (
    Setting("read.separator", "auto", Separator(), "What stands between cells: one character, or tab or space."),
    Setting("read.header", "auto", HeaderLine(), "The number of the line that names the columns, or none."),
    Setting("read.encoding", "auto", Encoding(), "The text's encoding, such as utf-8, cp1251 or euc-kr."),
    Setting("read.sheet", "auto", Text(), "A workbook's sheet, by name or by number from 1."),
    word("read.decimal", "The decimal mark, which settles numbers such as 1,234.", "auto", "point", "comma"),
    word("read.dates", "Which comes first in dates such as 01/02/2024.", "auto", "dayfirst", "monthfirst"),
    Setting("sample", "all", Number(10, whole=True, words=("all",)), "Explore this many rows, drawn at random."),
)

EXPORT_ROWS = word("export_rows", "Which rows an export is fitted on when a sample was explored.", "all", "sample")

TARGET = (
    word("task", "What kind of value the target is.", "auto", *TASKS),
    Setting(
        "positive", "", Text(), "The class that precision, recall and F1 are about: true, yes or 1, else the rarer."
    ),
)

COLUMN_CHOICE = (
    Setting("drop", (), ColumnNames(), "Columns to leave out."),
    Setting("keep", (), ColumnNames(), "Columns to keep though the lab would not."),
)
