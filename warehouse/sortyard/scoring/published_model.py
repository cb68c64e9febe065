"""A published model, taken out of its warehouse to score batches of rows anywhere."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from sortyard.scoring.connections import attached, in_memory
from sortyard.store.catalog import Catalog
from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.topics import read_merges
from sortyard_models.embeddings.encoder import Encoder
from sortyard_models.embeddings.static import Vectors
from sortyard_models.errors import ModelError
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.stored import StoredFit


@dataclass(frozen=True)
class _Unstored:
    """Embeds all the given rows, and keeps nothing."""

    encoder: Encoder
    read_texts: Callable[[], pa.Array]

    def embed(self, keys: pa.Array) -> Vectors:
        return self.encoder.embed(self.read_texts().to_pylist())


@dataclass(frozen=True)
class PublishedModel:
    """The fit's row, and the SQL that the package's macros made for it. It can be pickled."""

    name: str
    fit: StoredFit
    queries: dict[str, str]
    topics: pa.Table | None
    merges: dict[int, int | None]

    @staticmethod
    def read(warehouse: Path | str, name: str, schema: str = "main") -> PublishedModel:
        with attached(Path(warehouse)) as connection:
            catalog = Catalog(connection, schema)
            stored = catalog.recorded("scoring_queries")
            steps = [row for row in stored if row["model_name"] == name]
            fit = (
                relations.read_fit(connection.sql(f"from {steps[0]['fit_table']}"))
                if steps
                else None
            )
            if fit is None:
                known = ", ".join(sorted({row["model_name"] for row in stored})) or "none"
                raise ModelError(
                    f"{warehouse} has no model {name!r} that scores elsewhere. It has: {known}."
                )
            topics, merges = None, {}
            if catalog.models[name]["kind"] == "topics":
                query = f"select topic_id, topic_name from {catalog.table(name)}"
                topics = connection.sql(query).to_arrow_table()
                if table := catalog.table(f"{catalog.models[name]['name']}_topic_merges"):
                    merges = read_merges(connection.sql(f"from {table}"))
        queries = {row["step"]: row["query"] for row in steps}
        return PublishedModel(name, fit, queries, topics, merges)

    @property
    def key(self) -> str:
        return "document_id" if "counts" in self.queries else "row_id"

    @property
    def takes_baskets(self) -> bool:
        return self.fit.settings.get("input") == "baskets"

    def score(
        self, rows: pa.Table | pd.DataFrame, output: str = "assignments", *, threads: int = 1
    ) -> pa.Table | pd.DataFrame:
        """`rows` has the columns of the model's input, and all the rows of each of its keys.

        A pandas frame gives a frame, and an Arrow table a table. Match their rows by the key.
        """
        if not isinstance(rows, pa.Table | pa.RecordBatch | pd.DataFrame):
            raise ModelError(
                f"The rows must be a pandas frame or an Arrow table, not {type(rows)}."
            )
        outputs = [step for step in self.queries if step not in ("counts", "texts")]
        if output not in outputs:
            raise ModelError(f"{self.name} has no output {output!r}. It has: {', '.join(outputs)}.")
        is_frame = isinstance(rows, pd.DataFrame)
        with in_memory(threads) as connection:
            table = self._from_frame(connection, rows) if is_frame else rows
            if "predictions" in self.queries and "labels" not in table.column_names:
                table = table.append_column("labels", pa.nulls(len(table), pa.list_(pa.string())))
            connection.register("given", table)
            given = connection.sql("from given")
            for column in self._needed_columns():
                relations.find_column(given, column)
            keys = relations.read_rows(
                given.project(self.key), self.key, may_repeat=self.takes_baskets
            ).keys
            if "counts" in self.queries:
                counts = connection.sql(self.queries["counts"])
                connection.register("scored", self._run_kernels(connection, keys, counts))
                connection.register("fit", self.fit.row)
            if self.topics is not None:
                connection.register("topics", self.topics)
            scored = connection.sql(self.queries[output])
            return scored.df() if is_frame else scored.to_arrow_table()

    def _from_frame(self, connection: duckdb.DuckDBPyConnection, frame: pd.DataFrame) -> pa.Table:
        """Through DuckDB, since Arrow refuses a frame if any column mixes types."""
        if frame.index.name == self.key and self.key not in frame.columns:
            frame = frame.reset_index()
        if "labels" in frame.columns and frame["labels"].isna().all():
            frame = frame.drop(columns="labels")  # Nothing shows that it is a column of lists.
        return connection.from_df(frame).to_arrow_table()

    def _needed_columns(self) -> list[str]:
        contents = ["term", "term_count"] if self.takes_baskets else ["text"]
        return [self.key, *self.fit.settings.get("features", contents)]

    def _run_kernels(
        self, connection: duckdb.DuckDBPyConnection, keys: pa.Array, counts: duckdb.DuckDBPyRelation
    ) -> pa.Table:
        corpus = relations.read_corpus(keys, counts)
        if self.topics is not None:
            from sortyard_models.topics.scoring import mixtures

            return mixtures(corpus, self.fit, self.merges)
        from sortyard_models.labels.engine import Documents
        from sortyard_models.labels.scoring import predictions

        def read_texts() -> pa.Array:
            texts = connection.sql(self.queries["texts"]).order(self.key).to_arrow_table()
            return texts["text"].combine_chunks().fill_null("")

        encoder = LabelSettings.from_fit(self.fit.settings).sentence_encoder
        embedder = _Unstored(encoder, read_texts) if encoder else None
        return predictions(Documents(corpus, read_texts, embedder), self.fit)
