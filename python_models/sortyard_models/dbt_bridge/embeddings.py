"""Keeps the embeddings of a frozen encoder in the warehouse, apart for each classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session

from sortyard_models.labels.engine import Embedding

TABLE = "sortyard_meta.embeddings"


@dataclass(frozen=True)
class EmbeddingTable:
    session: Session
    classifier: str

    def read(self, text_hashes: Sequence[str]) -> dict[str, Embedding]:
        if not self._exists():
            return {}
        found = self._run(
            f"select text_hash, embedding from {TABLE} "
            "where classifier = $classifier and text_hash in (from given)",
            text_hashes,
        )
        vectors = found["embedding"].to_numpy(zero_copy_only=False)
        return dict(zip(found["text_hash"].to_pylist(), vectors, strict=True))

    def add(self, embeddings: Mapping[str, Embedding]) -> None:
        self._run(
            f"create table if not exists {TABLE} "
            "(classifier varchar, text_hash varchar, embedding float[]); "
            f"insert into {TABLE} select $classifier, text_hash, embedding from given",
            list(embeddings),
            embedding=pa.array(embeddings.values(), pa.list_(pa.float32())),
        )

    def keep_only(self, text_hashes: Sequence[str]) -> None:
        if self._exists():
            self._run(
                f"delete from {TABLE} "
                "where classifier = $classifier and text_hash not in (from given)",
                text_hashes,
            )

    def _exists(self) -> bool:
        with self.session.cursor() as cursor:
            query = (
                "select 1 from duckdb_tables() "
                "where database_name = current_database() and schema_name || '.' || table_name = ?"
            )
            return bool(cursor.execute(query, [TABLE]).fetchall())

    def _run(self, query: str, text_hashes: Sequence[str], **columns: Any) -> Any:
        """Outside dbt's transactions, in which two models would clash as they made the table."""
        with self.session.cursor() as cursor:
            hashes = pa.array(text_hashes, pa.string())
            cursor.register("given", pa.table({"text_hash": hashes, **columns}))
            result = cursor.sql(query, params={"classifier": self.classifier})
            return None if result is None else result.to_arrow_table()
