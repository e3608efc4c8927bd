"""What the Data screen changes in a recipe."""

from dataclasses import replace

from engine.catalog.entry import Facts, Setting
from engine.catalog.preparation import COLUMN_FILL, COLUMN_IMPUTE, COLUMN_VALUE, IMPUTE
from engine.catalog.table import KIND
from engine.protocol.exploring import Profile
from engine.recipe import Recipe
from screens.dialogs import OptionDialog


def dropped_or_kept(recipe: Recipe, column: Profile, name: str) -> Recipe:
    """Takes out a column that the model gets, and brings in one that it does not."""
    usually_out = column.role == "left out" or (name in recipe["keep"] and column.kind in ("id", "constant"))
    return switched_in(recipe, "keep" if usually_out and name not in recipe["drop"] else "drop", name)


def kept_or_not(recipe: Recipe, name: str) -> Recipe:
    return switched_in(recipe, "keep", name).with_({"drop": [other for other in recipe["drop"] if other != name]})


def switched_in(recipe: Recipe, key: str, name: str) -> Recipe:
    others = [other for other in recipe[key] if other != name]
    return recipe.with_({key: others if name in recipe[key] else [*others, name]})


def kind_dialog(recipe: Recipe, name: str) -> OptionDialog:
    option = replace(_own(KIND, name), label=f"The kind of {name}")
    return OptionDialog(option, option.key, recipe[option.key], recipe, None)


def imputation_dialog(recipe: Recipe, name: str, facts: Facts | None) -> OptionDialog:
    value, fill = _own(COLUMN_VALUE, name), _own(COLUMN_FILL, name)
    entries = tuple(
        replace(
            entry,
            help={COLUMN_IMPUTE.default: COLUMN_IMPUTE.help, "constant": value.help}.get(entry.name, entry.help),
            parameters=(value, fill) if entry.name == "constant" else (fill,),
        )
        for entry in map(IMPUTE.entry, COLUMN_IMPUTE.choices)
    )
    option = replace(_own(COLUMN_IMPUTE, name), label=f"The gaps of {name}", entries=entries)
    return OptionDialog(option, option.key, recipe[option.key], recipe, facts)


def _own(family: Setting, name: str) -> Setting:
    return replace(family, key=family.key.replace("*", name))
