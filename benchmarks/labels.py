"""The default classifier's speed against liblinear, and its scores on movies and Reuters.

python benchmarks/labels.py DATA_DIR [--only speed|quality]
"""

import argparse
import json
import multiprocessing
import resource
import sys
import tarfile
import time
import warnings
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from commands import print_table, sortyard
from resample import resample
from sortyard_models.labels import linear
from sortyard_models.resources import thread_count

SPEED_DOCUMENTS = 42_000
SPEED_REGULARIZATION = 3.0

Document = tuple[str, Sequence[str]]  # a text and its labels


@dataclass(frozen=True)
class Split:
    features: sparse.csr_array
    labels: sparse.csr_array  # a column for every label of the corpus, seen in training or not


def films(data: Path) -> list[Document]:
    """Plots and genres, in the plot file's order."""
    with tarfile.open(data / "movies" / "MovieSummaries.tar.gz") as archive:

        def rows(name: str) -> list[list[str]]:
            member = archive.extractfile(f"MovieSummaries/{name}")
            assert member is not None
            return [line.decode().split("\t") for line in member]

        genres = {row[0]: list(json.loads(row[8]).values()) for row in rows("movie.metadata.tsv")}
        plots = rows("plot_summaries.txt")
    return [(" ".join(plot), genres[key]) for key, *plot in plots if key in genres]


def published_movie_splits(data: Path) -> list[list[Document]]:
    rest, test = train_test_split(films(data), test_size=0.3, random_state=42)
    return [*train_test_split(rest, test_size=0.3, random_state=42), test]


def mod_apte_splits(data: Path) -> list[list[Document]]:
    """Reuters with the labels found on both sides; a fifth of its training part is devtest."""
    stories = pd.read_csv(data / "more" / "reuters21578.csv.gz", dtype=str, keep_default_na=False)
    stories = stories[(stories["has_topics"] == "YES") & (stories["topics"] != "")]
    sides = [stories[stories["lewissplit"] == side] for side in ("TRAIN", "TEST")]
    shared = set.intersection(*(set("|".join(side["topics"]).split("|")) for side in sides))
    splits: list[list[Document]] = [[], [], []]
    for story in pd.concat(sides).itertuples():
        if topics := sorted(shared.intersection(story.topics.split("|"))):
            in_devtest = zlib.crc32(story.newid.encode()) % 5 == 0
            split = 2 if story.lewissplit == "TEST" else int(in_devtest)
            splits[split].append((f"{story.title} {story.body}", topics))
    return splits


def vectorize(splits: Sequence[Sequence[Document]]) -> list[Split]:
    """TF-IDF of words, with vocabulary and idf from the first split."""
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=30_000, dtype=np.float32)
    vectorizer.fit(text for text, _ in splits[0])
    binarizer = MultiLabelBinarizer(sparse_output=True)
    binarizer.fit(labels for split in splits for _, labels in split)
    return [
        Split(
            sparse.csr_array(vectorizer.transform(text for text, _ in split)),
            sparse.csr_array(binarizer.transform(labels for _, labels in split)),
        )
        for split in splits
    ]


def fit_default(
    train: Split, devtest: Split, regularization: float | None = None
) -> linear.LinearFit:
    seen = np.flatnonzero(train.labels.sum(axis=0))
    return linear.fit(
        train.features,
        train.labels[:, seen],
        devtest.features,
        devtest.labels[:, seen],
        regularization=regularization,
        threads=thread_count(),
    )


def fit_fixed(train: Split, devtest: Split) -> None:
    fit_default(train, devtest, SPEED_REGULARIZATION)


def fit_liblinear_logistic(train: Split, devtest: Split) -> None:
    _fit_one_vs_rest(LogisticRegression(solver="liblinear", dual=True, alpha=0.05), train, devtest)


def fit_liblinear_svm(train: Split, devtest: Split) -> None:
    """The loss and the penalty that the default minimises."""
    _fit_one_vs_rest(LinearSVC(dual=True, C=0.5 / SPEED_REGULARIZATION), train, devtest)


def _fit_one_vs_rest(estimator: object, train: Split, devtest: Split) -> None:
    """One fit on all rows, with no calibration. Threads keep its memory in this process."""
    # liblinear works in float64, and would otherwise convert the features again for each label.
    features = sparse.vstack([train.features, devtest.features], format="csr", dtype=np.float64)
    labels = sparse.vstack([train.labels, devtest.labels], format="csr")
    with parallel_config(backend="threading"), warnings.catch_warnings(action="ignore"):
        OneVsRestClassifier(estimator, n_jobs=thread_count()).fit(features, labels)


def measure(
    contender: Callable[[Split, Split], object], train: Split, devtest: Split
) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and this process's peak megabytes, after a warm-up."""
    few_rows = Split(train.features[:20], train.labels[:20])
    contender(few_rows, few_rows)
    wall, cpu = time.perf_counter(), time.process_time()
    contender(train, devtest)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return wall, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def measure_apart(
    contender: Callable[[Split, Split], object], train: Split, devtest: Split
) -> tuple[float, float, float]:
    # A process that is forked or spawned from this one would inherit its peak memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(measure, contender, train, devtest).result()


def made_up_splits(data: Path) -> list[Split]:
    """Each from plots of its own: relatives in training would teach a fit to trust its memory."""
    splits = []
    for real, share in zip(
        train_test_split(films(data), test_size=0.3, random_state=0), (0.7, 0.3), strict=True
    ):
        texts, labels = zip(*real, strict=True)
        made = resample(texts, round(SPEED_DOCUMENTS * share), labels=labels)
        splits.append(list(zip(*made, strict=True)))
    return vectorize(splits)


def report_speed(data: Path) -> None:
    train, devtest = made_up_splits(data)
    contenders: dict[str, Callable[[Split, Split], object]] = {
        "Default, fixed regularization (fit, calibration and refit)": fit_fixed,
        "Default, with the search for regularization": fit_default,
        "One-vs-rest liblinear, logistic regression (dual, C = 20)": fit_liblinear_logistic,
        "One-vs-rest liblinear, SVM (dual, the default's penalty)": fit_liblinear_svm,
    }
    results = {name: measure_apart(fit, train, devtest) for name, fit in contenders.items()}
    fixed_seconds = next(iter(results.values()))[0]
    print(
        f"{SPEED_DOCUMENTS:,} documents, {train.features.shape[1]:,} terms, "
        f"{train.labels.shape[1]} labels, {thread_count()} threads\n"
    )
    print("| Classifier | Time (s) | CPU (s) | Ratio to the first | Peak memory (MB) |")
    print("|---|---|---|---|---|")
    for name, (wall, cpu, megabytes) in results.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / fixed_seconds:.1f} | {megabytes:.0f} |")
    print()


def report_quality(data: Path) -> None:
    """Through the command line, since the library alone has no word vectors or pairs."""
    rows: list[list[object]] = []
    for name, read in (("Movies", published_movie_splits), ("Reuters ModApte", mod_apte_splits)):
        splits = zip(("train", "devtest", "test"), read(data), strict=True)
        records = [(text, list(labels), split) for split, part in splits for text, labels in part]
        table = pd.DataFrame(records, columns=["text", "labels", "split"]).reset_index(names="id")
        with TemporaryDirectory() as temporary:
            table.to_parquet((folder := Path(temporary)) / "rows.parquet")
            sortyard(folder, "init", ".")
            sortyard(folder, "load", "rows.parquet")
            columns = [word for name in table for word in (f"--{name}", name)]
            sortyard(folder, "add", "labels", "a", "--from", "rows", *columns)
            sortyard(folder, "refresh")
            with duckdb.connect(folder / "sortyard.duckdb", read_only=True) as connection:
                query = "select metric, round(value, 4) from a_label_scores where split = 'test'"
                scores = dict(connection.sql(query).fetchall())
        rows.append([name, scores["micro_f1"], scores["macro_f1"]])
    print_table(["Corpus", "Test micro-F1", "Test macro-F1"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--only", choices=("speed", "quality"))
    arguments = parser.parse_args()
    if arguments.only != "quality":
        report_speed(arguments.data)
    if arguments.only != "speed":
        report_quality(arguments.data)


if __name__ == "__main__":
    main()
