"""Spark, in local mode, gives the warehouse's own rows."""

import sys

import pandas as pd
import pytest

from sortyard_models.errors import ModelError
from support import connect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "150",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


def given(spark, demo, table):
    with connect(demo) as connection:
        rows = connection.sql(f"from main_intermediate.{table}").to_arrow_table()
    if "term_count" in rows.column_names:
        rows = rows.set_column(2, "term_count", rows["term_count"].cast("int64"))
    return spark.createDataFrame(rows).repartition(3)


@pytest.mark.parametrize(
    ("source", "model", "output", "table"),
    [
        ("movie_topic_input", "movie_topics", "assignments", "movie_topic_assignments"),
        ("lego_topic_input", "lego_topics", "document_topics", "lego_set_topics"),
        (
            "penguin_cluster_input",
            "penguin_body_clusters",
            "assignments",
            "penguin_body_cluster_assignments",
        ),
        ("movie_label_input", "movie_labels", "predictions", "movie_label_predictions"),
        ("movie_label_input", "movie_labels", "assignments", "movie_label_assignments"),
    ],
)
def test_sparks_rows_equal_the_warehouses(spark, demo, source, model, output, table):
    from sortyard.spark import score

    scored = score(given(spark, demo, source), demo / "sortyard.duckdb", model, output)
    assert scored.rdd.getNumPartitions() == 3
    with connect(demo) as connection:
        expected = connection.sql(f"from {table}").to_arrow_table()
    assert scored.columns[1:] == expected.column_names[1:]
    found = scored.toArrow().rename_columns(expected.column_names).cast(expected.schema)
    order = [(name, "ascending") for name in expected.column_names[:2]]
    pd.testing.assert_frame_equal(
        found.sort_by(order).to_pandas(), expected.sort_by(order).to_pandas(), rtol=1e-9
    )


def test_mistakes_are_named_before_a_job_starts(spark, demo):
    from sortyard.spark import score

    plots, warehouse = given(spark, demo, "movie_topic_input"), demo / "sortyard.duckdb"
    with pytest.raises(ModelError, match=r"no model 'movies'.*movie_topics"):
        score(plots, warehouse, "movies")
    with pytest.raises(ModelError, match="no column `text`"):
        score(plots.drop("text"), warehouse, "movie_topics")
