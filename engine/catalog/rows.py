"""Which rows are used, how they are kept apart, and how the training rows are evened out."""

from engine.catalog.entry import CLASSIFICATION, Entry, Setting, one_of, share, traits, whole, word
from engine.catalog.values import Text

ROW_RULES = (
    Setting("rows", "", Text(), "A formula that filters the table, such as price < 1000."),
    Setting("train_rows", "", Text(), "A formula that filters training folds only, so that runs stay comparable."),
    Setting("group", "", Text(), "A column or formula; rows that share its value stay on one side of every split."),
    Setting("time", "", Text(), "A column or formula; models are trained on earlier rows and scored on later ones."),
    word(
        "duplicates",
        "Whether identical rows stay in one fold; auto does so if they are copies.",
        "auto",
        "together",
        "apart",
    ),
)


def _resampler(name: str, help: str, *parameters: Setting, traits: frozenset[str] = frozenset()) -> Entry:
    ratio = share(f"{name}.ratio", 1.0, "The size of each smaller class against the largest, afterwards.")
    return Entry(
        name,
        help,
        lambda facts, **chosen: {"method": name, **chosen},
        (ratio, *parameters),
        CLASSIFICATION,
        traits=traits,
    )


RESAMPLE = one_of(
    "resample",
    "Resample",
    "Evens out the classes, in training folds only.",
    [
        Entry("none", "The classes keep their sizes."),
        _resampler("oversample", "Repeats rows of the smaller classes, in training folds only."),
        _resampler("undersample", "Leaves out rows of the larger classes, in training folds only."),
        _resampler(
            "smote",
            "Makes new rows between neighbours of the smaller classes, in training folds only.",
            whole("smote.neighbors", 5, 1, 100, "How many neighbours a row may be mixed with."),
            traits=traits("distances"),
        ),
        _resampler("class_weight", "Weighs the smaller classes up; a model without weights gets repeated rows."),
    ],
)
