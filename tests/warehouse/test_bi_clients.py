"""The clients that BI tools bundle read the marts and call the stored macros, read-only."""

import json
import sys

import sqlalchemy

from support import BIN, frame, rows, run

MACRO_CALLS = [
    "select predict_penguin_cluster(40, 15), predict_penguin_body_cluster(40, 15, 200, 4000)",
    "select genre, round(probability, 6) from predict_movie_genres('{plot}')",
    "select term, round(contribution, 6) from explain_movie_genre('{plot}', '{genre}')",
    "from similar_movies('{movie_id}')",
    "from lego_similar_sets('{set_id}')",
]

OLD_CLIENT = """
import json, sys, duckdb
assert duckdb.__version__.startswith("1.4."), duckdb.__version__
connection = duckdb.connect(sys.argv[1], read_only=True)
print(json.dumps([connection.execute(query).fetchall() for query in sys.argv[2:]], default=str))
"""


def queries(demo):
    marts = rows(
        demo, "select table_name from information_schema.tables where table_schema = 'main'"
    )
    assert len(marts) > 30
    given = "from movie_films join movie_genres using (movie_id), lego_set_topics limit 1"
    calls = [call.format(**frame(demo, given).iloc[0]) for call in MACRO_CALLS]
    assert all(rows(demo, call) for call in calls)
    return [f"select * from {name} order by all limit 20" for (name,) in marts] + calls


def test_duckdb_1_4(demo, tmp_path):
    run(
        BIN / "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
        "--target",
        tmp_path,
        "duckdb==1.4.*",
    )
    arguments = ["-c", OLD_CLIENT, demo / "sortyard.duckdb", *queries(demo)]
    found = json.loads(run(sys.executable, *arguments, env={"PYTHONPATH": tmp_path}))
    assert found == json.loads(
        json.dumps([rows(demo, query) for query in queries(demo)], default=str)
    )


def test_sqlalchemy_with_duckdb_engine(demo):
    expected = {query: rows(demo, query) for query in queries(demo)}
    engine = sqlalchemy.create_engine(
        f"duckdb:///{demo}/sortyard.duckdb", connect_args={"read_only": True}
    )
    with engine.connect() as connection:
        found = {query: list(map(tuple, connection.exec_driver_sql(query))) for query in expected}
        assert "lego_topics" in sqlalchemy.inspect(connection).get_table_names()
    engine.dispose()
    assert found == expected
