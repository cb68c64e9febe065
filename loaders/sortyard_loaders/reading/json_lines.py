"""Reads JSON Lines, or one JSON array, of objects."""

from dataclasses import replace

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.reading.grid import Column, Grid, named_columns
from sortyard_loaders.reading.text import TextFile
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text

_EXPECTED = "Expected an object on each line, or one array of objects."
# JSON can spell half of a surrogate pair, as in an emoji that was cut off, but UTF-8 cannot hold
# it. Other escapes are matched first and put back, and the half becomes its own spelling.
_HALF_PAIR = r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|(\\)(ud[89a-f]..)"


def read_json(scratch: Scratch, file: TextFile, *, is_array: bool) -> Grid:
    unit = "record" if is_array else "line"
    records = _records(scratch, file, is_array=is_array)
    for position, is_valid in scratch.fetch(f"""
        select position, json_valid(record) from {records}
        where not json_valid(record) or not starts_with(record, '{{') order by position limit 1
    """):
        cause = "expected a JSON object." if is_valid else f"not valid JSON. {_EXPECTED}"
        raise LoadError(f"{file.label}, {unit} {position}: {cause}")
    key_lists = scratch.fetch(
        f"select json_keys(record) from {records} group by all order by min(position)"
    )
    keys = list(dict.fromkeys(key for (key_list,) in key_lists for key in key_list))
    limits.check_column_count(file.label, len(keys))
    if not keys:
        raise LoadError(f"{file.label} is empty.")
    paths = ", ".join(quote_text("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys)
    cells = ", ".join(
        f"nullif(nfc_normalize(trim(cells[{i + 1}])), '') as c{i}, kinds[{i + 1}] as k{i}"
        for i in range(len(keys))
    )
    table = scratch.new_table(f"""
        select position, {cells} from (
            select position, json_extract_string(record, [{paths}]) as cells,
                json_type(record, [{paths}]) as kinds
            from {records}
        )
    """)
    kinds_in = ", ".join(
        f"list(distinct case when k{i} <> 'ARRAY' then k{i} "
        f"when list_has_any(json_type(c{i}, '$[*]'), ['ARRAY', 'OBJECT']) then 'OBJECT' "
        f"else k{i} end) filter (k{i} <> 'NULL')"
        for i in range(len(keys))
    )
    [kinds] = scratch.fetch(f"select {kinds_in} from {table}")
    columns = tuple(
        map(_typed, named_columns(keys), (set(found or ()) for found in kinds), strict=True)
    )
    return Grid(file.label, table, columns, unit, notes=file.notes)


def _records(scratch: Scratch, file: TextFile, *, is_array: bool) -> str:
    """A table of `position` and `record`, the text of each."""
    path = quote_text(str(file.path))
    mended = rf"regexp_replace(content, '{_HALF_PAIR}', '\1\2\2\3', 'gi')"
    text = f"trim(if(json_valid(content), content, {mended}), ' ' || chr(9) || chr(10))"
    if is_array:
        whole = scratch.new_table(f"select {text} as content from read_text({path})")
        if scratch.fetch(f"select json_valid(content) from {whole}") != [(True,)]:
            raise LoadError(f"{file.label} is not valid JSON. {_EXPECTED}")
        rows = f"select unnest(json_extract(content, '$[*]'))::varchar as record from {whole}"
    else:
        # Each line is read as one field, so that a record's place gives its line.
        rows = f"""
            select {text} as record from read_csv(
                {path}, columns={{'content': 'varchar'}}, delim=chr(31), quote='', escape='',
                header=false, new_line='\\n', auto_detect=false, hive_partitioning=false,
                max_line_size={limits.MAX_ROW_BYTES}, buffer_size={2 * limits.MAX_ROW_BYTES}
            )
        """
    table = scratch.new_table(rows)
    return f"(select rowid + 1 as position, record from {table} where record <> '')"


def _typed(column: Column, kinds: set[str]) -> Column:
    if kinds == {"ARRAY"}:
        return replace(column, stored=f"""from_json({column.text}, '["varchar"]')""")
    if kinds and kinds <= {"ARRAY", "OBJECT"}:
        return replace(column, stored=f"cast({column.text} as json)")
    return replace(
        column, has_stored_numbers="DOUBLE" in kinds, has_only_strings=kinds == {"VARCHAR"}
    )
