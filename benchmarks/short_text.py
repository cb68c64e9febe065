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
SEEDS = 3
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


def bertopic_runs(texts: list[str]) -> list[list[int]]:
    """Its defaults draw another seed each time. The texts are embedded once for all runs."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    embeddings, runs = SentenceTransformer("all-MiniLM-L6-v2").encode(texts), []
    for _ in range(SEEDS):
        model = BERTopic()
        runs.append(list(model.reduce_outliers(texts, model.fit_transform(texts, embeddings)[0])))
    return runs


def quality(data: Path) -> None:
    rows: list[list[object]] = []
    for corpus, file in CORPORA.items():
        table = pd.read_csv(data / "more" / file)
        k, runs = table.label.nunique(), {}
        for name, options in (
            ("True k", ["--k", k]),
            ("True k, MiniLM", ["--k", k, "--encoder", ENCODER]),
            ("`k: auto`", []),
        ):
            with TemporaryDirectory() as temporary:
                start(folder := Path(temporary), table.text, *options)
                runs[name] = [main_topics(folder)]
                for seed in range(1, SEEDS):
                    sortyard(folder, "refresh", "--refit", f"--vars={{a_topics: {{seed: {seed}}}}}")
                    runs[name].append(main_topics(folder))
        runs["BERTopic, outliers reduced"] = bertopic_runs(list(table.text))
        for name, found in runs.items():
            scores = (
                f"{np.mean([score(table.label, topics) for topics in found]):.3f}"
                for score in (normalized_mutual_info_score, adjusted_rand_score)
            )
            rows.append(
                [corpus, name, ", ".join(str(len(set(one) - {0})) for one in found), *scores]
            )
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
    from bertopic import BERTopic

    BERTopic().fit_transform(list(texts))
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
