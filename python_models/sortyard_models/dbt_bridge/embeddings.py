"""Embeds each text once, and keeps the vectors in the warehouse for every model to read."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Session

from sortyard_models.dbt_bridge.texts import Texts
from sortyard_models.embeddings.encoder import USUAL_LENGTH, Encoder
from sortyard_models.embeddings.static import Vectors
from sortyard_models.rows import positions

# A row belongs to the model that first needed it, and goes when that model's text does.
TABLE = "sortyard_meta.embeddings"
_CHUNK_ROWS = 50_000
_TEXT = "coalesce(text::varchar, '')"


@dataclass(frozen=True)
class StoredEmbeddings:
    texts: Texts
    encoder: Encoder
    owner: str

    def embed(self, keys: pa.Array) -> Vectors:
        chunks = range(0, len(keys), _CHUNK_ROWS)
        return np.vstack([self._embed(keys[start : start + _CHUNK_ROWS]) for start in chunks])

    def _embed(self, keys: pa.Array) -> Vectors:
        session = self.texts.session
        rows = (
            self.texts.documents.join(
                session.from_arrow(pa.table({"document_id": keys})), "document_id", how="semi"
            )
            .project(f"document_id, {self.text_hash} as text_hash, {_TEXT} as text")
            .to_arrow_table()
        )
        rows = rows.take(positions(keys, rows["document_id"].combine_chunks()))
        hashes = rows["text_hash"].combine_chunks()
        stored = f"select text_hash, embedding from {TABLE} semi join given using (text_hash)"
        found = _run(session, self.owner, stored, text_hash=hashes)
        missing = hashes.filter(positions(hashes, found["text_hash"].combine_chunks()) < 0).unique()
        if len(missing):
            texts = rows["text"].take(positions(missing, hashes)).to_pylist()
            vectors = self.encoder.embed(self.texts.cleaned(texts))
            lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            insert = f"insert into {TABLE} select owner, text_hash, embedding from given, own"
            _run(session, self.owner, insert, text_hash=missing, embedding=lists)
            found = _run(session, self.owner, stored, text_hash=hashes)
        values = np.asarray(found["embedding"].combine_chunks().flatten()).reshape(len(found), -1)
        return values[positions(hashes, found["text_hash"].combine_chunks())]

    @property
    def text_hash(self) -> str:
        """An expression that covers all that decides an embedding."""
        reading = [self.texts.wording.get(part) for part in ("clean", "passages")]
        length = self.encoder.max_length or USUAL_LENGTH
        recipe = json.dumps([self.encoder.digest, length, reading])
        return f"md5('{hashlib.sha256(recipe.encode()).hexdigest()}' || {_TEXT})"


def stored_embeddings(texts: Texts, encoder: Encoder | None, node: Any) -> StoredEmbeddings | None:
    return StoredEmbeddings(texts, encoder, _owner(node)) if encoder else None


def forget_unused(texts: Texts, encoder: Encoder | None, node: Any) -> None:
    """Those of deleted texts, and those of an encoder that the model no longer has."""
    exists = """
        select 1 from duckdb_tables()
        where schema_name || '.' || table_name = ? and database_name = current_database()
    """
    if texts.session.execute(exists, [TABLE]).fetchall():
        used = pa.array([], pa.string())
        if embeddings := stored_embeddings(texts, encoder, node):
            used = texts.documents.project(embeddings.text_hash).to_arrow_table().column(0)
        # `dbt run --empty` shows no rows, and must not cost the embeddings.
        if len(used) or not embeddings:
            unused = "classifier = (from own) and text_hash not in (from given)"
            _run(texts.session, _owner(node), f"delete from {TABLE} where {unused}", text_hash=used)


def _owner(node: Any) -> str:
    """The nodes `ticket_label_fit` and `ticket_label_probabilities` belong to `ticket_label`."""
    return str(node.identifier.rsplit("_", 1)[0]) if node else ""


def _run(session: Session, owner: str, query: str, **columns: Any) -> Any:
    """Outside dbt's transactions, in which two models would clash as they made the table."""
    with session.cursor() as cursor:
        cursor.execute(
            f"create schema if not exists sortyard_meta; create table if not exists {TABLE} "
            "(classifier varchar, text_hash varchar, embedding float[])"
        )
        cursor.register("given", pa.table(columns))
        cursor.register("own", pa.table({"owner": [owner]}))
        result = cursor.sql(query)
        return None if result is None else result.to_arrow_table()
