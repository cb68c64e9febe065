"""Topics of short messages through the command line, against BERTopic.

python benchmarks/short_text.py DATA [quality] [speed] [million]
"""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import corpora
from commands import Cost, print_table, sortyard

ENCODER = "Xenova/all-MiniLM-L6-v2"
CORPORA = {"Banking77": "banking77.csv.gz", "Stack Overflow": "stackoverflow_titles.csv.gz"}


def start(folder: Path, texts: pd.Series, *options: object) -> Cost:
    pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv(folder / "rows.csv", index=False)
    sortyard(folder, "init", ".")
    sortyard(folder, "load", "rows.csv")
    sortyard(
        folder, "add", "topics", "a", "--from", "rows", "--id", "id", "--text", "text", *options
    )
    return sortyard(folder, "refresh")


def main_topics(folder: Path) -> list[int]:
    with duckdb.connect(folder / "sortyard.duckdb", read_only=True) as connection:
        query = "select coalesce(topic_id, 0) from a_topic_assignments order by document_id"
        return [topic for (topic,) in connection.sql(query).fetchall()]


def bertopic(texts: list[str], *, reduces_outliers: bool) -> list[int]:
    from bertopic import BERTopic

    model = BERTopic()
    topics, _ = model.fit_transform(texts)
    return list(model.reduce_outliers(texts, topics) if reduces_outliers else topics)


def quality(data: Path) -> None:
    rows: list[list[object]] = []
    for corpus, file in CORPORA.items():
        table = pd.read_csv(data / "more" / file)
        k, runs = table.label.nunique(), {}
        for name, options, seeds in (
            ("True k", ["--k", k], 3),
            ("True k, MiniLM", ["--k", k, "--encoder", ENCODER], 3),
            ("`k: auto`", [], 1),
        ):
            with TemporaryDirectory() as temporary:
                start(folder := Path(temporary), table.text, *options)
                runs[name] = [main_topics(folder)]
                for seed in range(1, seeds):
                    sortyard(folder, "refresh", "--vars", f"{{a_topics: {{seed: {seed}}}}}")
                    runs[name].append(main_topics(folder))
        runs["BERTopic, outliers reduced"] = [bertopic(list(table.text), reduces_outliers=True)]
        for name, found in runs.items():
            scores = (
                f"{np.mean([score(table.label, topics) for topics in found]):.3f}"
                for score in (normalized_mutual_info_score, adjusted_rand_score)
            )
            rows.append([corpus, name, len(set(found[0]) - {0}), *scores])
    print_table(["Corpus", "Model", "Topics", "NMI", "Adjusted Rand"], rows)


def short_texts(data: Path) -> pd.Series:
    """100,000 different real ones: messages, titles, headlines and sentences of film plots."""
    texts = [text for file in CORPORA.values() for text in pd.read_csv(data / "more" / file).text]
    texts += list(pd.read_csv(data / "more" / "reuters21578.csv.gz").title.dropna())
    sentences = (
        s for plot in corpora.plot_texts(data) for s in re.split(r"(?<=\.) ", plot.strip())
    )
    texts += [sentence for sentence in sentences if 20 < len(sentence) < 160]
    return pd.Series(list(dict.fromkeys(texts))[:100_000])


def speed(data: Path) -> None:
    texts = short_texts(data)
    with TemporaryDirectory() as folder:
        ours = start(Path(folder), texts)
    print(f"{len(texts):,} texts: {ours.seconds:.1f} s, {ours.megabytes:.0f} MB.", flush=True)
    started = time.perf_counter()
    bertopic(list(texts), reduces_outliers=False)
    theirs = time.perf_counter() - started
    print(f"BERTopic: {theirs:.0f} s, or {theirs / ours.seconds:.1f} times as long.")


def million(data: Path) -> None:
    """Made up: each of the real texts ten times, with a word of another."""
    texts = pd.concat([short_texts(data)] * 10, ignore_index=True)
    words = texts.str.split().str[-1].sample(frac=1, random_state=0, ignore_index=True)
    with TemporaryDirectory() as folder:
        cost = start(Path(folder), texts + " " + words)
    print(f"{len(texts):,} made-up texts: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB.")


if __name__ == "__main__":
    for part in quality, speed, million:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]).resolve())
