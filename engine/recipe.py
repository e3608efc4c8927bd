"""One frozen, validated description of an experiment."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from engine import catalog
from engine.catalog.entry import Entry, Setting
from engine.catalog.models import MODELS
from engine.catalog.values import Numbers, OneOf, as_list, as_text
from engine.errors import InputError, file_error, unknown
from engine.files import users_file

VERSION = 1

Pairs = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Member:
    """A model, with the parameters and preparation keys in which it differs from the rest of the recipe."""

    model: str
    overrides: Pairs = ()

    def to_document(self) -> str | dict[str, Any]:
        own = {key.removeprefix(f"{self.model}."): value for key, value in self.overrides}
        return {"model": self.model, **_nested(own)} if own else self.model

    def __str__(self) -> str:
        own = " ".join(f"{key.removeprefix(f'{self.model}.')}={as_text(value)}" for key, value in self.overrides)
        return f"{self.model}({own})" if own else self.model


@dataclass(frozen=True)
class Recipe:
    """Holds only what differs from the defaults, so equal experiments compare equal."""

    chosen: Pairs = ()

    def __getitem__(self, key: str) -> Any:
        return dict(self.chosen).get(key, _default(key))

    def __str__(self) -> str:
        return " ".join(f"{key}={as_text(value) or 'none'}" for key, value in self.chosen) or "defaults"

    def with_(self, changes: Mapping[str, Any]) -> "Recipe":
        """Keys are dotted or nested; values are native or as typed after `--set`."""
        chosen = dict(self.chosen)
        for key, value in _flattened(changes):
            chosen[key] = _members(value) if key == "models" else catalog.setting_for(key).values.parse(key, value)
        return Recipe(tuple((key, chosen[key]) for key in sorted(chosen) if chosen[key] != _default(key)))

    def only(self, *prefixes: str) -> "Recipe":
        return Recipe(tuple((key, value) for key, value in self.chosen if key.startswith(prefixes)))

    @property
    def reading(self) -> "Recipe":
        """The part on which the table depends."""
        return self.only("read.", "kinds.", "sample")

    def with_reading_of(self, other: "Recipe") -> "Recipe":
        return self.with_({key: _default(key) for key, _ in self.reading.chosen} | dict(other.reading.chosen))

    def for_member(self, member: Member) -> "Recipe":
        return self.with_(dict(member.overrides))

    def entry(self, option: Setting) -> Entry:
        return option.entry(self[option.key])

    def parameters(self, entry: Entry) -> dict[str, Any]:
        return {parameter.name: self[parameter.key] for parameter in entry.parameters}

    def per_column(self, family: Setting) -> dict[str, Any]:
        return {column: value for key, value in self.chosen if (column := catalog.column_in(key, family))}

    def changes_from(self, earlier: "Recipe") -> list[str]:
        """What differs, in words such as `impute: median → mean` or `models: +catboost`."""
        changes = []
        for key in dict(earlier.chosen + self.chosen):
            before, after = earlier[key], self[key]
            if (
                before != after
                and isinstance(after, tuple)
                and not isinstance(catalog.setting_for(key).values, Numbers)
            ):
                moved = [f"+{item}" for item in after if item not in before]
                moved += [f"−{item}" for item in before if item not in after]
                changes.append(f"{key}: {' '.join(moved) or 'reordered'}")
            elif before != after:
                changes.append(f"{key}: {as_text(before) or 'none'} → {as_text(after) or 'none'}")
        return changes

    def to_document(self) -> dict[str, Any]:
        """The options are spelled out, so that a saved recipe outlasts a change of defaults."""
        settings = {option.key: self[option.key] for option in catalog.OPTIONS if option.label} | dict(self.chosen)
        settings["models"] = [member.to_document() for member in self["models"]]
        return {"version": VERSION, **_nested(settings)}

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_document())

    def save(self, path: Path) -> None:
        with users_file(path) as file:
            file.write(self.to_toml().encode())

    def with_document(self, document: Mapping[str, Any]) -> "Recipe":
        settings = dict(document)
        if (version := settings.pop("version", VERSION)) != VERSION:
            raise InputError(f"This recipe has version {version!r}, and this lab reads version {VERSION}.")
        return self.with_(settings)

    def with_file(self, path: str | Path) -> "Recipe":
        import tomllib  # a hundredth of a second that most starts do not need

        try:
            return self.with_document(tomllib.loads(Path(path).expanduser().read_text("utf-8-sig")))
        except OSError as error:
            raise file_error("read the recipe", path, error) from None
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"The recipe {path} is not valid TOML in UTF-8: {error}.") from None


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """The changes that `KEY=VALUE` texts stand for."""
    changes = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if key.startswith("kinds.") and equals:  # a column's name may hold the sign, and a kind never does
            key, _, value = text.rpartition("=")
        if not equals:
            raise InputError(f"A setting is written KEY=VALUE, such as impute=median, not {text!r}.")
        changes[key.strip()] = value
    return changes


def _default(key: str) -> Any:
    return tuple(map(Member, MODELS.default)) if key == "models" else catalog.setting_for(key).default


def _members(value: Any) -> tuple[Member, ...]:
    items = [value] if isinstance(value, dict) else as_list(value)
    if not items:
        raise InputError("A recipe needs at least one model.")
    members = tuple(item if isinstance(item, Member) else _member(item) for item in items)
    return tuple(dict.fromkeys(members))


def _member(item: Any) -> Member:
    given = dict(_flattened(item)) if isinstance(item, Mapping) else {"model": item}
    if "model" not in given:
        raise InputError(f'A member names its model, as in {{ model = "catboost", depth = 7 }}; {item!r} does not.')
    model = OneOf(MODELS.choices).parse("models", given.pop("model"))
    allowed = catalog.with_parameters(catalog.PREPARATION) | {own.name: own for own in MODELS.entry(model).parameters}
    overrides = {}
    for key, value in given.items():
        if key not in allowed and not key.startswith(("columns.", "formulas.")) and key not in ("drop", "keep"):
            raise unknown(f"{model} setting", key, allowed)
        full_key = allowed[key].key if key in allowed else key
        overrides[full_key] = catalog.setting_for(full_key).values.parse(key, value)
    return Member(model, tuple(sorted(overrides.items())))


def _flattened(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if isinstance(value, Mapping) and f"{prefix}{key}" != "models":
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in settings.items():
        group, _, rest = key.partition(".")
        plain = list(value) if isinstance(value, tuple) else value
        if rest:
            document.setdefault(group, {})[rest] = plain
        else:
            document[key] = plain
    return document
