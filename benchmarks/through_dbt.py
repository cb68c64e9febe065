"""Times TF-IDF and k-means as dbt runs them, beside their peers.

python benchmarks/through_dbt.py DATA_DIR [--only tf_idf|terms|kmeans]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler

import corpora
import lda
from commands import BIN, print_table, run, sortyard
from resample import resample
from sortyard_models.clusters.kmeans import SEARCH_ROWS

Row = list[object]


def dbt_run(folder: Path, *selection: str) -> tuple[float, float]:
    """The seconds from the first model's start to the last one's end, and those around them."""
    places = {
        "SORTYARD_DB": folder / "sortyard.duckdb",
        "DBT_TARGET_PATH": folder / "target",
        "DBT_LOG_PATH": folder / "logs",
    }
    run(BIN / "dbt", "parse", cwd=folder, env=places)
    whole = run(BIN / "dbt", "run", "--full-refresh", *selection, cwd=folder, env=places).seconds
    results = json.loads((folder / "target" / "run_results.json").read_bytes())["results"]
    moments = [
        datetime.fromisoformat(phase[end])
        for result in results
        if result["unique_id"].startswith("model.")
        for phase in result["timing"]
        for end in ("started_at", "completed_at")
    ]
    nodes = (max(moments) - min(moments)).total_seconds()
    return nodes, whole - nodes


def start_project(folder: Path, table: pd.DataFrame) -> None:
    sortyard(folder, "init", ".")
    table.to_parquet(folder / "given.parquet")
    sortyard(folder, "load", "given.parquet")


def tf_idf(data: Path, folder: Path) -> Iterator[Row]:
    texts, _ = resample(corpora.plot_texts(data), 42_000)
    start_project(folder, pd.DataFrame({"document_id": range(len(texts)), "text": texts}))
    counts = "{{ sortyard.document_terms('raw.given') }}"
    models = {
        "counts": counts,
        "weights": "{{ sortyard.tf_idf(ref('counts'), 'sklearn') }}",
        "together": f"with t as ({counts}) from ({{{{ sortyard.tf_idf('t', 'sklearn') }}}})",
    }
    for name, model in models.items():
        (folder / "models" / f"{name}.sql").write_text("{{ config(materialized='table') }}" + model)
    jobs = {
        "TF-IDF of 42,000 plots, as one table": "together",
        "The same, with a table of counts too": "+weights",
    }
    for job, selection in jobs.items():
        # These take seconds, so they alternate with the peer, and the median of three counts.
        rounds = [
            (
                *dbt_run(folder, "-s", selection),
                lda.timed(lambda: TfidfVectorizer().fit_transform(texts)),
            )
            for _ in range(3)
        ]
        nodes, start_up, peer = np.median(rounds, axis=0).tolist()
        yield [job, nodes, start_up, "`TfidfVectorizer` alone", peer]


def terms(data: Path, folder: Path) -> Iterator[Row]:
    texts = list(corpora.plot_texts(data)) * 6
    start_project(folder, pd.DataFrame({"document_id": range(len(texts)), "text": texts}))
    sortyard(
        folder, "add", "topics", "plot", "--from", "given", "--id", "document_id", "--text", "text"
    )
    plain = (
        "{{ config(materialized='table') }} {{ sortyard.document_terms(ref('plot_topic_input')) }}"
    )
    (folder / "models" / "plain.sql").write_text(f"-- {{{{ ref('imports') }}}}\n{plain}")
    # Any model's first Python node waits for the library's imports, so both sides do here.
    imports = (
        "import sortyard_models.dbt_bridge\ndef model(dbt, session): return session.sql('select 1')"
    )
    (folder / "models" / "imports.py").write_text(imports)
    rounds = [
        (*dbt_run(folder, "-s", "+plot_topic_counts"), dbt_run(folder, "-s", "+plain")[0])
        for _ in range(3)
    ]
    nodes, start_up, peer = np.median(rounds, axis=0).tolist()
    yield [
        "The plots six times, cleaned and counted",
        nodes,
        start_up,
        "`document_terms`, uncleaned",
        peer,
    ]


def kmeans(data: Path, folder: Path) -> Iterator[Row]:
    points, _ = make_blobs(1_000_000, 10, centers=20, cluster_std=3, random_state=0)
    features = [f"x{number}" for number in range(10)]
    start_project(folder, pd.DataFrame(points, columns=features).reset_index(names="id"))
    options = ["--from", "given", "--id", "id", "--features", ",".join(features), "--k", "20"]
    sortyard(folder, "add", "clusters", "point", *options)
    ours = dbt_run(folder, "--select", "+point_cluster_assignments")

    started = time.perf_counter()
    with duckdb.connect(folder / "sortyard.duckdb") as connection:
        table = connection.table("raw.given").df()
        scaled = StandardScaler().fit_transform(table[features])
        # As Sortyard does: the restarts on a sample, and then the best of them on all rows.
        sample = scaled[np.random.default_rng(0).choice(len(scaled), SEARCH_ROWS, replace=False)]
        start = KMeans(20, n_init=20, random_state=0).fit(sample).cluster_centers_
        model = KMeans(20, init=start, n_init=1)
        distances = model.fit_transform(scaled)
        result = table[["id"]].assign(cluster_id=model.labels_, distance=np.min(distances, axis=1))
        connection.from_df(result).create("peer_assignments")
        peer = time.perf_counter() - started
        [(sse,)] = connection.sql(
            "select sum(distance ** 2) from point_cluster_assignments"
        ).fetchall()
    name = (
        f"k-means of 1,000,000 rows, fit and scored (SSE {sse / model.inertia_:.4f} of the peer's)"
    )
    yield [name, *ours, "a script with scikit-learn", peer]


def main() -> None:
    cases: dict[str, Callable[[Path, Path], Iterator[Row]]] = {
        "tf_idf": tf_idf,
        "terms": terms,
        "kmeans": kmeans,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--only", choices=cases)
    options = parser.parse_args()
    rows: list[Row] = []
    for name in [options.only] if options.only else cases:
        with tempfile.TemporaryDirectory() as folder:
            rows += cases[name](options.data, Path(folder))
    rows = [[f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    print_table(["Job", "dbt's nodes (s)", "dbt's start-up (s)", "Peer", "Peer (s)"], rows)


if __name__ == "__main__":
    main()
