"""Scores a Spark DataFrame with a published model. Spark schedules; each task runs DuckDB."""

import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sortyard.scoring.published_model import PublishedModel

try:
    from pyspark import TaskContext
    from pyspark.sql import DataFrame, functions
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
except ImportError as error:
    raise ImportError(
        'Spark is an extra: `pip install ".[spark]"` in a clone of Sortyard.'
    ) from error


def score(
    frame: DataFrame,
    warehouse: Path | str,
    model: str,
    output: str = "assignments",
    *,
    schema: str = "main",
) -> DataFrame:
    """The rows that the warehouse would hold for `frame`, which has the model's input columns.

    `output` is `assignments`, or `document_topics` for topics, or `predictions` for labels.
    """
    published = PublishedModel.read(warehouse, model, schema)
    # Scoring no rows finds the result's types, and any missing column, before a job starts.
    result = published.score(to_arrow_schema(frame.schema).empty_table(), output).schema
    if published.takes_baskets:
        # Spark cuts batches anywhere, so each basket travels as one row.
        items = functions.collect_list(functions.struct("term", "term_count")).alias("items")
        frame = frame.groupBy("document_id").agg(items)

    def score_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        threads = int(task.cpus()) if task else 1
        os.environ["SORTYARD_THREADS"] = str(threads)
        for batch in batches:
            rows = _unpacked(batch) if published.takes_baskets else pa.table(batch)
            yield from published.score(rows, output, threads=threads).to_batches()

    return frame.mapInArrow(score_partition, from_arrow_schema(result))


def _unpacked(baskets: pa.RecordBatch) -> pa.Table:
    keys = baskets["document_id"].take(pc.list_parent_indices(baskets["items"]))
    return pa.Table.from_struct_array(baskets["items"].flatten()).append_column("document_id", keys)
