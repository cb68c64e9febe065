"""The models that `sortyard.yml` declares, checked and with their vars applied."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sortyard.declarations.document import Document
from sortyard.declarations.expressions import evaluate
from sortyard.errors import CommandError
from sortyard_models.clusters.settings import ClusterSettings, TermClusterSettings
from sortyard_models.errors import SettingError
from sortyard_models.gates import Gates
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.settings import Checked, Settings, TermSettings
from sortyard_models.text.stop_words import stop_lists
from sortyard_models.topics.settings import TopicSettings

OneOrMore = Annotated[
    list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)
]


class Entry(Checked):
    """All of a declaration but its settings and gates."""

    source: str = Field(alias="from")
    id: OneOrMore
    text: OneOrMore | None = None
    term: str | None = None
    count: str | None = None
    key_name: Annotated[str, Field(pattern=r"^\w+$")] | None = None
    tags: list[str] = Field(default=[])
    marts: bool = True
    tables: dict[str, bool | dict[str, Any]] = Field(default={})
    switch: str | None = None


class TopicEntry(Entry):
    title: OneOrMore | None = None
    date: str | None = None
    period: Literal["day", "week", "month", "quarter", "year"] | None = None


class LabelEntry(Entry):
    text: OneOrMore
    title: OneOrMore | None = None
    labels: OneOrMore
    label_format: Literal["list", "json", "text", "flags"] | None = None
    separator: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class Declaration:
    kind: str
    name: str
    entry: Entry
    settings: Settings
    gates: Gates

    @property
    def model_name(self) -> str:
        return f"{self.name}_{self.kind}"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise SettingError(
            f"{name!r} cannot start a table's name. Use lower-case letters, digits and "
            "underscores, with a letter first."
        )


def read(document: Document, variables: Mapping[str, Any]) -> list[Declaration]:
    """Without the models whose `switch` is off."""
    declarations = []
    for kind, name in document.models.values():
        given = document.section(kind)[name]
        var = str(given.get("switch") or f"{name}_{kind}")
        overrides = variables.get(var)
        if given.get("switch") and overrides in (None, False):
            continue
        overrides = {} if isinstance(overrides, bool | None) else overrides
        if not isinstance(overrides, Mapping):
            raise CommandError(f"The var `{var}` must be a mapping of settings, such as {{k: 20}}.")
        try:
            declarations.append(_declaration(kind, name, {**given, **overrides}, variables))
        except SettingError as error:
            if error.path and error.path[0] in overrides:
                raise CommandError(f"The var `{var}`: {error}") from None
            raise document.mistake(str(error), kind, name, *error.path) from None
    return declarations


def _declaration(
    kind: str, name: str, given: dict[str, Any], variables: Mapping[str, Any]
) -> Declaration:
    check_name(name)
    values = {key: evaluate(value, variables, key) for key, value in given.items()}
    try:
        gates = Gates.check(values.pop("gates", None) or {})
    except SettingError as error:
        raise SettingError(str(error), "gates", *error.path) from None

    entry_types: dict[str, type[Entry]] = {"labels": LabelEntry, "topics": TopicEntry}
    entry_type = entry_types.get(kind, Entry)
    entry_keys = [field.alias or key for key, field in entry_type.model_fields.items()]
    of_entry = {key: values.pop(key) for key in entry_keys if key in values}
    has_terms = "text" in of_entry or "term" in of_entry
    settings_types: dict[str, type[Settings]] = {
        "topics": TopicSettings,
        "labels": LabelSettings,
        "clusters": TermClusterSettings if has_terms else ClusterSettings,
    }
    implied = {"input": "baskets"} if "term" in of_entry else {}
    settings = settings_types[kind].check(implied | values, "gates", *entry_keys)
    entry = entry_type.check(of_entry)
    if isinstance(settings, TermSettings):
        if bool(entry.text) == (settings.input == "baskets") or bool(entry.text) == bool(
            entry.term
        ):
            raise SettingError("Give either `text` for prose, or `term` for baskets.")
        stop_lists(settings.language)
    if entry.count and not entry.term:
        raise SettingError("`count` is for baskets, and needs `term`.", "count")
    if isinstance(entry, TopicEntry) and entry.period and not entry.date:
        raise SettingError("`period` is for trends, and needs `date`.", "period")
    return Declaration(kind, name, entry, settings, gates)
