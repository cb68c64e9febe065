"""One label for each Banking77 message, through the command line, on its published test split.

python benchmarks/routing.py DATA [accuracy] [encoder] [queue] [suspects]
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from commands import sortyard

ENCODER = "Xenova/all-MiniLM-L6-v2"
ACCURACY = "select value from a_label_scores where (split, metric) = ('test', 'accuracy')"


@contextmanager
def project(table: pd.DataFrame, *options: str) -> Iterator[Path]:
    with TemporaryDirectory() as name:
        table.to_csv((folder := Path(name)) / "rows.csv", index=False)
        sortyard(folder, "init", ".")
        sortyard(folder, "load", "rows.csv")
        columns = ["--id", "doc_id", "--text", "text", "--labels", "label", "--split", "split"]
        sortyard(folder, "add", "labels", "a", "--from", "rows", *columns, *options)
        sortyard(folder, "refresh")
        yield folder


def query(folder: Path, sql: str) -> list[Any]:
    with duckdb.connect(folder / "sortyard.duckdb", read_only=True) as connection:
        return [value for (value,) in connection.sql(sql).fetchall()]


def few(table: pd.DataFrame, count: int, seed: int) -> pd.Series:
    """Marks the test rows, and so many training rows of each label."""
    drawn = table[table.split == "train"].groupby("label").sample(count, random_state=seed)
    return (table.split == "test") | table.index.isin(drawn.index)


def accuracy(table: pd.DataFrame, *options: str) -> None:
    with project(table, *options) as folder:
        print(f"All examples {options}: {query(folder, ACCURACY)[0]:.4f}")
        promised = query(
            folder, "select accuracy from a_label_coverage where min_probability = 0.9"
        )
        found = query(
            folder,
            "select avg((top_label = label)::int) from a_label_assignments as a "
            "join raw.rows on doc_id = document_id "
            "where a.split = 'test' and top_probability >= 0.9",
        )
        print(f"At 0.9, {promised[0]:.4f} is promised, and test rows have {found[0]:.4f}.")
    for others in "unlabelled", "left out":
        scores = []
        for seed in range(3):
            drawn = table.assign(label=table.label.where(few(table, 10, seed)))
            with project(drawn.dropna() if others == "left out" else drawn, *options) as folder:
                scores += query(folder, ACCURACY)
        print(f"Ten a label, the others {others}: {np.mean(scores):.4f}", flush=True)


def encoder(table: pd.DataFrame) -> None:
    accuracy(table, "--encoder", ENCODER)


def queue(table: pd.DataFrame) -> None:
    for draw in range(3):
        ours, theirs = (_five_rounds(table, draw, is_random=way) for way in (False, True))
        print(f"Five rounds of 200: {ours:.4f} by the queue, {theirs:.4f} at random", flush=True)


def _five_rounds(table: pd.DataFrame, draw: int, *, is_random: bool) -> float:
    is_known = few(table, 3, draw)
    with project(table.assign(label=table.label.where(is_known))) as folder:
        for _ in range(5):
            chosen = query(folder, "select document_id from a_label_queue where queue_rank <= 200")
            if is_random:
                chosen = list(table.doc_id[~is_known].sample(200, random_state=draw))
            is_known |= table.doc_id.isin(chosen)
            table.assign(label=table.label.where(is_known)).to_csv(folder / "rows.csv", index=False)
            sortyard(folder, "refresh")
        return float(query(folder, ACCURACY)[0])


def suspects(table: pd.DataFrame) -> None:
    swapped = table[table.split == "train"].sample(frac=0.05, random_state=0)
    random, labels = np.random.default_rng(0), set(table.label)
    wrong = swapped.label.map(lambda label: random.choice(sorted(labels - {label})))
    with project(table.assign(label=wrong.combine_first(table.label))) as folder:
        first = "select document_id from a_label_queue where reason = 'suspect' "
        first += "order by queue_rank limit 100"
        print(f"Swapped, of 100 suspects: {swapped.doc_id.isin(query(folder, first)).sum()}")


if __name__ == "__main__":
    messages = pd.read_csv(Path(sys.argv[1]) / "more" / "banking77.csv.gz")
    for part in accuracy, encoder, queue, suspects:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(messages)
