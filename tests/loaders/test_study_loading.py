"""The three studies, from each form in which their publishers hand them out."""

import csv
import gzip
import shutil
import tarfile

import pytest

from sortyard_loaders.errors import LoadError
from sortyard_loaders.studies import find_studies, load_studies

LEGO_2017 = {
    "colors": "id,name,rgb,is_trans\n-1,Unknown,000000,f\n7,Odd,9391E4,t\n",
    "themes": "id,name,parent_id\n1,Root,\n2,NA,1\n",
    "sets": "set_num,name,year,theme_id,num_parts\n001-1,Boat,1970,2,3\n",
    "inventories": "id,version,set_num\n5,1,001-1\n",
    "inventory_parts": "inventory_id,part_num,color_id,quantity,is_spare\n5,0901,7,3,f\n",
    "parts": 'part_num,name,part_cat_id\n0901,"Plate, 2"" wide",1\n',
    "part_categories": "id,name\n1,Plates\n",
}
METADATA = '7\t/m/x\t"Hi\t1999-05\t\t98.0\t{}\t{}\t{"/m/1": "Drama"}\n'
PLOTS = '9\t"An opening quote\n7\tand a closing one"\n'
PENGUIN_HEADER = "species,island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex\n"


@pytest.fixture
def lego(tmp_path):
    folder = tmp_path / "lego"
    folder.mkdir()
    for stem, content in LEGO_2017.items():
        (folder / f"{stem}.csv").write_text(content)
    return folder


@pytest.fixture
def movies(tmp_path):
    folder = tmp_path / "movies" / "MovieSummaries"
    folder.mkdir(parents=True)
    (folder / "movie.metadata.tsv").write_text(METADATA)
    (folder / "plot_summaries.txt").write_text(PLOTS)
    return folder


def rows(connection, table):
    return connection.sql(f"from raw.{table}").fetchall()


def test_lego_of_2017_gets_todays_shape(connection, lego):
    seen = []
    loaded = load_studies(connection, {"lego": lego}, on_table=seen.append)
    assert seen == [source.table_name for source in loaded]
    assert len(seen) == 12
    assert [row[:5] for row in rows(connection, "lego_colors")] == [
        ("-1", "Unknown", "000000", False, None),
        ("7", "Odd", "9391E4", True, None),
    ]
    assert rows(connection, "lego_themes") == [("1", "Root", None), ("2", "NA", "1")]
    assert rows(connection, "lego_inventory_parts") == [("5", "0901", "7", 3, False, None)]
    assert rows(connection, "lego_parts") == [("0901", 'Plate, 2" wide', "1", None)]
    assert rows(connection, "lego_minifigs") == []

    (lego / "minifigs.csv").write_text("fig_num,name,num_parts\nfig-1,Cook,4\n")
    again = load_studies(connection, {"lego": lego})
    assert [source.table_name for source in again if source.changed] == ["lego_minifigs"]


@pytest.mark.parametrize(
    ("stem", "more", "message"),
    [
        ("inventory_parts", "5,1,7,many,f\n", "line 3, column 'quantity': 'many' is not a whole"),
        ("inventory_parts", "\n5,1,7.5,1,f\n", "line 4, column 'color_id': '7.5' is not a whole"),
        ("inventory_parts", "5,1,7,9999999999,f\n", "line 3, column 'quantity': '9999999999'"),
        ("inventory_parts", "5,1,7,1,maybe\n", "column 'is_spare': 'maybe' is not true or false"),
        ("inventory_parts", "5,,7,1,f\n", "line 3, column 'part_num': the value is missing"),
        ("inventory_parts", "5,30", "line 3: fewer than 5 fields"),
        ("colors", "8,Mangled,9.39E+07,f\n", "column 'rgb': '9.39E.07' is not six hexadecimal"),
    ],
)
def test_a_bad_value_is_placed(connection, lego, stem, more, message):
    (lego / f"{stem}.csv").write_text(LEGO_2017[stem] + more)
    with pytest.raises(LoadError, match=rf"{stem}\.csv, .*{message}"):
        load_studies(connection, {"lego": lego})


def test_missing_and_doubled_files_and_columns(connection, lego):
    (lego / "colors.csv").write_text("id,name,is_trans\n1,Blue,f\n")
    with pytest.raises(LoadError, match=r"colors\.csv has no column 'rgb'"):
        load_studies(connection, {"lego": lego})
    (lego / "sets.csv").rename(lego / "themes.csv.gz")
    with pytest.raises(LoadError, match=r"themes\.csv\.gz are files for the same table"):
        load_studies(connection, {"lego": lego})
    (lego / "themes.csv.gz").unlink()
    with pytest.raises(LoadError, match=r"has no sets\.csv"):
        load_studies(connection, {"lego": lego})


def test_a_load_is_all_or_nothing(connection, lego, movies):
    (movies / "plot_summaries.txt").write_text("no id\tA plot\n")
    with pytest.raises(LoadError, match="line 1, column 'movie_id'"):
        load_studies(connection, {"lego": lego, "movies": movies})
    assert connection.sql("from duckdb_tables()").fetchall() == []


def test_a_failure_while_writing_undoes_the_tables_before_it(connection, movies):
    connection.execute("create schema raw; create view raw.movie_plots as select 1")
    with pytest.raises(LoadError, match="cannot be stored"):
        load_studies(connection, {"movies": movies})
    assert connection.sql("from duckdb_tables()").fetchall() == []


@pytest.mark.parametrize("archive_format", [None, "gztar", "zip"])
def test_movies_in_each_form(connection, tmp_path, movies, archive_format):
    if archive_format:
        shutil.make_archive(movies, archive_format, movies.parent, movies.name)
        shutil.rmtree(movies)
    load_studies(connection, find_studies(tmp_path))
    assert rows(connection, "movie_metadata") == [
        ("7", "/m/x", '"Hi', "1999-05", None, 98.0, "{}", "{}", '{"/m/1": "Drama"}')
    ]
    assert rows(connection, "movie_plots") == [
        (1, "9", '"An opening quote'),
        (2, "7", 'and a closing one"'),
    ]


def test_damaged_movie_files(connection, tmp_path, movies, sample_files):
    cut = tmp_path / "MovieSummaries.tar.gz"
    cut.write_bytes((sample_files / "movies" / cut.name).read_bytes()[:-1000])
    with pytest.raises(LoadError, match=r"tar\.gz is cut short"):
        load_studies(connection, {"movies": cut})
    (movies / "movie.metadata.tsv").write_text(METADATA.replace('"}', '"'))
    with pytest.raises(LoadError, match=r"line 1, column 'genres': .* is not a JSON object"):
        load_studies(connection, {"movies": movies})


def test_penguins_from_the_package_keep_incomplete_rows(connection):
    load_studies(connection, {"penguins": None})
    penguins = rows(connection, "penguins")
    assert [row[0] for row in penguins] == list(range(1, 345))
    assert sum(row[3] is None for row in penguins) == 2
    assert sum(row[7] is None for row in penguins) == 11


def test_penguins_from_a_german_spreadsheet(connection, tmp_path):
    path = tmp_path / "penguins.csv"
    header = PENGUIN_HEADER.replace(",", ";").upper()
    path.write_bytes(f"Zählung\n\n{header}Adelie;Dream;40,5;18;190;3.900;MALE\n".encode("cp1252"))
    load_studies(connection, find_studies(tmp_path))
    assert rows(connection, "penguins") == [
        (1, "Adelie", "Dream", 40.5, 18, 190, 3900, "male", None)
    ]


def test_finding_studies(tmp_path, lego):
    assert find_studies(tmp_path) == {"lego": lego}
    assert find_studies(lego) == {"lego": lego}
    with pytest.raises(LoadError, match="does not exist"):
        find_studies(tmp_path / "absent")
    (tmp_path / "other").mkdir()
    with pytest.raises(LoadError, match="holds no study's data"):
        find_studies(tmp_path / "other")


def test_real_data_loads_whole(connection, real_data):
    counts = {s.table_name: s.row_count for s in load_studies(connection, find_studies(real_data))}
    assert counts["lego_sets"] == 11_673
    assert counts["lego_inventory_parts"] == 580_251
    assert counts["movie_metadata"] == 81_741
    with tarfile.open(real_data / "movies" / "MovieSummaries.tar.gz") as archive:
        lines = archive.extractfile("MovieSummaries/plot_summaries.txt").readlines()
    assert len(lines) == 6_785
    expected = [(i, line.decode().split("\t")[0]) for i, line in enumerate(lines, start=1)]
    assert [row[:2] for row in rows(connection, "movie_plots")] == expected


def test_real_lego_of_today(connection, real_data, tmp_path):
    for path in (real_data / "more" / "lego_2026").iterdir():
        shutil.copy(path, tmp_path)
    (tmp_path / "inventory_parts.csv").write_text(LEGO_2017["inventory_parts"])
    load_studies(connection, {"lego": tmp_path})
    for stem in "sets", "elements", "part_relationships":
        with gzip.open(tmp_path / f"{stem}.csv.gz", "rt", encoding="utf-8") as file:
            _, *expected = csv.reader(file)
        assert [row[0] for row in rows(connection, f"lego_{stem}")] == [r[0] for r in expected]


def test_real_penguins_are_the_same_in_each_spelling(connection, real_data):
    def penguins(path):
        load_studies(connection, {"penguins": real_data / path})
        return rows(connection, "penguins")

    plain = penguins("penguins/penguins.csv")
    assert penguins("more/penguins_raw.csv") == plain
    # Seaborn has no year, and lists the species in another order.
    seaborn = penguins("more/penguins_seaborn.csv")
    assert sorted(str(row[1:-1]) for row in seaborn) == sorted(str(row[1:-1]) for row in plain)
