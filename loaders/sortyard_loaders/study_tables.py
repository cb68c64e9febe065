"""The raw tables of the three studies, as their publishers define them."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "whole_id", "rgb", "integer", "double", "boolean", "json", "year"]

SQL_TYPES: dict[Kind, str] = {
    "text": "varchar",
    "whole_id": "varchar",
    "rgb": "varchar",
    "json": "varchar",
    "integer": "integer",
    "year": "integer",
    "double": "double",
    "boolean": "boolean",
}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind = "text"
    needs: Literal["value", "column", "nothing"] = "value"
    """What the file must have: a value in every row, the column, or nothing."""
    aliases: tuple[str, ...] = ()
    tidy: str = "{}"
    """SQL that brings the publishers' spellings of a value to one."""


@dataclass(frozen=True)
class StudyTable:
    name: str
    fields: tuple[Field, ...]
    is_optional: bool = False
    row_number: str | None = None
    """The name of a first column that numbers the rows from 1."""


def _lego(name: str, *fields: Field, is_optional: bool = False) -> StudyTable:
    return StudyTable(f"lego_{name}", fields, is_optional)


_ID = Field("id", "whole_id")
_NAME = Field("name", needs="column")
_INVENTORY_ID = Field("inventory_id", "whole_id")
_COLOR_ID = Field("color_id", "whole_id")
_QUANTITY = Field("quantity", "integer")
_IMAGE = Field("img_url", needs="nothing")

LEGO_TABLES = (
    _lego(
        "colors",
        _ID,
        _NAME,
        Field("rgb", "rgb"),
        Field("is_trans", "boolean"),
        *(Field(name, "integer", "nothing") for name in ("num_parts", "num_sets", "y1", "y2")),
    ),
    _lego("themes", _ID, _NAME, Field("parent_id", "whole_id", "column")),
    _lego(
        "sets",
        Field("set_num"),
        _NAME,
        Field("year", "integer", "column"),
        Field("theme_id", "whole_id", "column"),
        Field("num_parts", "integer", "column"),
        _IMAGE,
    ),
    _lego("inventories", _ID, Field("version", "integer"), Field("set_num")),
    _lego(
        "inventory_parts",
        _INVENTORY_ID,
        Field("part_num"),
        _COLOR_ID,
        _QUANTITY,
        Field("is_spare", "boolean"),
        _IMAGE,
    ),
    _lego(
        "parts",
        Field("part_num"),
        _NAME,
        Field("part_cat_id", "whole_id", "column"),
        Field("part_material", needs="nothing"),
    ),
    _lego("part_categories", _ID, _NAME),
    _lego("inventory_sets", _INVENTORY_ID, Field("set_num"), _QUANTITY, is_optional=True),
    _lego(
        "minifigs",
        Field("fig_num"),
        _NAME,
        Field("num_parts", "integer", "column"),
        _IMAGE,
        is_optional=True,
    ),
    _lego("inventory_minifigs", _INVENTORY_ID, Field("fig_num"), _QUANTITY, is_optional=True),
    _lego(
        "elements",
        Field("element_id"),
        Field("part_num"),
        _COLOR_ID,
        Field("design_id", needs="nothing"),
        is_optional=True,
    ),
    _lego(
        "part_relationships",
        Field("rel_type"),
        Field("child_part_num"),
        Field("parent_part_num"),
        is_optional=True,
    ),
)
LEGO_FILE_STEMS = {table.name.removeprefix("lego_"): table for table in LEGO_TABLES}

MOVIE_ARCHIVE = "MovieSummaries.tar.gz"
MOVIE_FILES = {
    "movie.metadata.tsv": StudyTable(
        "movie_metadata",
        (
            Field("movie_id", "whole_id"),
            Field("freebase_id", needs="column"),
            Field("title", needs="column"),
            Field("release_date", needs="column"),
            Field("box_office_revenue", "double", "column"),
            Field("runtime_minutes", "double", "column"),
            Field("languages", "json"),
            Field("countries", "json"),
            Field("genres", "json"),
        ),
    ),
    "plot_summaries.txt": StudyTable(
        "movie_plots",
        (Field("movie_id", "whole_id"), Field("plot", needs="column")),
        row_number="line_number",
    ),
}

PENGUINS = StudyTable(
    "penguins",
    (
        # The field data says "Adelie Penguin (Pygoscelis adeliae)".
        Field(
            "species", needs="column", tidy="nullif(regexp_replace({}, ' [Pp]enguin.*', ''), 'NA')"
        ),
        Field("island", needs="column", tidy="nullif({}, 'NA')"),
        Field("bill_length_mm", "double", "column", aliases=("culmen_length_mm", "bill_len")),
        Field("bill_depth_mm", "double", "column", aliases=("culmen_depth_mm", "bill_dep")),
        Field("flipper_length_mm", "double", "column", aliases=("flipper_len",)),
        Field("body_mass_g", "double", "column", aliases=("body_mass",)),
        Field("sex", needs="column", tidy="nullif(nullif(lower({}), 'na'), '.')"),
        Field("year", "year", "nothing", aliases=("date_egg",)),
    ),
    row_number="penguin_id",
)
