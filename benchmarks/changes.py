"""What a refresh costs after a change, and how the file grows, through the command line.

python benchmarks/changes.py DATA [time] [size]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import corpora
from commands import Cost, print_table, sortyard
from resample import resample

DOCUMENTS, NEW_SHARE, REFRESHES = 300_000, 0.01, 50
OPTIONS = {"topics": ["--date", "sent"], "labels": ["--labels", "label"]}


def start(folder: Path, table: pd.DataFrame, *kinds: str) -> Cost:
    table.to_csv(folder / "rows.csv", index=False)
    sortyard(folder, "init", ".")
    sortyard(folder, "load", "rows.csv")
    for kind in kinds:
        columns = ["--from", "rows", "--id", "id", "--text", "text", *OPTIONS[kind]]
        sortyard(folder, "add", kind, "a", *columns)
    return sortyard(folder, "refresh")


def made_up(real: pd.DataFrame, count: int) -> pd.DataFrame:
    """In a random order, so that the latest rows are like the others."""
    texts, labels = resample(list(real.text), count, labels=[[label] for label in real.label])
    table = pd.DataFrame({"text": texts, "label": [label for (label,) in labels]})
    table = table.sample(frac=1, random_state=0, ignore_index=True).reset_index(names="id")
    return table.assign(sent=pd.Timestamp("2025-01-01") + pd.to_timedelta(table.id * 100, "s"))


def messages(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "more" / "banking77.csv.gz")


def time(data: Path) -> None:
    posts = corpora.newsgroup_posts(data).query("text.str.len().between(200, 2000)")
    rows: list[list[object]] = []
    for name, real in ("Short messages", messages(data)), ("Newsgroup posts", posts):
        table = made_up(real, round(DOCUMENTS * (1 + NEW_SHARE)))
        for kind in OPTIONS:
            with TemporaryDirectory() as temporary:
                first = start(folder := Path(temporary), table[:DOCUMENTS], kind)
                later = [sortyard(folder, "refresh")]
                table.to_csv(folder / "rows.csv", index=False)
                later.append(sortyard(folder, "refresh"))
            shares = (f"{c.seconds:.1f} s ({c.seconds / first.seconds:.0%})" for c in later)
            rows.append([name, kind, f"{first.seconds:.1f} s, {first.megabytes:,.0f} MB", *shares])
    print_table(["Made up from", "Model", "First refresh", "Nothing changed", "1% new rows"], rows)


def size(data: Path) -> None:
    """Before each refresh the oldest 1% of the rows go, and as many come."""
    count, step = 10_000, 100
    table, sizes = made_up(messages(data), count + step * REFRESHES), []
    with TemporaryDirectory() as temporary:
        start(folder := Path(temporary), table[:count], "topics")
        first = (folder / "sortyard.duckdb").stat().st_size
        for number in range(1, REFRESHES + 1):
            table[number * step :][:count].to_csv(folder / "rows.csv", index=False)
            sortyard(folder, "refresh")
            sizes.append((folder / "sortyard.duckdb").stat().st_size / first)
    print(
        f"The file starts at {first / 1e6:.1f} MB. After {REFRESHES} refreshes it is "
        f"{sizes[-1]:.2f} times that, and was at most {np.max(sizes):.2f} times."
    )


if __name__ == "__main__":
    for part in time, size:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]).resolve())
