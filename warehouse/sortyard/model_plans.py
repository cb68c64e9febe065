"""Turns the options of `sortyard add` into an input query and settings."""

from typing import Any

from sortyard.errors import CommandError
from sortyard.model_files import Kind, ModelPlan, identifier, jinja_string
from sortyard.source_tables import SourceTable

_SEPARATORS = "|;,"


def topics(
    name: str,
    table: SourceTable,
    key: str | None,
    texts: list[str],
    term: str | None,
    count: str | None,
    k: int | None,
    language: str | None,
) -> ModelPlan:
    if bool(texts) == bool(term) or (count and not term):
        raise CommandError("Give either --text for prose, or --term and maybe --count for baskets.")
    columns = {"document_id": _key(table, key)}
    settings: dict[str, Any] = {"k": k or "auto"}
    if term:
        columns["term"] = identifier(table.column(term))
        columns["term_count"] = identifier(table.column(count)) if count else "1"
        settings |= {"input": "baskets", **({"language": _language(language)} if language else {})}
    else:
        columns["text"], text_settings = _text(table, texts, language)
        settings |= text_settings
    return _plan("topic", name, table, columns, settings)


def clusters(
    name: str,
    table: SourceTable,
    key: str | None,
    features: str,
    k: int | None,
    outcome: str | None,
) -> ModelPlan:
    settings: dict[str, Any] = {"features": table.columns(features), "k": k or "auto"}
    settings |= {"scaling": "standard", "missing": "status"}
    if outcome:
        settings["outcome"] = table.column(outcome)
    # Every column comes along, so that a feature is added in the settings alone.
    has_row_id = "row_id" in map(str.lower, table.types)
    others = "* exclude (row_id)" if has_row_id else "*"
    return _plan("cluster", name, table, {"row_id": _key(table, key)}, settings, others)


def labels(
    name: str,
    table: SourceTable,
    key: str | None,
    texts: list[str],
    labels: str,
    separator: str | None,
    split: str | None,
    language: str | None,
) -> ModelPlan:
    if not texts:
        raise CommandError("Name the column to read with --text.")
    # A classifier learns by itself which words say nothing.
    text, settings = _text(table, texts, language or "none")
    columns = {
        "document_id": _key(table, key),
        "text": text,
        "labels": _labels(table, table.column(labels), separator),
        "split": identifier(table.column(split)) if split else "cast(null as varchar)",
    }
    return _plan("label", name, table, columns, settings)


def _plan(
    kind: Kind,
    name: str,
    table: SourceTable,
    columns: dict[str, str],
    settings: dict[str, Any],
    other_columns: str = "",
) -> ModelPlan:
    call = "source('sortyard_raw', " if table.is_loaded else "ref("
    source = f"{{{{ {call}{jinja_string(table.name)}) }}}}"
    loaded_table = table.name if table.is_loaded else None
    return ModelPlan(kind, name, source, columns, settings, other_columns, loaded_table)


def _key(table: SourceTable, key: str | None) -> str:
    if not key:
        raise CommandError(
            "Name a stable key with --id, so that results follow their rows through a refresh. "
            "Several columns can make one, as in --id A,B. If there is none, add a dbt model that "
            "hashes what identifies a row, as in `md5(concat_ws('|', sender, sent_at)) as id`. "
            "A row number will do only if rows are never removed or reordered."
        )
    columns = table.columns(key)
    if len(columns) == 1:
        return identifier(columns[0])
    names = ", ".join(map(jinja_string, columns))
    return f"{{{{ sortyard.composite_key([{names}]) }}}}"


def _text(table: SourceTable, texts: list[str], language: str | None) -> tuple[str, dict[str, Any]]:
    columns = [column for text in texts for column in table.columns(text)]
    names = ", ".join(map(identifier, columns))
    are_lists = {table.types[column].endswith("[]") for column in columns}
    settings: dict[str, Any] = {"language": _language(language), "stop_words": [], "phrases": False}
    if len(are_lists) > 1:
        raise CommandError("--text takes columns of prose or lists of tokens, but not both.")
    if are_lists == {True}:
        return names if len(columns) == 1 else f"list_concat({names})", {
            "input": "tokens",
            **settings,
        }
    return names if len(columns) == 1 else f"concat_ws(' ', {names})", settings


def _language(language: str | None) -> str:
    from sortyard_models.errors import ModelError
    from sortyard_models.stop_words import language_code

    if language is None or language.lower() in ("auto", "none"):
        return (language or "auto").lower()
    try:
        return language_code(language)
    except ModelError as error:
        raise CommandError(str(error)) from None


def _labels(table: SourceTable, column: str, separator: str | None) -> str:
    values = table.samples.get(column, [])
    column_type = table.types[column]
    if column_type.endswith("]"):
        arguments = "'list'"
    elif column_type.startswith(("MAP", "STRUCT")) or (
        not separator and values and all(_is_json(value) for value in values)
    ):
        arguments = "'json'"
    elif separator and separator != "none":
        arguments = f"'text', separator={jinja_string(separator)}"
    else:
        if not separator:
            _refuse_unsplit(column, values)
        arguments = "'text'"
    return (
        f"{{{{ sortyard.parse_labels(sortyard.identifier({jinja_string(column)}), {arguments}) }}}}"
    )


def _is_json(value: str) -> bool:
    return value.startswith(("[", "{")) or value == "null"


def _refuse_unsplit(column: str, values: list[str]) -> None:
    """`a|b` taken as one label would train a wrong model in silence."""
    for mark in _SEPARATORS:
        if example := next((value for value in values if mark in value), None):
            raise CommandError(
                f"{column} holds values such as {example[:60]!r}. Add --separator '{mark}' if that "
                "is several labels, or --separator none if it is one."
            )
