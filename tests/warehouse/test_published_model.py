"""`PublishedModel` inside a user's own program."""

import shutil
import sys

import pandas as pd
import pyarrow as pa
import pytest

from sortyard import PublishedModel, published_model
from sortyard.store import database
from sortyard_models.errors import ModelError
from support import connect, frame, run

POINTS = pd.DataFrame({"row_id": [1, 2, 3], "x": [0.1, 9.9, None], "y": [0.0, 0.2, 1.0]})


@pytest.fixture(scope="module")
def points(small_project):
    return PublishedModel.read(small_project / "sortyard.duckdb", "point_clusters")


def test_it_is_imported_from_the_package_only_when_asked_for():
    assert PublishedModel is published_model.PublishedModel
    program = "import sys, sortyard; print({'duckdb', 'pandas'} & {*sys.modules})"
    assert run(sys.executable, "-c", program) == "set()\n"


@pytest.mark.parametrize(
    ("source", "model", "output", "table"),
    [
        ("movie_topic_input", "movie_topics", "assignments", "movie_topic_assignments"),
        ("lego_topic_input", "lego_topics", "document_topics", "lego_set_topics"),
        ("movie_label_input", "movie_labels", "predictions", "movie_label_predictions"),
        (
            "penguin_cluster_input",
            "penguin_body_clusters",
            "assignments",
            "penguin_body_cluster_assignments",
        ),
    ],
)
def test_a_frame_gives_the_warehouses_rows_as_a_frame(demo, source, model, output, table):
    published = PublishedModel.read(demo / "sortyard.duckdb", model)
    scored = published.score(frame(demo, f"from main_intermediate.{source}"), output)
    expected = frame(demo, f"from {table}").set_axis(scored.columns, axis=1)
    order = list(scored.columns[:2])
    pd.testing.assert_frame_equal(
        scored.sort_values(order, ignore_index=True),
        expected.sort_values(order, ignore_index=True),
        rtol=1e-9,
    )


def test_frames_as_they_come_score_like_tables(points):
    expected = points.score(pa.table(POINTS))
    assert isinstance(expected, pa.Table)
    assert expected["cluster_id"].null_count == 1
    for given in POINTS.set_index("row_id"), POINTS.assign(note=["a", 1, None]), POINTS[::-1]:
        scored = pa.Table.from_pandas(points.score(given))
        assert scored.to_pylist() == expected.to_pylist()


@pytest.mark.parametrize("model", ["movie_topics", "movie_labels"])
def test_frames_whose_columns_show_no_type(demo, model):
    published = PublishedModel.read(demo / "sortyard.duckdb", model)
    nothing = pd.DataFrame({"document_id": ["a"], "text": [None], "labels": [None]})
    assert published.score(nothing).status.tolist() == ["empty"]
    assert published.score(nothing[:0]).empty


def test_other_rows_are_refused(points):
    with pytest.raises(ModelError, match="pandas frame or an Arrow table, not <class 'list'>"):
        points.score([{"row_id": 1}])
    with pytest.raises(ModelError, match="no column `y`"):
        points.score(POINTS.drop(columns="y"))


def test_it_reads_the_newest_version_beside_an_open_connection(project):
    warehouse, copy = project / "sortyard.duckdb", project / "copy.duckdb"
    shutil.copyfile(warehouse, copy)
    with connect(copy, read_only=False) as connection:
        connection.execute("update sortyard_meta.scoring_queries set query = 'select 7 as seven'")
    with connect(project) as reader:
        before = PublishedModel.read(warehouse, "point_clusters")
        copy.replace(warehouse)
        after = PublishedModel.read(warehouse, "point_clusters")
        assert reader.execute("select count(*) from raw.points").fetchall() == [(180,)]
    assert len(before.score(POINTS)) == 3
    assert after.score(POINTS).seven.tolist() == [7]


def test_a_file_that_cannot_be_read_is_named(project):
    with pytest.raises(ModelError, match=r"no warehouse at .*absent"):
        PublishedModel.read(project / "absent", "point_clusters")
    with pytest.raises(ModelError, match=r"Cannot open .*sortyard\.yml"):
        PublishedModel.read(project / "sortyard.yml", "point_clusters")
    with connect(project, read_only=False) as connection:
        database.remember(connection, "format_version", database.FORMAT_VERSION + 1)
    with pytest.raises(ModelError, match="Upgrade Sortyard"):
        PublishedModel.read(project / "sortyard.duckdb", "point_clusters")


@pytest.mark.parametrize(
    ("limit", "message"),
    [("100KB", "needs more than 100KB of memory"), ("plenty", "a size such as 2GB, not 'plenty'")],
)
def test_scoring_keeps_to_the_memory_limit(points, monkeypatch, limit, message):
    monkeypatch.setenv("SORTYARD_MEMORY", limit)
    with pytest.raises(ModelError, match=message):
        points.score(POINTS)
