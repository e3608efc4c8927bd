"""Every key that a recipe can hold. Validation, option rows, help and the contract tests all follow from this.

Entries describe what to fit with blueprints, so the catalog imports no numerical library.
"""

from engine.catalog.ensembles import CALIBRATE, ENSEMBLE, NESTED, SIZE, THRESHOLD, WEIGHTS
from engine.catalog.entry import Setting
from engine.catalog.features import FEATURES, FORMULA
from engine.catalog.models import MODELS
from engine.catalog.preparation import COLUMN_FILL, COLUMN_IMPUTE, COLUMN_VALUE, ENCODE, IMPUTE, SCALE, TARGET_TRANSFORM
from engine.catalog.reducers import REDUCER
from engine.catalog.rows import RESAMPLE, ROW_RULES
from engine.catalog.scoring import METRIC, SPLITTING
from engine.catalog.table import COLUMN_CHOICE, EXPORT_ROWS, KIND, READING, TARGET
from engine.errors import unknown

# A member may overrule these.
PREPARATION = (IMPUTE, ENCODE, SCALE, FEATURES, RESAMPLE, REDUCER, TARGET_TRANSFORM)

OPTIONS = (
    *(*PREPARATION, MODELS, ENSEMBLE, WEIGHTS, SIZE, CALIBRATE, THRESHOLD, METRIC),
    *(*SPLITTING, NESTED, *TARGET, *COLUMN_CHOICE, *ROW_RULES, *READING, EXPORT_ROWS),
)

# Settings that exist once for each column, with * in the name's place.
PER_COLUMN = (KIND, FORMULA, COLUMN_IMPUTE, COLUMN_VALUE, COLUMN_FILL)


def with_parameters(options: tuple[Setting, ...]) -> dict[str, Setting]:
    parameters = [parameter for option in options for entry in option.entries for parameter in entry.parameters]
    return {setting.key: setting for setting in (*options, *parameters)}


SETTINGS = with_parameters(OPTIONS)


def column_in(key: str, family: Setting) -> str | None:
    """The column that a key such as `kinds.Age` names, if the key is of that family."""
    before, after = family.key.split("*")
    fits = key.startswith(before) and key.endswith(after) and len(key) > len(before + after)
    return key.removeprefix(before).removesuffix(after) if fits else None


def setting_for(key: str) -> Setting:
    found = SETTINGS.get(key) or next((family for family in PER_COLUMN if column_in(key, family)), None)
    if found is None:
        siblings = [known for known in SETTINGS if known.startswith(key.partition(".")[0] + ".")]
        raise unknown(
            "option", key, siblings or [*SETTINGS, *(family.key.replace("*", "COL") for family in PER_COLUMN)]
        )
    return found
