"""Scores Sortyard's and the peer script's models on real rows that neither has seen."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from sortyard import PublishedModel
from sortyard_models.dbt_bridge import relations
from sortyard_models.resources import thread_count
from sortyard_models.topics import lda
from sortyard_models.topics.lda import fitting
from sortyard_models.topics.lda_engine import stored_model


def plots(data: Path) -> pa.Table:
    return pa.Table.from_pandas(pd.read_parquet(data / "held_out_plots.parquet"))


def micro_f1(data: Path, predicted: pd.DataFrame) -> float:
    actual = plots(data).to_pandas().explode("labels").dropna().rename(columns={"labels": "label"})
    hits = actual.merge(predicted, on=["document_id", "label"])
    return 2 * len(hits) / (len(actual) + len(predicted))


def perplexities(data: Path, warehouse: Path, peer: Path, name: str) -> tuple[float, float]:
    """Ours and the peer's, over the terms that both have."""
    fit = PublishedModel.read(warehouse, f"{name}_topics").fit
    ours = stored_model(fit)
    with duckdb.connect(peer, read_only=True) as connection:
        theirs = connection.sql(f"from {name}_topic_terms").df()
        prior = connection.sql(f"from {name}_priors").df()["prior"].to_numpy(np.float64)
    tables = [
        pd.DataFrame(ours.topic_terms, columns=fit.value("terms")),
        theirs.pivot(index="topic_id", columns="term", values="probability"),
    ]
    terms = sorted(set(tables[0]) & set(tables[1]))
    counts = _counts(data, name, terms)
    own, other = (
        lda.perplexity(
            counts,
            replace(
                ours,
                term_counts=table[terms].to_numpy(np.float32),
                document_prior=alpha,
                term_prior=1e-12,
            ),
            threads=thread_count(),
        )
        for table, alpha in zip(tables, (ours.document_prior, prior), strict=True)
    )
    return own, other


def with_and_without_sampling(data: Path, warehouse: Path, name: str) -> tuple[float, float]:
    """The stored fit's perplexity, and that of a fit that runs every sweep on every document."""
    fit = PublishedModel.read(warehouse, f"{name}_topics").fit
    with duckdb.connect(warehouse, read_only=True) as connection:
        table = connection.table(f"main_intermediate.{name}_topic_counts")
        matrix = relations.read_corpus(relations.read_keys(table), table).matrix(fit.array("terms"))
    with patch.object(fitting, "SAMPLE_PAIRS", matrix.counts.nnz + 1):
        unbounded = lda.fit(matrix.counts, len(fit.array("ids")), threads=thread_count())
    counts = _counts(data, name, fit.value("terms"))
    stored, whole = (
        lda.perplexity(counts, model, threads=thread_count())
        for model in (stored_model(fit), unbounded)
    )
    return stored, whole


def _counts(data: Path, name: str, terms: list[str]) -> sparse.csr_array:
    if name == "movie":
        return sparse.csr_array(
            CountVectorizer(vocabulary=terms).transform(plots(data)["text"].to_pylist())
        )
    pieces = pd.read_parquet(data / "held_out_sets.parquet").astype({"color_id": str})
    table = pieces.pivot_table("quantity", "set_num", "color_id", "sum", fill_value=0)
    return sparse.csr_array(table.reindex(columns=terms, fill_value=0).to_numpy())
