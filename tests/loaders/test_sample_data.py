"""The made-up data is repeatable, and holds what was planted in it."""

import json
import re
from collections import Counter

import duckdb
import pytest

from sortyard_loaders.sample import GENRE_WORDS, PALETTES, write_sample
from sortyard_loaders.studies import find_studies, load_studies


@pytest.fixture(scope="module")
def query(sample_files):
    with duckdb.connect() as connection:
        loaded = load_studies(connection, find_studies(sample_files))
        assert all(source.row_count and not source.notes for source in loaded)
        connection.execute("use raw")
        yield lambda sql: connection.sql(sql).fetchall()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.gz")}


def test_the_seed_decides_the_bytes(sample_files, tmp_path):
    write_sample(tmp_path)
    assert contents(tmp_path) == contents(sample_files)
    write_sample(tmp_path, seed=1)
    assert contents(tmp_path) != contents(sample_files)


def test_a_set_is_mostly_the_palette_in_its_name(query):
    palette_of = {str(color): name for name, colors in PALETTES.items() for color in colors}
    lots = query("""
        select sets.name, list(color_id)
        from lego_sets as sets
        join lego_inventories using (set_num)
        join lego_inventory_parts on inventory_id = id
        group by all
    """)
    assert len(lots) == 1_500
    for name, colors in lots:
        [(palette, _)] = Counter(map(palette_of.get, colors)).most_common(1)
        assert name.startswith(f"Made-up {palette} ")


def test_a_plot_uses_the_words_of_its_genres(query):
    films = query("select plot, genres from movie_plots join movie_metadata using (movie_id)")
    assert len(films) == 1_199
    for plot, genres in films:
        words = re.findall(r"\w+", plot.lower())
        used = {g for g, known in GENRE_WORDS.items() if sum(word in known for word in words) > 6}
        assert used == set(json.loads(genres).values()) or genres == "{}"


@pytest.mark.parametrize(
    "oddity",
    [
        "lego_inventory_parts where is_spare",
        "lego_inventory_parts where color_id = '-1'",
        "lego_inventories where version = 2",
        "lego_inventories where set_num like 'fig-%'",
        "lego_sets anti join lego_inventories using (set_num)",
        "lego_themes a join lego_themes b on a.parent_id = b.id where b.parent_id is not null",
        "movie_metadata where genres = '{}'",
        "movie_plots anti join movie_metadata using (movie_id)",
    ],
)
def test_the_oddities_of_the_real_data_are_there(query, oddity):
    assert query(f"from {oddity} limit 1")
