"""Turns the options of `sortyard add` into an entry of `sortyard.yml`."""

from typing import Any

from sortyard import progress
from sortyard.dbt.generator import plan
from sortyard.declarations import engines
from sortyard.declarations.document import Document
from sortyard.declarations.label_columns import has_one_each, read_labels
from sortyard.declarations.models import check_name
from sortyard.declarations.source_tables import SourceTable, remembered_variables
from sortyard.errors import CommandError
from sortyard.store.workspace import Workspace
from sortyard_loaders.sql import quote_name
from sortyard_models.clusters.settings import check_categories
from sortyard_models.text.stop_words import language_code

Entry = dict[str, Any]


def declare(workspace: Workspace, kind: str, name: str, entry: Entry) -> None:
    check_name(name)
    document = Document.read(workspace.root)
    if name in document.section(kind):
        raise document.mistake(f"{name}_{kind} exists already. Choose another NAME.", kind, name)
    document.put(kind, name, {key: value for key, value in entry.items() if value is not None})
    plan(workspace.project, document, remembered_variables(workspace))
    document.save()


def topics(
    table: SourceTable,
    key: str | None,
    texts: list[str],
    term: str | None,
    count: str | None,
    k: int | None,
    language: str | None,
    *,
    date: str | None,
    engine: str | None,
    encoder: str | None,
) -> Entry:
    if bool(texts) == bool(term) or (count and not term):
        raise CommandError("Give either --text for prose, or --term and maybe --count for baskets.")
    entry = _start(table, key)
    if term:
        entry |= {"term": table.column(term), "count": count and table.column(count)}
    else:
        entry |= _text(table, texts)
    language = _language(language)
    if encoder:
        engine = engine or "embedding"
    elif not engine and texts and not entry["input"]:
        samples = [
            table.samples.get(column, []) for text in texts for column in table.columns(text)
        ]
        engine, reason = engines.choose(samples, language)
        progress.note(f"The engine is {reason}.")
    entry |= {"date": date and table.column(date), "k": k or "auto", "language": language}
    return entry | {"engine": engine, "encoder": encoder}


def clusters(
    table: SourceTable, key: str | None, features: str, k: int | None, outcome: str | None
) -> Entry:
    columns = table.columns(features)
    for column in columns:
        if table.types[column] == "VARCHAR":
            check_categories(column, set(table.samples[column]), len(table.samples[column]))
    transforms = {
        column: _transform(table, column) for column in columns if table.is_number(column)
    }
    for column, transform in transforms.items():
        how = (
            "is skewed, so it is compared on a log scale"
            if transform == "log"
            else "needs no transform"
        )
        progress.note(f"{column} {how}.")
    return _start(table, key) | {
        "features": columns,
        "transforms": transforms or None,
        "scaling": "robust",
        "outcome": outcome and table.column(outcome),
        "k": k or "auto",
    }


def labels(
    table: SourceTable,
    key: str | None,
    texts: list[str],
    labels: list[str],
    separator: str | None,
    split: str | None,
    language: str | None,
    encoder: str | None,
) -> Entry:
    if not texts:
        raise CommandError("Name the column to read with --text.")
    entry = _start(table, key) | _text(table, texts)
    columns, reading = read_labels(table, labels, separator)
    entry |= {"labels": one_or_more(columns), **reading}
    if has_one_each(table, columns, reading):
        progress.note("Every labelled row has exactly one label, so each row will be given one.")
        entry["single_label"] = True
    return entry | {
        "split": split and table.column(split),
        "language": _language(language),
        "encoder": encoder,
    }


def title(table: SourceTable, columns: str | None) -> Entry:
    return {"title": columns and one_or_more(table.columns(columns))}


def _transform(table: SourceTable, column: str) -> str:
    from sortyard_models.clusters.skew import choose_transform

    values = table.rows.project(f"{quote_name(column)}::double as value").filter("isfinite(value)")
    return choose_transform(values.order("value").fetchnumpy()["value"])


def one_or_more(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _start(table: SourceTable, key: str | None) -> Entry:
    if not key:
        raise CommandError(
            "Name a stable key with --id, so that results follow their rows through a refresh. "
            "Several columns can make one, as in --id A,B. If there is none, add a dbt model that "
            "hashes what identifies a row, as in `md5(concat_ws('|', sender, sent_at)) as id`. "
            "A row number will do only if rows are never removed or reordered."
        )
    return {"from": table.name, "id": one_or_more(table.columns(key))}


def _text(table: SourceTable, texts: list[str]) -> Entry:
    columns = [column for text in texts for column in table.columns(text)]
    are_lists = {table.types[column].endswith("[]") for column in columns}
    if len(are_lists) > 1:
        raise CommandError("--text takes columns of prose or lists of tokens, but not both.")
    return {"text": one_or_more(columns), "input": "tokens" if are_lists == {True} else None}


def _language(language: str | None) -> str | None:
    if language is None or language.lower() in ("auto", "none"):
        return language and language.lower()
    return language_code(language)
